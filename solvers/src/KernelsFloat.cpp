#include <PascalTDMA/detail/Driver.hpp>

namespace PascalTDMA::detail {

PASCALTDMA_SOLVE_SYSTEM(float, float);

}  // namespace PascalTDMA::detail
