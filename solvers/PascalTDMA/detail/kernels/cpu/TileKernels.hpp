#pragma once

#include <PascalTDMA/detail/backend/CompilerHints.hpp>
#include <PascalTDMA/detail/input/ReducedSystem.hpp>
#include <PascalTDMA/detail/kernels/cpu/AdjacentTiles.hpp>
#include <PascalTDMA/detail/kernels/cpu/GatheredTiles.hpp>
#include <PascalTDMA/detail/kernels/cpu/TileShape.hpp>
#include <PascalTDMA/detail/kernels/cpu/VectorTiles.hpp>
#include <PascalTDMA/detail/numbers/Partition.hpp>
#include <PascalTDMA/detail/runtime/Arena.hpp>
#include <PascalTDMA/detail/runtime/Spaces.hpp>

#include <Kokkos_Core.hpp>

#include <algorithm>
#include <cstddef>
#include <optional>
#include <span>
#include <type_traits>

namespace PascalTDMA::detail {

/// Segments per chunk of an interface system: few, for the reason that TileSweep's runs are short.
inline constexpr Index interface_chunk = 32;

/// Sweeps one chunk of an interface system. Those are small next to the rows they stand for, so a
/// scalar loop serves. Each pivot row replaces a Segment that has been merged.
template <class Coef, class Value>
void sweep_interface(const ReducedSystem<Coef, Value>& system,
                     const EliminationPass<Coef, Value>& pass, Index line, Index chunk) {
  const Index first = chunk * interface_chunk;
  const Index end = std::min(first + interface_chunk, system.length);
  const auto segment = [&](Index k) -> auto& { return *system.segments.at(line, k); };
  Growth<RealOf<Value>> health;
  Segment<Coef, Value> merged = as_segment(segment(first));
  for (Index k = first + 1; k < end; ++k) {
    const PivotRow<Coef, Value> pivot = merge(merged, segment(k), health);
    if (pass.step != Step::reduce) segment(k).first = pivot;
  }
  const Ends<Value> ends =
      conclude_chunk(pass, line, chunk, merged, pass.given_ends(line, chunk), health);
  if (pass.step != Step::reduce) {
    Value last = ends.last;
    for (Index k = end - 1; k > first; --k) {
      const Value before = back_substitute(segment(k).first, ends.before, last);
      *system.ends.at(line, k) = {before, last};
      last = before;
    }
    *system.ends.at(line, first) = {ends.before, last};
    health.require_finite(last);
  }
  pass.alarm.report(line, health);
}

/// Chooses and launches the CPU's kernels.
template <class Exec>
struct TileKernels {
  static constexpr std::optional<Share> part{};  ///< these always sweep all lines

  Exec exec;
  Tuning tuning;
  std::span<std::byte> scratch;

  template <class System>
  Chunking shape(Index lines, Index length, bool rows_are_fastest, bool /*one_pass*/) const {
    if (is_reduced<System>) return {divide_up(length, interface_chunk), interface_chunk};
    return choose_chunking(lines, length, rows_are_fastest, tuning);
  }

  template <class System, class Coef, class Value>
  void run(const System& system, const EliminationPass<Coef, Value>& pass,
           const Chunking& chunking) const {
    if constexpr (is_reduced<System>) {
      Kokkos::parallel_for(kernel_label(pass.step),
                           light_range(exec, system.lines * chunking.chunks), [&](Index item) {
                             sweep_interface(system, pass, item % system.lines,
                                             item / system.lines);
                           });
    } else {
      run_rows(system, pass, chunking);
    }
  }

  /// Deals the tiles out to the threads. Each has `bytes` of the scratch at least.
  template <class Tiles, class System, class Pass>
  void run_tiles(const System& system, const Pass& pass, const Chunking& chunking, int width,
                 Index bytes) const {
    const Index tiles = Tiles::count(system, chunking, width);
    const Index workers = std::min({Index{exec.concurrency()}, tiles, std::ssize(scratch) / bytes});
    const Index stride = std::ssize(scratch) / workers / Arena::alignment * Arena::alignment;
    Kokkos::parallel_for(kernel_label(pass.step), light_range(exec, workers), [&](Index worker) {
      run_vectorised([&] {
        Tiles kernel(system, pass, chunking, width, Arena(scratch.data() + worker * stride));
        const Share share = share_of(tiles, workers, worker);
        for (Index tile = 0; tile < share.count; ++tile) kernel.solve(share.first + tile);
      });
    });
  }

 private:
  template <class System, class Coef, class Value>
  void run_rows(const System& system, const EliminationPass<Coef, Value>& pass,
                const Chunking& chunking) const {
    const Index cell_bytes = (pass.is_bordered() ? 2 : 1) * sizeof(Coef) + sizeof(Value);
    if constexpr (has_vector<Value> && std::is_same_v<System, StoredSystem<Value, Value>>) {
      if (suits_vectors(system)) {
        constexpr int lanes = Vector<Value>::lanes;
        const Index bytes = tile_scratch_bytes(lanes, chunking.rows, cell_bytes);
        if (pass.is_bordered()) {
          run_tiles<VectorTiles<Value, BorderedSweep>>(system, pass, chunking, lanes, bytes);
        } else {
          run_tiles<VectorTiles<Value, OpenSweep>>(system, pass, chunking, lanes, bytes);
        }
        return;
      }
    }
    const Chunking kept{chunking.chunks, pass.step == Step::reduce ? 0 : chunking.rows};
    const Index span = adjacent_lines(system);
    if (system.rows_are_fastest || span < gathered_lanes<Value>) {
      run_tiles<GatheredTiles<System>>(
          system, pass, chunking, gathered_lanes<Value>,
          tile_scratch_bytes(gathered_lanes<Value>, kept.rows, cell_bytes));
      return;
    }
    const int width = choose_tile_width(span, system.lines, kept, cell_bytes, exec.concurrency(),
                                        std::ssize(scratch));
    run_tiles<AdjacentTiles<System>>(system, pass, chunking, width,
                                     tile_scratch_bytes(width, kept.rows, cell_bytes));
  }
};

}  // namespace PascalTDMA::detail
