#pragma once

#include <PascalTDMA/detail/kernels/Tuning.hpp>
#include <PascalTDMA/detail/numbers/Index.hpp>
#include <PascalTDMA/detail/numbers/Partition.hpp>

#include <algorithm>

namespace PascalTDMA::detail {

/// How a CPU cuts lines. It depends on the shape alone, so that the number of threads, which only
/// changes the width of tiles, cannot change a bit of the result.
struct Chunking {
  Index chunks;
  Index rows;  ///< of every chunk but the last

  bool is_one_launch() const { return chunks == 1; }
};

Chunking choose_chunking(Index lines, Index length, bool rows_are_fastest, const Tuning& tuning);

/// The same for factors: in whole runs, and a line is only cut every 2^k of them.
Chunking choose_binary_chunking(Index length, int run_length, const Tuning& tuning);

/// Lanes of a gathered tile: enough vectors in flight to hide a division's latency.
template <class Value>
inline constexpr int gathered_lanes = sizeof(Value) > sizeof(double) ? 8 : 16;

inline constexpr Index narrowest_tile = gathered_lanes<double>;

/// A run's first interface row sums one term per row, and so gathers their rounding errors. A
/// serial sweep therefore starts a new run after this many rows, and merges the runs.
inline constexpr Index serial_run = 32;

/// Rows that a gathered tile transposes at a time: a cache line of doubles.
inline constexpr int gathered_rows = 8;

/// The lanes that a tile's arrays have room for. Were wide arrays a multiple of 4 KiB apart, they
/// would compete for the same cache sets: cyclic lines then take 1.5 times as long.
constexpr Index skewed_lanes(Index lanes) { return lanes < 64 ? lanes : lanes + 40; }

/// Bytes of scratch for a tile whose sweep keeps `cell_bytes` per cell, at most.
Index tile_scratch_bytes(Index lanes, Index rows, Index cell_bytes);

/// Lanes of a tile within `span` lines that lie side by side: as many as the scratch holds, while
/// each of `workers` gets a tile.
int choose_tile_width(Index span, Index lines, const Chunking& chunking, Index cell_bytes,
                      Index workers, Index scratch_bytes);

/// Cuts each `span` of consecutive lines into tiles of `width` lines.
class SpanTiling {
 public:
  SpanTiling(Index lines, Index span, Index width)
      : lines_(lines), span_(span), width_(width), per_span_(divide_up(span, width)) {}

  Index count() const { return lines_ / span_ * per_span_; }

  Share lines_of(Index tile) const {
    const Index in_span = tile % per_span_ * width_;
    return {tile / per_span_ * span_ + in_span, std::min(width_, span_ - in_span)};
  }

 private:
  Index lines_, span_, width_, per_span_;
};

/// The scratch that a plan sets aside for all its threads.
Index total_tile_scratch_bytes(Index lines, Index length, Index value_bytes, Index workers,
                               const Tuning& tuning);

}  // namespace PascalTDMA::detail
