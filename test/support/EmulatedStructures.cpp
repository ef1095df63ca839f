#include "EmulatedGpu.hpp"

#include <structured/StructuredDriver.hpp>

namespace PascalTDMA::detail {

#ifdef TEST_HAS_FLOAT
PASCALTDMA_SOLVERS(test::EmulatedGpu, float, float)
PASCALTDMA_SOLVERS(test::EmulatedGpu, float, double)
#endif
PASCALTDMA_SOLVERS(test::EmulatedGpu, double, double)

}  // namespace PascalTDMA::detail
