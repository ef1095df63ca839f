#include <PascalTDMA/detail/Driver.hpp>

namespace PascalTDMA::detail {

PASCALTDMA_SOLVE_SYSTEM(double, double);

}  // namespace PascalTDMA::detail
