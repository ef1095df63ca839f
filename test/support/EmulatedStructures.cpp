#include "EmulatedGpu.hpp"

#include <structured/StructuredDriver.hpp>

template struct PascalTDMA::detail::StructuredSolver<test::EmulatedGpu, double, double>;
