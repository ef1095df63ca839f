#include <PascalTDMA/detail/Precompiled.hpp>

namespace PascalTDMA::detail {

PASCALTDMA_PLANS();

}  // namespace PascalTDMA::detail
