#include <PascalTDMA/detail/plan/Precompiled.hpp>

namespace PascalTDMA::detail {

PASCALTDMA_PLANS();

}  // namespace PascalTDMA::detail
