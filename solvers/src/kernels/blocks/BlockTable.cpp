#include "kernels/blocks/BlockTable.hpp"

#include "kernels/blocks/EasyPivot.hpp"
#include "kernels/blocks/SharedBlocks.hpp"

namespace PascalTDMA::detail {
namespace {

/// Step k of every chunk. A thread takes one column of the blocks: it ends the pivot row before,
/// and eliminates that from row k. Between two steps, FactorBlock factors the result.
template <class T>
struct EliminateColumn {
  using Factors = BlockTable<T>;

  KOKKOS_FUNCTION void operator()(Index item) const {
    const Index m = table.m;
    const Index chunk = item / m;
    const Index q = item - chunk * m;
    const Index row = chunk * chunk_rows + k;
    const Index count = Kokkos::min(chunk_rows, given.rows() - chunk * chunk_rows);
    if (k > 0 && k < count + (is_bordered ? 0 : 1)) {
      divide_by_lu(table.of_row(row - 1, Factors::lu), m, table.of_row(row - 1, Factors::c) + q, m);
      divide_by_lu(table.of_row(row - 1, Factors::lu), m, table.of_row(row - 1, Factors::a) + q, m);
    }
    for (Index p = 0; p < m && k < count; ++p) eliminate(chunk, row, p, q);
  }

  Factors table;
  LineSystem given;
  Index chunk_rows, k;
  bool is_bordered;

 private:
  KOKKOS_FUNCTION T entry(Index row, int offset, Index p, Index q) const {
    if (given.matrix.ends.ignores(row, offset)) return T(0);
    return given.matrix.diagonal(offset).template at<T>(0, row, static_cast<int>(p),
                                                        static_cast<int>(q));
  }

  KOKKOS_FUNCTION void eliminate(Index chunk, Index row, Index p, Index q) const {
    const Index m = table.m;
    const Index at = p * m + q;
    T b = entry(row, 0, p, q);
    if (p == q) table.sizes(chunk)[p] = magnitude(b);
    T a = k == 0 ? entry(row, -1, p, q) : T(0);
    T first_c = T(k == 0 && p == q ? -1 : 0);
    T first_a = k == 0 ? T(0) : table.of_chunk(chunk, Factors::chunk_first_a)[at];
    for (Index j = 0; j < m && k > 0; ++j) {
      const T earlier_c = table.of_row(row - 1, Factors::c)[j * m + q];
      const T earlier_a = table.of_row(row - 1, Factors::a)[j * m + q];
      const T earlier_first = table.of_row(row - 1, Factors::first_c)[p * m + j];
      b -= entry(row, -1, p, j) * earlier_c;
      a -= entry(row, -1, p, j) * earlier_a;
      first_c -= earlier_first * earlier_c;
      first_a -= earlier_first * earlier_a;
    }
    table.of_row(row, Factors::lower)[at] = entry(row, -1, p, q);
    table.of_row(row, Factors::lu)[at] = table.of_chunk(chunk, Factors::last_b)[at] = b;
    table.of_row(row, Factors::c)[at] = table.of_chunk(chunk, Factors::last_c)[at] =
        entry(row, 1, p, q);
    table.of_row(row, Factors::a)[at] = table.of_chunk(chunk, Factors::last_a)[at] =
        without_subnormals(a);
    table.of_row(row, Factors::first_c)[at] = table.of_chunk(chunk, Factors::chunk_first_c)[at] =
        is_bordered ? without_subnormals(first_c) : T(0);
    table.of_chunk(chunk, Factors::chunk_first_a)[at] = first_a;
  }
};

template <class T>
struct FactorBlock {
  using Factors = BlockTable<T>;

  KOKKOS_FUNCTION void operator()(Index chunk) const {
    const Index m = table.m;
    const Index count = Kokkos::min(chunk_rows, rows - chunk * chunk_rows);
    if (k >= count) return;
    if (k == 0) table.hard(chunk) = T(0);
    table.hard(chunk) += factor_without_swaps(table.of_row(chunk * chunk_rows + k, Factors::lu), m,
                                              table.sizes(chunk), lost_in_step<T>);
    if (!wraps || k + 1 < count) return;
    // b + a - c (first_a + first_c)
    const auto block = [&](int which, Index p, Index q) {
      return table.of_chunk(chunk, which)[p * m + q];
    };
    T* const closing = table.of_chunk(chunk, Factors::closing);
    for (Index p = 0; p < m; ++p) {
      for (Index q = 0; q < m; ++q) {
        T sum = block(Factors::last_b, p, q) + block(Factors::last_a, p, q);
        for (Index j = 0; j < m; ++j)
          sum -= block(Factors::last_c, p, j) *
                 (block(Factors::chunk_first_a, j, q) + block(Factors::chunk_first_c, j, q));
        closing[p * m + q] = sum;
      }
    }
    table.hard(chunk) += factor_without_swaps(closing, m, table.sizes(chunk), lost_at_end<T>);
  }

  Factors table;
  Index rows, chunk_rows, k;
  bool wraps;  // whether the one chunk is a cyclic line
};

template <class T>
void fill_as(const Instance& exec, const Table& table, const LineSystem& system) {
  const BlockTable<T> blocks(table, system.matrix.block);
  const TableLayout& layout = table.layout;
  for (Index k = 0; k <= layout.run_length; ++k) {
    for_each_index("PascalTDMA::eliminate shared blocks", exec, layout.runs * blocks.m,
                   EliminateColumn<T>{blocks, system, layout.run_length, k, layout.is_bordered});
    for_each_index("PascalTDMA::factor shared blocks", exec, layout.runs,
                   FactorBlock<T>{blocks, layout.rows, layout.run_length, k, layout.wraps});
  }
}

}  // namespace

void carve_block_table(Arena& arena, Table& table, const SystemType& type) {
  using Factors = BlockTable<double>;
  table.words = arena.take(table.layout.rows * Factors::blocks_of_row * type.coefficient());
  table.summaries =
      arena.take(table.layout.runs * Factors::chunk_words(type.block) * type.value.bytes());
}

void fill_block_table(const Instance& exec, const Table& table, const LineSystem& system) {
  system.matrix.type.is_single ? fill_as<float>(exec, table, system)
                               : fill_as<double>(exec, table, system);
}

}  // namespace PascalTDMA::detail
