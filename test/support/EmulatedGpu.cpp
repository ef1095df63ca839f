#include "EmulatedGpu.hpp"

namespace PascalTDMA::detail {

PASCALTDMA_IN_PRECISIONS(, test::EmulatedGpu, float, float)
PASCALTDMA_IN_PRECISIONS(, test::EmulatedGpu, float, double)
PASCALTDMA_IN_PRECISIONS(, test::EmulatedGpu, double, double)

}  // namespace PascalTDMA::detail
