#pragma once

#include "Batch.hpp"

#include <PascalTDMA/Condition.hpp>
#include <PascalTDMA/Options.hpp>
#include <PascalTDMA/Status.hpp>
#include <PascalTDMA/detail/tuning/Tuning.hpp>

#include <array>
#include <ostream>
#include <vector>

namespace test {

struct Tuning : PascalTDMA::detail::Tuning {
  bool emulate_teams = false;  ///< on a CPU, runs the GPU's kernels
};

enum class Target { in_place, out_of_place, scaled, accumulated };

/// How the diagonals are passed.
enum class Forms {
  views,     ///< of x's rank
  mixed,     ///< a number, such a View, and a View of rows
  callable,  ///< callables and Views, and out of place a computed rhs; for double and rank 4
};

/// How a Batch is put in memory, spread over the ranks, and solved.
struct Trial {
  std::vector<Index> line_extents;  ///< of the dimensions but the axis; their product is the lines
  int axis = 1;
  std::vector<int> order{0, 1};     ///< x's dimensions and then p and q of blocks, fastest first
  std::vector<int> matrix_order{};  ///< the same for every other array; empty for x's
  Index halo = 0;                   ///< unused cells on both sides, in every dimension
  Index gap = 0;                    ///< unused cells after each cell
  std::array<unsigned, 3>
      broadcast{};  ///< below, on and above the diagonal: a bit for each line extent that is 1
  std::vector<Index> rows_by_rank{};  ///< empty for an even split
  Target target = Target::in_place;
  Forms forms = Forms::views;
  bool factored = false;
  PascalTDMA::Transport transport = PascalTDMA::Transport::automatic;
  PascalTDMA::Exchange exchange = PascalTDMA::Exchange::alltoallv;
  PascalTDMA::Pivoting pivoting = PascalTDMA::Pivoting::automatic;
  PascalTDMA::Precision precision = PascalTDMA::Precision::native;
  Tuning tuning{};
  bool components_first = false;
  bool measures = false;  ///< whether it also calls `residual` and `condition`
};

std::ostream& operator<<(std::ostream& out, const Trial& trial);

/// With one index for the lines. Blocks are contiguous if rows are fastest.
Trial plain_trial(const Batch& batch, bool rows_fastest, const Tuning& tuning = {});

/// Those in both layouts, with every kernel family, with factors and without.
std::vector<Trial> all_kernel_trials(const Batch& batch);

/// The same with Pivoting::none.
std::vector<Trial> trials_without_pivoting(const Batch& batch);

/// Those of all_kernel_trials, and each again with small limits and another exchange or transport.
std::vector<Trial> varied_trials(const Batch& batch);

/// The default kernels, and on a CPU the GPU's too.
std::vector<Tuning> kernel_families();

/// Whether these kernels can exchange through Transport::nccl.
bool has_queue(const Tuning& tuning);

/// Limits so small that short lines take several chunks and levels.
Tuning with_small_limits(Tuning tuning);

/// Makes the lines that share an entry of a broadcast diagonal agree on it, and the
/// entries of a number too.
void apply_broadcast(const Trial& trial, Batch& batch);

struct Outcome {
  Values x;  ///< of all ranks
  PascalTDMA::Status status;
  PascalTDMA::Exchange exchange;  ///< that the solve took
  double residual = 0;
  PascalTDMA::Condition condition{};
};

/// Collective. Also checks that inputs and unused cells keep their bits.
Outcome run(const Trial& trial, const Batch& batch);

/// Runs, and checks the status and the residual.
Outcome check_solves(const Trial& trial, const Batch& batch);

/// For dominant batches: also compares with LAPACK, and checks that no line was pivoted.
Outcome check_against_lapack(const Trial& trial, const Batch& batch);

}  // namespace test
