#pragma once

#include <PascalTDMA/detail/backend/CompilerHints.hpp>
#include <PascalTDMA/detail/numbers/Partition.hpp>
#include <PascalTDMA/detail/tuning/KernelChoice.hpp>

namespace PascalTDMA::detail {

/// A thread's part of a system. Its lanes are one chunk of consecutive lines, or consecutive chunks
/// of one line.
struct Tile {
  Index line = 0, chunk = 0, first_row = 0;
  int lanes = 0, rows = 0;
  bool lanes_are_chunks = false;

  PASCALTDMA_INLINE Index line_of(int lane) const { return lanes_are_chunks ? line : line + lane; }
  PASCALTDMA_INLINE Index chunk_of(int lane) const {
    return lanes_are_chunks ? chunk + lane : chunk;
  }
  PASCALTDMA_INLINE Index row_of(int lane) const {
    return first_row + (lanes_are_chunks ? Index{lane} * rows : 0);
  }
};

/// Cuts a system into the tiles that a KernelChoice describes: those of its first tracer.
class Tiling {
 public:
  Tiling(const KernelChoice& choice, const Share& lines, const Share& rows);

  Index count() const;

  /// Past the last tile, that one.
  Tile tile(Index index) const;

 private:
  Tile of_lines(Index index) const;
  Tile of_chunks(Index index) const;
  Tile with_rows(Tile tile) const;

  KernelChoice choice_;
  Share lines_, rows_;
};

}  // namespace PascalTDMA::detail
