#pragma once

// The rows of a matrix that all lines share, prepared once and laid out for the kernel that reads
// them. They stay in the cache, so a solve moves only x.

#include <PascalTDMA/detail/input/LineSystem.hpp>
#include <PascalTDMA/detail/runtime/Arena.hpp>
#include <PascalTDMA/detail/tuning/KernelChoice.hpp>

namespace PascalTDMA::detail {

/// Where neighbouring threads of a GPU take neighbouring runs, the same word of this many runs lies
/// side by side.
template <int Reach>
inline constexpr int runs_side_by_side = Reach > 1 ? 32 : 16;

struct TableLayout {
  Index rows = 0, runs = 0;
  int run_length = 0;
  int side_by_side = 1;  ///< 1 or runs_side_by_side
  bool has_rotations = false;
  int tree_runs = 0;  ///< of each chunk of a wider band, whose merges are factored
  bool is_bordered = false,
       wraps = false;  ///< of blocks: whether runs have an a, and are cyclic lines

  /// Its runs are those of the kernel that reads it.
  static TableLayout of(const Distribution& distribution, const SystemType& type,
                        const DeviceTraits& device, const Tuning& tuning, bool rows_are_fastest);

  bool operator==(const TableLayout&) const = default;
};

/// RowTable gives it its types.
struct Table {
  MatrixKind kind = MatrixKind::per_line;  ///< with that there is none
  TableLayout layout{};
  std::byte* words = nullptr;
  std::byte* summaries = nullptr;
  std::byte* rotations = nullptr;
  std::byte* merges = nullptr;

  static Table carve(Arena& arena, MatrixKind kind, const TableLayout& layout,
                     const SystemType& type);

  /// From the system's first line. A `shared` Table may become `rotated`.
  void fill(const Instance& exec, const LineSystem& system, const SystemType& type);
};

/// The kind of Table that could serve a matrix.
MatrixKind kind_of(const MatrixDescription& matrix, const SystemType& type, bool on_teams);

}  // namespace PascalTDMA::detail
