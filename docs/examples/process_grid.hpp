#pragma once

// What any stencil code has: a block of a 3-D grid on each rank, and an exchange of its halo.

#include <mpi.h>
#include <Kokkos_Core.hpp>

#include <array>
#include <utility>

/// A rank's block of a grid that is periodic in its first two directions.
class ProcessGrid {
 public:
  ProcessGrid(MPI_Comm world, const std::array<int, 3>& points) {
    int ranks = 0;
    MPI_Comm_size(world, &ranks);
    std::array<int, 3> blocks{};
    MPI_Dims_create(ranks, 3, blocks.data());
    std::array periodic{1, 1, 0};
    MPI_Cart_create(world, 3, blocks.data(), periodic.data(), 0, &grid_);
    std::array<int, 3> place{};
    MPI_Cart_get(grid_, 3, blocks.data(), periodic.data(), place.data());
    for (int axis = 0; axis < 3; ++axis) {
      first[axis] = points[axis] * place[axis] / blocks[axis];
      count[axis] = points[axis] * (place[axis] + 1) / blocks[axis] - first[axis];
      std::array<int, 3> kept{};
      kept[axis] = 1;
      MPI_Cart_sub(grid_, kept.data(), &along[axis]);
    }
  }

  ProcessGrid(const ProcessGrid&) = delete;
  ProcessGrid& operator=(const ProcessGrid&) = delete;

  ~ProcessGrid() {
    for (MPI_Comm& comm : along) MPI_Comm_free(&comm);
    MPI_Comm_free(&grid_);
  }

  /// A field without its halo of one cell.
  Kokkos::View<double***, Kokkos::LayoutStride> interior(
      const Kokkos::View<double***>& field) const {
    return layer(field, -1, 0);
  }

  /// Leaves the halo at the walls as it is.
  void exchange_halo(const Kokkos::View<double***>& field) const {
    for (int axis = 0; axis < 3; ++axis) {
      for (const int step : {1, -1}) {
        int source = 0;
        int destination = 0;
        MPI_Cart_shift(grid_, axis, step, &source, &destination);
        const auto edge = layer(field, axis, step > 0 ? count[axis] : 1);
        const Kokkos::View<double***> face("face", edge.extent(0), edge.extent(1), edge.extent(2));
        Kokkos::deep_copy(face, edge);
        const auto host = Kokkos::create_mirror_view_and_copy(Kokkos::HostSpace(), face);
        MPI_Sendrecv_replace(host.data(), static_cast<int>(host.size()), MPI_DOUBLE, destination, 0,
                             source, 0, grid_, MPI_STATUS_IGNORE);
        if (source == MPI_PROC_NULL) continue;
        Kokkos::deep_copy(face, host);
        Kokkos::deep_copy(layer(field, axis, step > 0 ? 0 : count[axis] + 1), face);
      }
    }
  }

  Kokkos::Array<int, 3> first{};
  Kokkos::Array<int, 3> count{};
  std::array<MPI_Comm, 3> along{};  ///< the ranks that share this rank's lines along each axis

 private:
  Kokkos::View<double***, Kokkos::LayoutStride> layer(const Kokkos::View<double***>& field,
                                                      int axis, int index) const {
    const auto range = [&](int of) {
      return of == axis ? std::pair(index, index + 1) : std::pair(1, count[of] + 1);
    };
    return Kokkos::subview(field, range(0), range(1), range(2));
  }

  MPI_Comm grid_ = MPI_COMM_NULL;
};
