#pragma once

// What a kernel cannot read itself is first stored in a form that it can. That is done for one
// *slab* of the lines at a time, which bounds the memory.

#include <PascalTDMA/detail/input/Call.hpp>
#include <PascalTDMA/detail/numbers/Partition.hpp>
#include <PascalTDMA/detail/runtime/FunctionRef.hpp>

namespace PascalTDMA::detail {

/// What a kernel reads itself. Each includes those before it.
enum class Reading {
  nothing,   ///< only rows that are completed
  plain,     ///< numbers and arrays of its own types
  terms,     ///< shifts and pins
  adaptors,  ///< ragged lines, transposes and diffusion
  any_type,  ///< real arrays in a complex matrix
  callables,
};

/// Stores the callables of all lines at once.
void store_callables(const Instance* exec, LineSystem& system, Arena& arena);

struct Slab {
  const LineSystem& system;  ///< as the kernel reads it
  const LineSystem& given;   ///< the same before any completion, with the caller's x
  Share lines;               ///< those that can be read
};

class Slabs {
 public:
  /// `arithmetic` is the type in which the kernel computes.
  Slabs(const LineSystem& system, Reading reading, ScalarType arithmetic);

  /// Whether the kernel gets the rows with their shifts, pins and adaptors applied. They and x are
  /// then in the type of the arithmetic, so that they are not rounded.
  static bool completes(const MatrixDescription& matrix, Reading reading) {
    return reading == Reading::nothing || (reading < Reading::adaptors && matrix.is_adapted()) ||
           (reading < Reading::terms && (matrix.has_pins() || matrix.has_shift()));
  }

  Index bytes() const;

  /// There is only one Slab if nothing is stored.
  void for_each(const Instance& exec, const Arena& storage, const Share& lines,
                FunctionRef<void(const Slab&)> work) const;

 private:
  /// Without `exec` they only carve.
  LineSystem stored(const Instance* exec, const Share& slab, Arena& arena) const;
  LineSystem completed(const Instance* exec, const LineSystem& given, const Share& slab,
                       Arena& arena) const;

  bool needs_copy(const Operand& operand, ScalarType wanted) const;

  const LineSystem& system_;
  Reading reading_;
  ScalarType arithmetic_;
  bool completes_;
  bool copies_ = false;
  Index most_lines_;
};

}  // namespace PascalTDMA::detail
