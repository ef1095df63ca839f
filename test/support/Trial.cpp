#include "Trial.hpp"

#include "Fields.hpp"
#include "TrialSolver.hpp"

#include <PascalTDMA/detail/group/RoundQueue.hpp>

#include <catch2/catch_test_macros.hpp>

#include <algorithm>
#include <numeric>

namespace test {
namespace {

using Indices = std::vector<Index>;

Indices line_indices(const Trial& trial, Index line) {
  Indices indices;
  for (const Index extent : trial.line_extents) {
    indices.push_back(line % extent);
    line /= extent;
  }
  return indices;
}

Indices with_axis(const Trial& trial, Indices indices, Index row) {
  indices.insert(indices.begin() + trial.axis, row);
  return indices;
}

unsigned broadcast_of(const Trial& trial, int offset) {
  return trial.broadcast.at(std::clamp(offset, -1, 1) + 1);
}

Images blank_images(const Trial& trial, const Batch& batch, Index rows) {
  const Pattern& pattern = batch.pattern;
  const auto field = [&](std::vector<int> order, unsigned broadcast, int components) {
    Indices extents = trial.line_extents;
    for (std::size_t k = 0; k < extents.size(); ++k) {
      if ((broadcast >> k & 1U) != 0) extents[k] = 1;
    }
    extents = with_axis(trial, extents, rows);
    if (pattern.block > 0) extents.insert(extents.end(), components, pattern.block);
    std::erase_if(order, [&](int dimension) { return dimension >= std::ssize(extents); });
    return Image({extents, order, trial.halo, trial.gap});
  };
  const std::vector<int>& order = trial.matrix_order.empty() ? trial.order : trial.matrix_order;
  std::vector<Image> diagonals;
  for (int offset = -pattern.reach; offset <= pattern.reach; ++offset)
    diagonals.push_back(field(order, broadcast_of(trial, offset), 2));
  std::vector<int> line_order(trial.line_extents.size());
  std::iota(line_order.rbegin(), line_order.rend(), 0);
  Indices line_extents = trial.line_extents;
  for (std::size_t k = 0; k < line_extents.size() && batch.shares_terms; ++k) {
    if ((broadcast_of(trial, 0) >> k & 1U) != 0) line_extents[k] = 1;
  }
  const Image per_line({line_extents, line_order, trial.halo, trial.gap});
  return {diagonals, field(order, 0, 1), field(trial.order, 0, 1), per_line, per_line, per_line,
          per_line};
}

/// Entries that are ignored stay NaN.
void fill_entries(const Batch& batch, Index line, Index row, int p, Indices indices,
                  Images& images) {
  const int reach = batch.pattern.reach;
  if (batch.pattern.block > 0) indices.push_back(0);
  for (int offset = -reach; offset <= reach; ++offset) {
    for (int q = 0; q < batch.components() && !batch.ignores(line, row, offset); ++q) {
      if (batch.pattern.block > 0) indices.back() = q;
      images.diagonals[reach + offset][indices] = batch.entry(line, row, offset, p, q);
    }
  }
}

void fill_lines(const Trial& trial, const Batch& batch, Images& images) {
  for (Index line = 0; line < batch.lines; ++line) {
    const Indices indices = line_indices(trial, line);
    images.shifts[indices] = batch.shifts.empty() ? 0 : batch.shifts[line];
    images.pinned[indices] = !batch.pinned.empty() && batch.pinned[line] ? 1 : 0;
    images.begin[indices] = batch.begin.empty() ? 0 : batch.begin[line];
    images.end[indices] = batch.end.empty() ? 0 : batch.end[line];
  }
}

tdma::detail::Share own_rows(const Trial& trial, Index rows) {
  if (trial.rows_by_rank.empty()) return own_share(rows);
  const auto here = trial.rows_by_rank.begin() + own_rank();
  return {std::accumulate(trial.rows_by_rank.begin(), here, Index{0}), *here};
}

template <class T>
void print_list(std::ostream& out, const char* name, const T& values) {
  out << ' ' << name << " {";
  for (const auto value : values) out << ' ' << value;
  out << " }";
}

}  // namespace

std::ostream& operator<<(std::ostream& out, const Trial& trial) {
  out << "axis " << trial.axis << " halo " << trial.halo << " gap " << trial.gap << " target "
      << static_cast<int>(trial.target) << " forms " << static_cast<int>(trial.forms)
      << " factored " << trial.factored << " transport " << name(trial.transport) << " exchange "
      << name(trial.exchange) << " pivoting " << name(trial.pivoting) << " precision "
      << name(trial.precision) << " emulate_teams " << trial.tuning.emulate_teams
      << " largest_team " << trial.tuning.largest_team << " vector_bytes "
      << trial.tuning.vector_bytes << " fewest_ranks " << trial.tuning.fewest_ranks
      << " components_first " << trial.components_first;
  print_list(out, "line_extents", trial.line_extents);
  print_list(out, "order", trial.order);
  print_list(out, "matrix_order", trial.matrix_order);
  print_list(out, "broadcast", trial.broadcast);
  print_list(out, "rows_by_rank", trial.rows_by_rank);
  return out;
}

Trial plain_trial(const Batch& batch, bool rows_fastest, const Tuning& tuning) {
  Trial trial{.line_extents = {batch.lines}, .tuning = tuning};
  trial.order = rows_fastest ? std::vector{3, 2, 1, 0} : std::vector{0, 1, 2, 3};
  if (batch.pattern.block == 0)
    std::erase_if(trial.order, [](int dimension) { return dimension > 1; });
  return trial;
}

std::vector<Trial> all_kernel_trials(const Batch& batch) {
  std::vector<Trial> trials;
  for (const Tuning& tuning : kernel_families()) {
    for (const bool rows_fastest : {false, true}) {
      for (const bool factored : {false, true}) {
        trials.push_back(plain_trial(batch, rows_fastest, tuning));
        trials.back().factored = factored;
      }
    }
  }
  return trials;
}

std::vector<Trial> trials_without_pivoting(const Batch& batch) {
  std::vector<Trial> trials = all_kernel_trials(batch);
  for (Trial& trial : trials) trial.pivoting = tdma::Pivoting::none;
  return trials;
}

std::vector<Trial> varied_trials(const Batch& batch) {
  std::vector<Trial> trials = all_kernel_trials(batch);
  for (std::size_t k = 0, count = trials.size(); k < count; ++k) {
    Trial trial = trials[k];
    trial.tuning = with_small_limits(trial.tuning);
    trial.exchange = k % 3 == 0 ? tdma::Exchange::neighbour : tdma::Exchange::tree;
    if (has_queue(trial.tuning) && k % 2 == 1) trial.transport = tdma::Transport::nccl;
    trials.push_back(trial);
  }
  return trials;
}

std::vector<Tuning> kernel_families() {
  std::vector<Tuning> families(1);
  if (tdma::detail::runs_on_host<Exec>) families.push_back({{}, true});
  return families;
}

bool has_queue(const Tuning& tuning) {
  return tuning.emulate_teams || PascalTDMA::detail::Queues<Kokkos::DefaultExecutionSpace>::exist;
}

Tuning with_small_limits(Tuning tuning) {
  tuning.largest_team = 12;
  tuning.preferred_team = 6;
  tuning.preferred_team_along_rows = 3;
  tuning.narrowest_team_row = 16;
  tuning.preferred_team_row = 24;
  tuning.probed_lines = 10;
  tuning.most_groups = 3;
  tuning.group_lines = 2;
  tuning.group_lines_per_rank = 1;
  tuning.shared_lines = 2;
  tuning.shared_cells = tuning.shared_cells_on_host = 8;
  tuning.tracer_lines = tuning.tracer_cells = 2;
  tuning.link_polls = 0;
  tuning.longest_tile = 40;
  tuning.tile_chunk = 32;
  tuning.tile_bytes = 1 << 11;
  tuning.streamed_rows = 20;
  tuning.repeated_lines_per_rank = 1;
  tuning.pivoting_bytes = 1 << 14;

  return tuning;
}

void apply_broadcast(const Trial& trial, Batch& batch) {
  if (trial.forms == Forms::mixed && !batch.a.empty())
    std::ranges::fill(batch.a, Wide(batch.a.front()));
  batch.for_each_entry([&](Index line, Index row, int offset, int p, int q, Wide& entry) {
    const unsigned shared = broadcast_of(trial, offset);
    if (shared == 0) return;
    const Indices indices = line_indices(trial, line);
    Index source = 0;
    for (std::size_t k = indices.size(); k-- > 0;)
      source = source * trial.line_extents[k] + ((shared >> k & 1U) != 0 ? 0 : indices[k]);
    entry = batch.entry(source, row, offset, p, q);
  });
}

Outcome run(const Trial& trial, const Batch& batch) {
  const tdma::detail::Share rows = own_rows(trial, batch.rows);
  const auto for_each_cell = [&](const auto& visit) {
    for (Index line = 0; line < batch.lines; ++line) {
      Indices indices = with_axis(trial, line_indices(trial, line), 0);
      if (batch.pattern.block > 0) indices.push_back(0);
      for (Index& row = indices[trial.axis]; row < rows.count; ++row) {
        // Other cells stay NaN in every array.
        for (int p = 0; p < batch.components() && batch.is_solved(line, rows.first + row); ++p) {
          if (batch.pattern.block > 0) indices.back() = p;
          visit(indices, line, rows.first + row, p);
        }
      }
    }
  };
  const bool accumulates = trial.target == Target::accumulated;
  const double keep = accumulates ? into_keep : 0;
  const bool scales = accumulates || trial.target == Target::scaled;

  Images images = blank_images(trial, batch, rows.count);
  for_each_cell([&](const Indices& indices, Index line, Index row, int p) {
    fill_entries(batch, line, row, p, indices, images);
    images.rhs[indices] = batch.d[batch.at(line, row, p)];
    if (trial.target == Target::in_place || accumulates) images.x[indices] = images.rhs[indices];
  });
  fill_lines(trial, batch, images);

  Outcome outcome = solve_on_device(trial, batch, images);
  outcome.x.resize(batch.d.size());
  for_each_cell([&](const Indices& indices, Index line, Index row, int p) {
    const Index cell = batch.at(line, row, p);
    const Wide result = std::exchange(images.x[indices], std::nan(""));
    const Wide kept = keep * batch.d[cell];
    outcome.x[cell] = scales ? (result - kept) / into_scale : result;
  });
  const bool only_x_was_written =
      std::ranges::all_of(images.x.cells, [](Wide value) { return std::isnan(value.real()); });
  CHECK(only_x_was_written);
  MPI_Allreduce(MPI_IN_PLACE, outcome.x.data(), static_cast<int>(2 * outcome.x.size()), MPI_DOUBLE,
                MPI_SUM, MPI_COMM_WORLD);
  return outcome;
}

Outcome check_solves(const Trial& trial, const Batch& batch) {
  CAPTURE(trial, batch.pattern, batch.rows, batch.cyclic, batch.scalars.single,
          batch.scalars.complex_field, batch.scalars.complex_matrix, batch.begin.empty(),
          batch.transposed, batch.diffusion, batch.pins_last);
  Outcome outcome = run(trial, batch);
  CHECK(outcome.status.message().empty());
  const double own = residual(batch, outcome.x);
  CHECK(own < 30);
  // The library computes it in double, and so has rounding errors of its own.
  if (trial.measures && trial.target <= Target::out_of_place)
    CHECK(std::abs(outcome.residual - own) <= (batch.scalars.single ? 0.01 : 2) + own / 100);
  return outcome;
}

Outcome check_against_lapack(const Trial& trial, const Batch& batch) {
  Outcome outcome = check_solves(trial, batch);
  CAPTURE(trial, batch.pattern, batch.rows, batch.cyclic, batch.scalars.single);
  // Most lines of blocks are dominant only after swaps. In float, a small diagonal entry of such a
  // line may cancel by chance.
  const bool may_cancel = batch.pattern.block > 1 && batch.scalars.single;
  // A rank with one row of a wider band sends all lines to the stable solver.
  if (batch.pattern.reach == 1) CHECK(outcome.status.lines().pivoted <= (may_cancel ? 1 : 0));
  // The batch is the same everywhere, so one rank's word is enough.
  if (own_rank() == 0) {
    CHECK(relative_error(batch, outcome.x, reference_solution(batch)) <
          30 * batch.scalars.epsilon());
  }
  return outcome;
}

}  // namespace test
