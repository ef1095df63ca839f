#pragma once

#include <pascal_tdma_config.h>
#include <PascalTDMA/detail/kernels/Pass.hpp>
#include <PascalTDMA/detail/kernels/gpu/RowSystem.hpp>
#include <PascalTDMA/detail/runtime/Arena.hpp>
#include <PascalTDMA/detail/runtime/Spaces.hpp>

#include <algorithm>
#include <array>

namespace PascalTDMA::detail {

/// Of this CPU. Its vectors are the widest that it has and the library has sweeps for.
DeviceTraits host_traits(int concurrency);

/// Calls work<Bytes>() for the widest vectors, up to `most_bytes`, that the library has sweeps for.
template <class Work>
void with_vector_bytes([[maybe_unused]] int most_bytes, const Work& work) {
#ifdef PASCALTDMA_DETAIL_SWEEPS_64
  if (most_bytes == 64) return work.template operator()<64>();
#endif
#ifdef PASCALTDMA_DETAIL_SWEEPS_32
  if (most_bytes >= 32) return work.template operator()<32>();
#endif
  work.template operator()<16>();
}

/// Sweeps one worker's tiles. The library holds it compiled for each instruction set.
template <int VectorBytes, class System>
void sweep_tiles(const System& system, const PassOver<System>& pass, const KernelChoice& choice,
                 int worker, const Arena& arena);

template <class System>
struct TileKernel {
  void operator()(Index index) const {
    const auto worker = static_cast<int>(index);
    const Index bytes = choice.workspace_bytes / choice.workers;
    const Arena arena(workspace + worker * bytes, bytes);
    with_vector_bytes(choice.vector_bytes, [&]<int Bytes>() {
      sweep_tiles<Bytes>(system, pass, choice, worker, arena);
    });
  }

  System system;
  PassOver<System> pass;
  KernelChoice choice;
  std::byte* workspace;
};

/// Sweeps one chunk of a ReducedSystem. Those are small next to the rows they stand for, so a
/// scalar loop serves.
template <class Coef, class Value>
struct SerialKernel {
  void operator()(Index item) const {
    const Index chunk = item < system.lines ? 0 : item / system.lines;
    const Index line = item - chunk * system.lines;
    const Index first = chunk * serial_run;
    const auto count = static_cast<int>(std::min<Index>(serial_run, system.length - first));
    // Without a constructor, which would clear all of them.
    union Pivots {
      Pivots() {}  // NOLINT(modernize-use-equals-default)
      std::array<PivotRow<Coef, Value>, serial_run> rows;
    } pivots;
    Growth<RealOf<Value>> growth;
    Segment<Coef, Value> merged = as_segment(system.segment(line, first));
    for (int k = 1; k < count; ++k)
      pivots.rows[k] = merge(merged, system.segment(line, first + k), growth);
    const Ends<Value> ends = pass.conclude(line, chunk, merged, growth);
    if (pass.writes_solution()) {
      Unknown<Value> last = ends.last;
      for (int k = count - 1; k >= 0; --k) {
        const Unknown<Value> before =
            k > 0 ? back_substitute(pivots.rows[k], ends.before, last) : ends.before;
        *system.ends.at(line, first + k) = {before, last};
        growth.require_finite(last);
        last = before;
      }
    }
    pass.faults.report(line, growth, {});
  }

  ReducedSystem<Coef, Value> system;
  Pass<Coef, Value> pass;
};

}  // namespace PascalTDMA::detail
