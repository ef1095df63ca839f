#pragma once

#include <PascalTDMA/detail/algebra/Substitution.hpp>
#include <PascalTDMA/detail/array/Lines.hpp>
#include <PascalTDMA/detail/runtime/Arena.hpp>
#include <PascalTDMA/detail/tuning/SystemType.hpp>

namespace PascalTDMA::detail {

/// A Segment as it is stored and sent. Numbers save a word by dividing the last row by its b;
/// blocks would need a factorisation for that.
template <class Coef, class Value>
KOKKOS_FORCEINLINE_FUNCTION auto as_record(const Segment<Coef, Value>& segment,
                                           Growth<RealOf<Value>>& growth) {
  if constexpr (rows_of<Coef> > 1) {
    return segment;
  } else {
    return pack(segment, growth);
  }
}

struct AsItIs {
  template <class T>
  KOKKOS_FORCEINLINE_FUNCTION const T& operator()(const T& value) const {
    return value;  // NOLINT(bugprone-return-const-ref-from-parameter): always a member of a record
  }
};

/// For each line, the Segments of its chunks or of its ranks, and the Ends that solve them: a
/// reduced system. A record has the *couplings* first.a, first.c, last.a, last.c and for blocks
/// last.b, and then the right-hand sides first.d and last.d. With factors only the latter travel.
struct Records {
  Lines<std::byte> couplings{};  ///< without data they are not stored
  Lines<std::byte> rhs{}, ends{};
  Index lines = 0, length = 0;
  Index first_coupled_line = 0;  ///< added to a line to find its couplings

  /// As [length][lines], with a line at the place that `map` gives. Records are `pitch` bytes
  /// apart.
  static Records in(const SystemType& type, std::byte* records, Index pitch, bool only_rhs,
                    std::byte* ends, Index lines, Index length,
                    const LineMap& map = {.inner_stride = 1});

  static Records carve(Arena& arena, const SystemType& type, Index lines, Index length);

  template <class Coef>
  KOKKOS_FORCEINLINE_FUNCTION Coef* couplings_at(Index line, Index row) const {
    return reinterpret_cast<Coef*>(couplings.at(first_coupled_line + line, row));
  }

  template <class Value>
  KOKKOS_FORCEINLINE_FUNCTION Value* rhs_at(Index line, Index row) const {
    return reinterpret_cast<Value*>(rhs.at(line, row));
  }

  template <class Value>
  KOKKOS_FORCEINLINE_FUNCTION Ends<Value>& ends_at(Index line, Index row) const {
    return *reinterpret_cast<Ends<Value>*>(ends.at(line, row));
  }

  template <class Coef, class Value>
  KOKKOS_FORCEINLINE_FUNCTION PackedSegment<Coef, Value> segment(Index line, Index row) const {
    const Coef* const matrix = couplings_at<Coef>(line, row);
    const Value* const d = rhs_at<Value>(line, row);
    return {{matrix[0], matrix[1], d[0]}, {matrix[2], matrix[3], d[1]}};
  }

  /// `take` gives a part of the record as it is stored: of SIMD vectors, one lane.
  template <class Record, class Take = AsItIs>
  KOKKOS_FORCEINLINE_FUNCTION void set(Index line, Index row, const Record& record,
                                       const Take& take = {}) const {
    const auto& [first, last] = record;
    using Coef = std::remove_cvref_t<decltype(take(first.a))>;
    auto* const d = rhs_at<std::remove_cvref_t<decltype(take(first.d))>>(line, row);
    d[0] = take(first.d);
    d[1] = take(last.d);
    if (couplings.data == nullptr) return;
    Coef* const matrix = couplings_at<Coef>(line, row);
    matrix[0] = take(first.a);
    matrix[1] = take(first.c);
    matrix[2] = take(last.a);
    matrix[3] = take(last.c);
    if constexpr (rows_of<Coef> > 1) matrix[4] = take(last.b);
  }
};

}  // namespace PascalTDMA::detail
