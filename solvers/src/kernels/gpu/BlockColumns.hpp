#pragma once

#include "kernels/blocks/BlockSystem.hpp"
#include "kernels/blocks/EasyPivot.hpp"
#include "tuning/BlockWords.hpp"

#include <PascalTDMA/detail/kernels/LineSolver.hpp>
#include <PascalTDMA/detail/kernels/gpu/Teams.hpp>

// NOLINTBEGIN(bugprone-implicit-widening-of-multiplication-result): offsets within a block are
// small
namespace PascalTDMA::detail {

/// The GPU's quick kernel for blocks of Least to M rows. A line has m + 1 threads. Each keeps one
/// column of the blocks in registers, and the last keeps the right-hand side in place of c.
/// Whatever multiplies from the left lies in scratch, column by column.
template <class Exec, class T, int Least, int M, bool IsBordered>
class BlockColumns {
  static constexpr ColumnBudget budget{M, IsBordered};

  struct Registers {
    T b[M], c[M], a[IsBordered ? M : 1], first_a[IsBordered ? M : 1];
    T given, terms, hard;  // of its pivots
    T x, before;
    T* scratch;
    const T* columns[3];  // its own of the three blocks of row 0; null for zeros
    T* solution;          // its component of row 0
    Index line;
    int q, turn;
    bool has_line;
  };

  using Team = typename Teams<Exec>::template Context<Registers>;

 public:
  static void run(const Launch& given, const BlockSystem<T>& system) {
    const BlockColumns kernel(given, system);
    launch(quick_label(given.choice),
           Team::template policy<ResidentThreads<budget.resident_threads>>(
               given.exec().as<typename Exec::execution_space>(), kernel.teams_, kernel.threads(),
               kernel.scratch_bytes()),
           kernel);
  }

  KOKKOS_FUNCTION void operator()(const typename Teams<Exec>::Member& member) const {
    if (pass_.is_stopped()) return;
    Team team(member, threads(), scratch_bytes());
    T* const kept = kept_ + member.league_rank() * team_words_;
    const Index tiles = divide_up(pass_.lines.count, lanes_);
    for (Index item = member.league_rank(); item < tiles * chunks_; item += teams_) {
      const Index chunk = item / tiles;
      const Run run{chunk * chunk_rows_, static_cast<int>(Kokkos::min(
                                             chunk_rows_, pass_.rows.count - chunk * chunk_rows_))};
      team.each([&](int thread, Registers& own) {
        start(team, thread, own, (item - chunk * tiles) * lanes_);
      });
      reduce(team, kept, chunk, run);
      conclude(team, chunk);
      if (pass_.writes_solution()) finish(team, kept, run);
    }
  }

 private:
  /// The regions of a line's scratch.
  enum Region : int { lower, factors, first_c };

  struct alignas(2 * sizeof(T)) Pair {
    T at[2];
  };

  BlockColumns(const Launch& given, const BlockSystem<T>& system)
      : system_(system),
        pass_(given.pass),
        kept_(reinterpret_cast<T*>(given.resources.workspace.data)),
        team_words_(given.choice.quick.worker_bytes / Index{sizeof(T)}),
        chunk_rows_(given.choice.chunk_rows),
        chunks_(given.choice.chunks),
        m_(given.choice.problem.type.block),
        lanes_(given.choice.quick.lanes),
        teams_(given.choice.quick.workers),
        lanes_are_fastest_(!given.choice.problem.rows_are_fastest) {}

  KOKKOS_FORCEINLINE_FUNCTION int threads() const { return lanes_ * (m_ + 1); }
  KOKKOS_FORCEINLINE_FUNCTION int scratch_bytes() const {
    return lanes_ * budget.line_words * int{sizeof(T)};
  }

  KOKKOS_FORCEINLINE_FUNCTION static T* column(const Registers& own, int region, int q) {
    return own.scratch + (region * (M + 1) + q) * budget.column_words;
  }

  /// It is 0 as long as the line's blocks are easy.
  KOKKOS_FORCEINLINE_FUNCTION static T& verdict(const Registers& own) {
    return own.scratch[budget.line_words - 1];
  }

  /// Smaller blocks have another instance, so most of these tests cost nothing.
  KOKKOS_FORCEINLINE_FUNCTION bool has(int p) const { return p < Least || p < m_; }

  template <class Visit>
  KOKKOS_FORCEINLINE_FUNCTION static void each_entry(const Visit& visit) {
    PASCALTDMA_UNROLL
    for (int p = 0; p < M; ++p) visit(p);
  }

  /// Calls visit(p, entry) for a column in scratch. Pairs take half the instructions.
  template <class Visit>
  KOKKOS_FORCEINLINE_FUNCTION static void read(const T* entries, const Visit& visit) {
    PASCALTDMA_UNROLL
    for (int p = 0; p < M; p += 2) {
      const Pair pair = *reinterpret_cast<const Pair*>(entries + p);
      visit(p, pair.at[0]);
      visit(p + 1, pair.at[1]);
    }
  }

  KOKKOS_FORCEINLINE_FUNCTION static void write(const T (&entries)[M], T* to) {
    PASCALTDMA_UNROLL
    for (int p = 0; p < M; p += 2)
      *reinterpret_cast<Pair*>(to + p) = {{entries[p], entries[p + 1]}};
  }

  /// result -= (the block in `region`) factor
  KOKKOS_FORCEINLINE_FUNCTION void subtract(const Registers& own, int region, const T (&factor)[M],
                                            T (&result)[M]) const {
    each_entry([&](int k) {
      if (has(k))
        read(column(own, region, k), [&](int p, T entry) { result[p] -= entry * factor[k]; });
    });
  }

  /// Starts to load the thread's column of a block. It leaves `to` alone where that has zeros.
  KOKKOS_FORCEINLINE_FUNCTION void load(Registers& own, int which, Index row, T (&to)[M]) const {
    const T* cell = own.columns[which];
    if (cell == nullptr ||
        (which != system_.diagonal && system_.ends.ignores(row, which - system_.diagonal)))
      return;
    const bool is_rhs = which == system_.diagonal && own.q == m_;
    const Operand& block = system_.operands[which];
    const Operand& rhs = system_.operands[system_.rhs];
    const Index stride = is_rhs ? rhs.equation_stride : block.equation_stride;
    const Index row_stride = is_rhs ? rhs.row_stride : block.row_stride;
    const T* const first = cell += row * row_stride;
    each_entry([&](int p) {
      if (has(p)) to[p] = *cell;
      cell += stride;
    });
    if (which == system_.diagonal && !is_rhs) own.given = first[own.q * stride];
    // Small blocks have too few loads in flight. Neighbours ask for different rows of the next.
    if (M <= 6 && row + 1 < pass_.rows.count)
      prefetch_to_l2(first + row_stride + own.turn * stride);
  }

  KOKKOS_FORCEINLINE_FUNCTION const T* first_column(const Registers& own, int which) const {
    if (own.q == m_ && which != system_.diagonal) return nullptr;
    const Operand& operand = system_.operands[own.q == m_ ? int{system_.rhs} : which];
    if (operand.data == nullptr) return nullptr;
    return &operand.template cell<T>(own.line, 0, 0, own.q == m_ ? 0 : own.q);
  }

  KOKKOS_FORCEINLINE_FUNCTION void start(const Team& team, int thread, Registers& own,
                                         Index first_line) const {
    const int lane = lanes_are_fastest_ ? thread % lanes_ : thread / (m_ + 1);
    own.q = lanes_are_fastest_ ? thread / lanes_ : thread % (m_ + 1);
    own.has_line = first_line + lane < pass_.lines.count;
    own.line = pass_.lines.first + first_line + (own.has_line ? lane : 0);
    own.scratch = reinterpret_cast<T*>(team.scratch()) + lane * budget.line_words;
    own.turn = thread % m_;
    PASCALTDMA_UNROLL
    for (int which = 0; which < 3; ++which) own.columns[which] = first_column(own, which);
    own.solution =
        pass_.writes_solution() && own.q < m_ ? system_.component(own.line, 0, own.q) : nullptr;
    own.given = own.hard = T(0);
    each_entry([&](int p) { own.c[p] = T(0); });
    if constexpr (IsBordered) {
      each_entry([&](int p) {
        own.a[p] = T(p == own.q && p < m_ ? -1 : 0);
        own.first_a[p] = T(0);
      });
      write(own.a, column(own, first_c, own.q));
    }
    if (own.q == 0) verdict(own) = T(0);
  }

  /// A cyclic line ends with one more step, in which its last c multiplies its first row.
  KOKKOS_FORCEINLINE_FUNCTION void reduce(Team& team, T* kept, Index chunk, const Run& run) const {
    const bool wraps = IsBordered && pass_.closes_lines();
    PASCALTDMA_DO_NOT_UNROLL
    for (int k = 0; k < run.count + (wraps ? 1 : 0); ++k) {
      const bool ends_run = IsBordered && k + 1 == run.count;
      team.each([&](int, Registers& own) { load_row(own, run, k); });
      team.each([&](int, Registers& own) {
        eliminate_before(own, run, k);
        if constexpr (IsBordered) {
          if (ends_run) end_run(own, chunk);
        }
        own.terms = T(0);
        offer_pivot(own, 0, k == run.count);
      });
      factor(team, k == run.count);
      if (ends_run) continue;
      team.each([&](int thread, Registers& own) {
        make_pivot(own, k < run.count ? kept + k * row_words() + thread : nullptr);
      });
      if constexpr (IsBordered) {
        if (pass_.step != Step::reconstruct && k < run.count)
          team.each([&](int, Registers& own) { write(own.b, column(own, first_c, own.q)); });
      }
    }
  }

  KOKKOS_FORCEINLINE_FUNCTION void factor(Team& team, bool closes) const {
    PASCALTDMA_UNROLL
    for (int j = 0; j + 1 < M; ++j) {
      if (has(j + 1)) team.each([&](int, Registers& own) { eliminate_column(own, j, closes); });
    }
  }

  KOKKOS_FORCEINLINE_FUNCTION Index row_words() const {
    return Index{IsBordered ? 2 : 1} * m_ * threads();
  }

  KOKKOS_FORCEINLINE_FUNCTION void load_row(Registers& own, const Run& run, int k) const {
    T left[M] = {};
    if (k < run.count) {
      each_entry([&](int p) { own.b[p] = T(0); });
      load(own, system_.lower, run.row(k), left);
      load(own, system_.diagonal, run.row(k), own.b);
    } else if constexpr (IsBordered) {
      load(own, system_.upper, run.row(k - 1), left);
      each_entry([&](int p) { own.b[p] = own.a[p]; });
    } else {
      return;
    }
    write(left, column(own, lower, own.q));
  }

  KOKKOS_FORCEINLINE_FUNCTION void eliminate_before(Registers& own, const Run& run, int k) const {
    subtract(own, lower, own.c, own.b);
    if constexpr (IsBordered) {
      T a[M] = {};
      subtract(own, lower, own.a, a);
      each_entry([&](int p) { own.a[p] = a[p]; });
    }
    // Nothing waits for these loads until b is factored.
    each_entry([&](int p) { own.c[p] = own.q == m_ ? own.b[p] : T(0); });
    load(own, system_.upper, run.row(Kokkos::min(k, run.count - 1)), own.c);
  }

  /// The run's last row is no pivot row. Its b is then factored only to judge it.
  KOKKOS_FORCEINLINE_FUNCTION void end_run(Registers& own, Index chunk) const {
    const T* const own_first_c = column(own, first_c, own.q);
    if (pass_.step == Step::reduce && own.has_line) {
      T* const d = pass_.reduced.rhs_at<T>(own.line, chunk);
      T* const matrix = pass_.reduced.couplings.data == nullptr
                            ? nullptr
                            : pass_.reduced.couplings_at<T>(own.line, chunk);
      each_entry([&](int p) {
        if (p >= m_) return;
        if (own.q == m_) {
          d[p] = own.first_a[p];
          d[m_ + p] = own.b[p];
        } else if (matrix != nullptr) {
          const T parts[] = {own.first_a[p], own_first_c[p], own.a[p], own.c[p], own.b[p]};
          PASCALTDMA_UNROLL
          for (int part = 0; part < 5; ++part) matrix[(part * m_ + p) * m_ + own.q] = parts[part];
        }
      });
    }
    if (!pass_.closes_lines()) return;
    each_entry([&](int p) {
      own.a[p] += own.b[p];
      own.c[p] = own.first_a[p] + (own.q < m_ ? own_first_c[p] : T(0));
    });
  }

  /// Crout's LU: the pivot row is divided first, so no two rows' scales ever meet.
  KOKKOS_FORCEINLINE_FUNCTION void offer_pivot(Registers& own, int j, bool closes) const {
    if (own.q != j) return;
    own.hard += hardness(own.b[j], magnitude(own.given), own.terms,
                         closes ? lost_at_end<T> : lost_in_step<T>);
    own.b[j] = reciprocal(own.b[j]);
    write(own.b, column(own, factors, j));
  }

  KOKKOS_FORCEINLINE_FUNCTION void eliminate_column(Registers& own, int j, bool closes) const {
    if (own.q <= j || own.q == m_) return;
    own.terms += magnitude(column(own, factors, j)[own.q] * forward(own, j, own.b));
    offer_pivot(own, j + 1, closes);
  }

  KOKKOS_FORCEINLINE_FUNCTION static T forward(const Registers& own, int j, T (&x)[M]) {
    read(column(own, factors, j), [&](int p, T entry) {
      if (p == j) x[j] *= entry;
      if (p > j) x[p] -= entry * x[j];
    });
    return x[j];
  }

  KOKKOS_FORCEINLINE_FUNCTION void divide(const Registers& own, T (&x)[M]) const {
    each_entry([&](int j) {
      if (has(j)) forward(own, j, x);
    });
    each_entry([&](int done) {
      const int j = M - 1 - done;
      if (!has(j)) return;
      read(column(own, factors, j), [&](int p, T entry) {
        if (p < j) x[p] -= entry * x[j];
      });
    });
  }

  /// Calls visit(entry of the pivot row, its place in memory).
  template <class Visit>
  KOKKOS_FORCEINLINE_FUNCTION void for_each_kept(Registers& own, T* place,
                                                 const Visit& visit) const {
    each_entry([&](int p) {
      if (!has(p)) return;
      visit(own.c[p], *place);
      if constexpr (IsBordered) visit(own.a[p], *(place += threads()));
      place += threads();
    });
  }

  /// With a border it leaves the next first c in b.
  KOKKOS_FORCEINLINE_FUNCTION void make_pivot(Registers& own, T* kept) const {
    divide(own, own.c);
    if constexpr (IsBordered) divide(own, own.a);
    if (kept == nullptr) return;
    if (pass_.writes_solution())
      for_each_kept(own, kept, [](const T& entry, T& place) { place = entry; });
    if constexpr (IsBordered) {
      if (pass_.step == Step::reconstruct) return;
      each_entry([&](int p) { own.b[p] = T(0); });
      subtract(own, first_c, own.c, own.b);
      subtract(own, first_c, own.a, own.first_a);
      if (own.q == m_) each_entry([&](int p) { own.first_a[p] += own.b[p]; });
    }
  }

  /// Gives each thread its component of the Ends, and defers the lines that are hard.
  KOKKOS_FORCEINLINE_FUNCTION void conclude(Team& team, Index chunk) const {
    team.each([&](int, Registers& own) {
      if (own.q == m_) {
        each_entry([&](int p) { own.hard += T(p >= m_ || is_finite(own.c[p]) ? 0 : 1); });
        write(own.c, column(own, lower, 0));
      } else if (pass_.step == Step::reconstruct) {
        const T* const ends = reinterpret_cast<const T*>(pass_.reduced.ends.at(own.line, chunk));
        own.before = ends[own.q];
        own.x = ends[m_ + own.q];
        if (!is_finite(own.x)) own.hard = T(1);
      }
      if (own.hard != T(0)) verdict(own) = T(1);
    });
    team.each([&](int, Registers& own) {
      if (own.q == m_) {
        own.before = T(0);
        own.x = T(-1);
      } else if (pass_.step != Step::reconstruct) {
        own.before = own.x = column(own, lower, 0)[own.q];
      }
      if (own.q == 0 && own.has_line)
        pass_.deferral(own.line, chunk) = verdict(own) != T(0) ? 1 : 0;
      own.has_line = own.has_line && verdict(own) == T(0);
    });
  }

  /// Each thread multiplies its column by its unknown, and then sums a row of those products.
  KOKKOS_FORCEINLINE_FUNCTION void finish(Team& team, T* kept, const Run& run) const {
    PASCALTDMA_DO_NOT_UNROLL
    for (int k = run.count; k >= 0; --k) {
      team.each([&](int thread, Registers& own) {
        if (run.has(k + 1) && own.q < m_) sum_products(own, (k + 1) % 2);
        if (k < run.count && k > 0) offer_products(own, k % 2);
        if (k > 1) recall(own, kept, k - 2, thread);
        if (k == run.count || own.q == m_ || !own.has_line) return;
        system_.output.blend.store(own.x,
                                   own.solution[run.row(k) * system_.output.cells.row_stride]);
        if (k == 0 && !is_finite(own.x)) pass_.faults.report_unwritten(own.line, true);
      });
    }
  }

  KOKKOS_FORCEINLINE_FUNCTION void sum_products(Registers& own, int region) const {
    own.x = T(0);
    const T* const products = column(own, region, 0) + own.q;
    PASCALTDMA_UNROLL
    for (int q = 0; q <= M; ++q) {
      if (has(q - 1)) own.x -= products[q * budget.column_words];
    }
  }

  /// Loads the pivot row k, and asks for the one two rows before.
  KOKKOS_FORCEINLINE_FUNCTION void recall(Registers& own, T* kept, int k, int thread) const {
    for_each_kept(own, kept + k * row_words() + thread,
                  [](T& entry, const T& place) { entry = place; });
    for (int word = 8 * thread; k > 1 && word < row_words(); word += 8 * threads())
      prefetch_to_l2(kept + (k - 2) * row_words() + word);
  }

  KOKKOS_FORCEINLINE_FUNCTION static void offer_products(Registers& own, int region) {
    each_entry([&](int p) {
      own.b[p] = own.c[p] * own.x;
      if constexpr (IsBordered) own.b[p] += own.a[p] * own.before;
    });
    write(own.b, column(own, region, own.q));
  }

  BlockSystem<T> system_;
  Pass pass_;
  T* kept_;  // [team][row][word][thread]
  Index team_words_, chunk_rows_, chunks_;
  int m_, lanes_, teams_;
  bool lanes_are_fastest_;
};

template <class Exec, std::size_t Size = 0, class T>
void run_block_columns(const Launch& launch, const BlockSystem<T>& system) {
  constexpr int most = column_lengths[Size];
  constexpr int least = Size > 0 ? column_lengths[Size - 1] + 1 : shortest_column;
  if constexpr (Size + 1 < column_lengths.size()) {
    if (launch.choice.problem.type.block > most)
      return run_block_columns<Exec, Size + 1>(launch, system);
  }
  if constexpr (most <= longest_bordered_column) {
    if (launch.choice.is_bordered())
      return BlockColumns<Exec, T, least, most, true>::run(launch, system);
  }
  BlockColumns<Exec, T, least, most, false>::run(launch, system);
}

}  // namespace PascalTDMA::detail
// NOLINTEND(bugprone-implicit-widening-of-multiplication-result)
