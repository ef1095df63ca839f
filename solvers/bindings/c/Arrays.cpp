#include "Arrays.hpp"

#include "Device.hpp"

#include <algorithm>
#include <array>
#include <cstdint>
#include <cstdlib>
#include <utility>

namespace PascalTDMA::detail {
namespace {

struct CellType {
  std::string_view name;
  Index bytes, alignment;
};

template <class T>
constexpr CellType cell_type(std::string_view name) {
  return {name, sizeof(T), alignof(T)};
}

constexpr std::array cell_types{CellType{"none", 1, 1},
                                cell_type<float>("float"),
                                cell_type<double>("double"),
                                cell_type<Kokkos::complex<float>>("complex float"),
                                cell_type<Kokkos::complex<double>>("complex double"),
                                cell_type<bool>("bool"),
                                cell_type<std::int32_t>("int32"),
                                cell_type<std::int64_t>("int64")};

void require_scalar_type(std::string_view what, int type) {
  if (is_scalar_type(type)) return;
  fail(what, " has the type ", type_name(type),
       " but must be float, double or a complex of either");
}

ArrayLayout checked_layout(std::string_view what, const pascal_tdma_array& array) {
  if (array.rank < 0 || array.rank > max_rank) {
    fail(what, " has rank ", array.rank, " but an array must have rank 0 to ", max_rank);
  }
  ArrayLayout layout{.rank = array.rank};
  double cells = 1;
  for (int dimension = 0; dimension < array.rank; ++dimension) {
    const Index extent = layout.extents[dimension] = array.extents[dimension];
    if (extent < 0) fail(what, ".extent(", dimension, ") is ", extent, " but must not be negative");
    layout.strides[dimension] = array.strides[dimension];
    cells *= static_cast<double>(std::max<Index>(extent, 1));
  }
  if (cells > 0x1p50) fail(what, " has ", cells, " cells but may have at most 2^50");
  return layout;
}

bool has_cells(const ArrayLayout& layout) { return std::ranges::count(layout.extents, 0) == 0; }

MemoryRegion region(const pascal_tdma_array& array, const ArrayLayout& layout) {
  return {reinterpret_cast<std::intptr_t>(array.data), cell_types.at(array.type).bytes, layout};
}

pascal_tdma_array without_gaps(const void* data, int type, int rank, const int64_t* extents,
                               bool first_is_fastest) {
  pascal_tdma_array array = pascal_tdma_strided(data, type, rank, extents, extents);
  if (rank > max_rank) return array;
  std::uint64_t stride = 1;  // wrong extents are refused later, and must not overflow here
  for (int k = 0; k < rank; ++k) {
    const int dimension = first_is_fastest ? k : rank - 1 - k;
    array.strides[dimension] = static_cast<Index>(stride);
    stride *= array.extents[dimension];
  }
  return array;
}

pascal_tdma_blocks blocks_without_gaps(const void* data, int type, int rank, const int64_t* extents,
                                       bool first_is_fastest) {
  const bool is_described = extents != nullptr && rank >= 2 && rank <= max_rank + 1;
  if (!is_described) return {{data, type, -1, {}, {}, {}}, 0, 0};
  pascal_tdma_blocks blocks{without_gaps(data, type, rank - 1, extents, first_is_fastest),
                            extents[rank - 1], 1};
  const auto times = [](Index one, Index other) {
    return static_cast<Index>(static_cast<std::uint64_t>(one) * other);
  };
  if (first_is_fastest) {
    blocks.unknown_stride = times(blocks.column.strides[rank - 2], extents[rank - 2]);
  } else {
    for (Index& stride : blocks.column.strides) stride = times(stride, blocks.unknowns);
  }
  return blocks;
}

}  // namespace

std::string_view type_name(int type) {
  return type >= 0 && type < std::ssize(cell_types) ? cell_types.at(type).name : "invalid";
}

ArrayLayout model_layout(const pascal_tdma_array& x) {
  require_scalar_type("x", x.type);
  if (x.rank < 1 || x.rank > max_rank) fail("x has rank ", x.rank, " but must have rank 1 to 4");
  return checked_layout("x", x);
}

MemoryRegion cells_of(std::string_view what, const pascal_tdma_array& array, int type) {
  if (array.type != type) {
    fail(what, " has the type ", type_name(array.type), " but must be ", type_name(type));
  }
  const MemoryRegion cells = region(array, checked_layout(what, array));
  if (!has_cells(cells.layout)) return cells;
  if (array.data == nullptr) fail(what, " has cells but its data is null");
  if (const Index alignment = cell_types.at(type).alignment; cells.address % alignment != 0) {
    fail(what, " lies ", cells.address % alignment, " bytes past a multiple of ", alignment,
         " but cells of ", type_name(type), " must start at one");
  }
  require_accessible(what, array.data);
  return cells;
}

void require_distinct_cells(const ArrayLayout& x) {
  if (!has_cells(x)) return;
  for (int dimension = 0; dimension < x.rank; ++dimension) {
    const Index stride = std::abs(x.strides[dimension]);
    Index reach = 0;
    for (int other = 0; other < x.rank; ++other) {
      const Index step = std::abs(x.strides[other]);
      if (other != dimension && step <= stride) reach += step * (x.extents[other] - 1);
    }
    if (x.extents[dimension] > 1 && stride <= reach) {
      fail("x's stride in dimension ", dimension, " is ", x.strides[dimension],
           " but must step over its faster dimensions, which reach ", reach, " cells further");
    }
  }
}

void require_entries(std::string_view what, int type, int field_type) {
  require_scalar_type(what, type);
  if (is_complex_type(type) && !is_complex_type(field_type))
    fail(what, " is complex but x is ", type_name(field_type));
}

}  // namespace PascalTDMA::detail

pascal_tdma_array pascal_tdma_strided(const void* data, int type, int rank, const int64_t* extents,
                                      const int64_t* strides) {
  pascal_tdma_array array{data, type, rank, {}, {}, {}};
  const bool is_described = extents != nullptr && strides != nullptr;
  for (int dimension = 0; dimension < std::min<int>(rank, PASCAL_TDMA_MAX_RANK); ++dimension) {
    array.extents[dimension] = is_described ? extents[dimension] : -1;
    array.strides[dimension] = is_described ? strides[dimension] : 0;
  }
  return array;
}

pascal_tdma_array pascal_tdma_row_major(const void* data, int type, int rank,
                                        const int64_t* extents) {
  return PascalTDMA::detail::without_gaps(data, type, rank, extents, false);
}

pascal_tdma_array pascal_tdma_column_major(const void* data, int type, int rank,
                                           const int64_t* extents) {
  return PascalTDMA::detail::without_gaps(data, type, rank, extents, true);
}

pascal_tdma_blocks pascal_tdma_row_major_blocks(const void* data, int type, int rank,
                                                const int64_t* extents) {
  return PascalTDMA::detail::blocks_without_gaps(data, type, rank, extents, false);
}

pascal_tdma_blocks pascal_tdma_column_major_blocks(const void* data, int type, int rank,
                                                   const int64_t* extents) {
  return PascalTDMA::detail::blocks_without_gaps(data, type, rank, extents, true);
}

pascal_tdma_array pascal_tdma_number(double value) {
  return {nullptr, PASCAL_TDMA_DOUBLE, 0, {}, {}, {value, 0}};
}

pascal_tdma_array pascal_tdma_complex_number(double real, double imaginary) {
  return {nullptr, PASCAL_TDMA_COMPLEX_DOUBLE, 0, {}, {}, {real, imaginary}};
}
