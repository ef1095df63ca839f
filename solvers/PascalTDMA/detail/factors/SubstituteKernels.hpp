#pragma once

#include <PascalTDMA/detail/factors/FactoredSystem.hpp>
#include <PascalTDMA/detail/factors/SharedTiles.hpp>
#include <PascalTDMA/detail/factors/SharedVectorTiles.hpp>
#include <PascalTDMA/detail/factors/SubstituteTeamKernel.hpp>
#include <PascalTDMA/detail/factors/SubstituteTiles.hpp>
#include <PascalTDMA/detail/kernels/cpu/TileKernels.hpp>
#include <PascalTDMA/detail/kernels/gpu/TeamKernels.hpp>

#include <Kokkos_Core.hpp>

namespace PascalTDMA::detail {

/// Segments per chunk of a FactoredInterface.
inline constexpr int factored_fan_in = 8;

/// One thread per chunk serves on every back end: these systems are small and need no division.
template <class Coef, class Value>
struct ReplayInterface {
  KOKKOS_FUNCTION void operator()(Index item) const {
    const Index line = lines.first + item % lines.count;
    const Index chunk = item / lines.count;
    const Index first = chunk * factored_fan_in;
    const Run rows{first,
                   static_cast<int>(Kokkos::min(Index{factored_fan_in}, system.length - first))};
    const Index matrix = system.table.matrix_of(line);
    SegmentRhs<Value> slots[factored_fan_in + 1] = {};
    MergeFactors<Coef> joints[factored_fan_in] = {};
    for_each_row<factored_fan_in>(system.segments, line, rows, [&](int k, const auto& segment) {
      slots[k] = segment;
      joints[k] = system.table.at(matrix, first + k).joint();
    });

    const RhsTree<Value> tree{slots, 1, rows.count};
    for_each_merge(rows.count, [&](int k, int gap) { tree.merge(k, gap, joints[k]); });
    tree.set_ends(
        conclude_chunk(pass, line, chunk, slots[0], chunks == 1, system.table.at(matrix, 0)));
    if (pass.step == Step::reduce) return;
    for_each_split(rows.count, [&](int k, int gap) { tree.split(k, gap, joints[k]); });
    for_each_row<factored_fan_in>(system.ends, line, rows,
                                  [&](int k, Ends<Value>& ends) { ends = tree.ends(k); });
  }

  FactoredInterface<Coef, Value> system;
  SubstitutePass<Value> pass;
  Share lines;
  Index chunks;
};

/// Chooses and launches the kernels for factors, of the family of TeamKernels or of TileKernels.
template <class Family>
struct SubstituteKernels {
  Family family;

  template <class System>
  auto shape(Index lines, Index length, bool rows_are_fastest, bool one_pass) const {
    if constexpr (is_reduced<System>) {
      return Chunking{divide_up(length, factored_fan_in), factored_fan_in};
    } else {
      return row_shape<System>(family, lines, length, rows_are_fastest, one_pass);
    }
  }

  template <class System, class Value, class Shape>
  void run(const System& system, const SubstitutePass<Value>& pass, const Shape& shape) const {
    if constexpr (is_reduced<System>) {
      const Share lines = family.part.value_or(Share{0, system.lines});
      Kokkos::parallel_for(
          kernel_label(pass.step), light_range(family.exec, lines.count * shape.chunks),
          ReplayInterface<typename System::Coef, Value>{system, pass, lines, shape.chunks});
    } else {
      run_rows(family, system, pass, shape);
    }
  }

 private:
  template <class System, class Exec>
  static TeamShape row_shape(const TeamKernels<Exec>& teams, Index lines, Index length,
                             bool rows_are_fastest, bool one_pass) {
    const TeamLimits limits{
        .threads = rows_are_fastest ? SubstituteTeamKernel<Exec, System, true>::most_threads
                                    : SubstituteTeamKernel<Exec, System, false>::most_threads,
        .run_length = System::run_length,
        .element_bytes = sizeof(typename System::Cell),
        .along_rows = rows_are_fastest,
        .binary_chunks = true};
    // Segments of doubles weigh twice as much beside floats, so chunks are as long as can be.
    Tuning tuning = teams.tuning;
    if (is_extended<System>) {
      tuning.preferred_team = tuning.largest_team;
      tuning.preferred_team_row = tuning.narrowest_team_row;
    }
    return choose_team_shape(lines, length, one_pass, limits, teams.exec.concurrency(), tuning);
  }

  template <class System, class Exec>
  static Chunking row_shape(const TileKernels<Exec>& tiles, Index /*lines*/, Index length,
                            bool /*rows_are_fastest*/, bool /*one_pass*/) {
    return choose_binary_chunking(length, System::run_length, tiles.tuning);
  }

  template <class Exec, class System, class Value>
  static void run_rows(const TeamKernels<Exec>& teams, System system,
                       const SubstitutePass<Value>& pass, TeamShape shape) {
    teams.keep_to_part(system, shape);
    if (system.rows_are_fastest) {
      SubstituteTeamKernel<Exec, System, true>::launch(teams.exec, system, pass, shape);
    } else {
      SubstituteTeamKernel<Exec, System, false>::launch(teams.exec, system, pass, shape);
    }
  }

  template <class Exec, class System, class Value>
  static void run_rows(const TileKernels<Exec>& tiles, const System& system,
                       const SubstitutePass<Value>& pass, const Chunking& chunking) {
    if constexpr (has_vector<Value> && !is_extended<System>) {
      if (suits_vectors(system)) {
        tiles.template run_tiles<SharedVectorTiles<Value>>(
            system, pass, chunking, narrowest_tile,
            tile_scratch_bytes(narrowest_tile, chunking.rows, replay_cell_bytes<Value>));
        return;
      }
    }
    const auto run = [&]<class Tiles>(Index span, Index cell_bytes) {
      // Contiguous rows gain nothing from a wide tile, and a narrow one stays in the cache.
      const int width = choose_tile_width(
          system.rows_are_fastest ? std::min<Index>(span, 32) : span, system.lines, chunking,
          cell_bytes, tiles.exec.concurrency(), std::ssize(tiles.scratch));
      tiles.template run_tiles<Tiles>(system, pass, chunking, width,
                                      tile_scratch_bytes(width, chunking.rows, cell_bytes));
    };
    if constexpr (!is_extended<System>) {
      if (const Index span = sharing_lines(system); span >= narrowest_tile) {
        // Without a buffer, only the tree is left.
        run.template operator()<SharedTiles<System>>(
            span, needs_buffer(system) ? replay_cell_bytes<Value> : Index{sizeof(Value)} / 2);
        return;
      }
    }
    run.template operator()<SubstituteTiles<System>>(system.lines, replay_cell_bytes<Value>);
  }
};

/// The kernels of `family` that solve a System.
template <class System, class Family>
auto kernels_for(const Family& family) {
  if constexpr (is_factored<System>) {
    return SubstituteKernels<Family>{family};
  } else {
    return family;
  }
}

}  // namespace PascalTDMA::detail
