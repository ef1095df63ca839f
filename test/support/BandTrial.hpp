#pragma once

#include "BandBatch.hpp"
#include "Trial.hpp"

namespace test {

/// Collective. The Trial has two line extents; its `order` goes on with 3 and 4 for the indices of
/// the components, in any place. With Forms::callable, some diagonals and the rhs are callables.
/// Any bit of broadcast[0] passes one line's matrix for all.
///
/// Also checks that inputs and unused cells keep their bits, and that `residual` agrees with ours.
Outcome run(const Trial& trial, const BandBatch& batch);

/// Runs, and checks the status and the residual.
Outcome check_solves(const Trial& trial, const BandBatch& batch);

/// For well-conditioned batches: also compares with LAPACK.
Outcome check_against_lapack(const Trial& trial, const BandBatch& batch);

/// With the lines, the rows or the components fastest, with every kernel family.
std::vector<Trial> all_kernel_trials(const BandBatch& batch);

}  // namespace test
