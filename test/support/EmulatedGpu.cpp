#include "EmulatedGpu.hpp"

namespace PascalTDMA::detail {

#ifdef TEST_HAS_FLOAT
PASCALTDMA_IN_PRECISIONS(, test::EmulatedGpu, float, float)
PASCALTDMA_IN_PRECISIONS(, test::EmulatedGpu, float, double)
#endif
PASCALTDMA_IN_PRECISIONS(, test::EmulatedGpu, double, double)

}  // namespace PascalTDMA::detail
