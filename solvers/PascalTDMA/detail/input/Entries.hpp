#pragma once

// The ways in which a SolvedLine reads one entry of an Operand. `place` counts the diagonals from
// the lowest; the right-hand side has -1.

#include <PascalTDMA/detail/input/LineSystem.hpp>

namespace PascalTDMA::detail {

/// For a system without callables.
struct StoredEntries {
  template <class T>
  KOKKOS_FORCEINLINE_FUNCTION T at(const LineSystem& /*system*/, int /*place*/,
                                   const Operand& operand, Index line, Index row, int p,
                                   int q) const {
    return operand.at<T>(line, row, p, q);
  }
};

/// A CPU calls any callable through its Computation.
struct HostEntries {
  template <class T>
  KOKKOS_FORCEINLINE_FUNCTION T at([[maybe_unused]] const LineSystem& system, int /*place*/,
                                   const Operand& operand, Index line, Index row, int p,
                                   int q) const {
    KOKKOS_IF_ON_HOST((if (operand.computation != nullptr) {
      return number_as<T>(
          operand.computation->at(line + (p + q * operand.equations) * system.lines, row));
    }))
    return operand.at<T>(line, row, p, q);
  }
};

/// A GPU needs the callables' types. The arrays are those of FormReader, from the place `Place` on.
template <int Place, class... Arrays>
struct TypedEntries : StoredEntries {};

template <int Place, class First, class... Rest>
struct TypedEntries<Place, First, Rest...> {
  explicit TypedEntries(const First& array, const Rest&... others)
      : first(array), rest{others...} {}

  template <class T>
  KOKKOS_FORCEINLINE_FUNCTION T at(const LineSystem& system, int place, const Operand& operand,
                                   Index line, Index row, int p, int q) const {
    if constexpr (is_computed<First>) {
      if (place == Place && operand.computation != nullptr)
        return convert<T>(call(line + (p + q * operand.equations) * system.lines, row));
    }
    return rest.template at<T>(system, place, operand, line, row, p, q);
  }

  /// Apart, so that each callable is compiled once.
  KOKKOS_FUNCTION PASCALTDMA_NOINLINE auto call(Index line, Index row) const {
    return first.at(line, row);
  }

  First first;
  TypedEntries<Place + 1, Rest...> rest;
};

}  // namespace PascalTDMA::detail
