#pragma once

// The one interface between the host's steps and the compiled sweeps: a virtual call for each
// launch.

#include <PascalTDMA/detail/kernels/Pass.hpp>
#include <PascalTDMA/detail/kernels/Table.hpp>

namespace PascalTDMA::detail {

/// What a kernel gets of its plan.
struct KernelResources {
  const Instance* exec = nullptr;
  DeviceTraits device{};
  Tuning tuning{};
  Buffer workspace{}, link_states{};
};

struct Launch {
  const KernelResources& resources;
  const KernelChoice& choice;
  const Pass& pass;

  const Instance& exec() const { return *resources.exec; }
  const std::string& label() const { return kernel_label(pass.step, choice); }
};

class RowKernel {
 public:
  virtual ~RowKernel() = default;
  virtual void sweep(const Launch& launch, const LineSystem& system, const Table& table) const = 0;
};

/// The kernels for one SystemType.
class LineSolver : public RowKernel {
 public:
  virtual void merge(const Launch& launch, const Records& records) const = 0;
};

/// The library holds these compiled for its GPU, and for OnHost, which stands for all spaces of a
/// CPU. So a user's file compiles no kernel for numbers and Views, and runs at full speed in a
/// debug build too.
using OnHost = Kokkos::DefaultHostExecutionSpace;

template <class Exec, class Entry, class Value, int Reach>
const LineSolver& band_solver();

template <class Exec, class Cell, class Value>
const LineSolver& block_solver();

/// Null if the build lacks them. The widest bands have only some types, and convert the others.
template <class Exec, class Cell, class Value, int Reach = most_reach>
const LineSolver* solver_in([[maybe_unused]] const SystemType& type) {
  if constexpr (!has_kernels<Cell, Value>) {
    return nullptr;
  } else if constexpr (Reach > 1) {
    if constexpr (is_structure_built(structure_of_band(Reach)) &&
                  (Reach == 2 ||
                   (std::same_as<Cell, Value> && !std::same_as<Value, Kokkos::complex<float>>))) {
      if (type.reach == Reach) return &band_solver<Exec, Cell, Value, Reach>();
    }
    return solver_in<Exec, Cell, Value, Reach - 1>(type);
  } else {
    if constexpr (is_structure_built(Structure::block)) {
      if (type.block > 1) return &block_solver<Exec, Cell, Value>();
    }
    if (type.has_sums) return &band_solver<Exec, RealOf<Cell>, WithSum<Value>, 1>();
    return type.coef.is_complex ? &band_solver<Exec, Cell, Value, 1>()
                                : &band_solver<Exec, RealOf<Cell>, Value, 1>();
  }
}

/// For the plans of one Scalar, so that a program links no others.
template <class Exec, class Scalar>
const LineSolver& find_solver(const SystemType& type) {
  using Wide = Widened<Scalar>;
  if (type.value.is_single) return *solver_in<Exec, Scalar, Scalar>(type);
  return *(type.cell.is_single ? solver_in<Exec, Scalar, Wide>(type)
                               : solver_in<Exec, Wide, Wide>(type));
}

using FindSolver = const LineSolver& (*)(const SystemType&);

}  // namespace PascalTDMA::detail
