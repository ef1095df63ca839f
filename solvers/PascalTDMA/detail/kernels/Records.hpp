#pragma once

#include <PascalTDMA/detail/algebra/Substitution.hpp>
#include <PascalTDMA/detail/input/Arrays.hpp>
#include <PascalTDMA/detail/runtime/Arena.hpp>

#include <Kokkos_Core.hpp>

#include <type_traits>

namespace PascalTDMA::detail {

/// The matrix of a PackedSegment.
template <class Coef>
struct Couplings {
  Coef first_a, first_c, last_a, last_c;
};

/// A PackedSegment in memory and in messages. With factors only its `rhs` travels.
template <class Coef, class Value>
struct SegmentRecord {
  Couplings<Coef> couplings;
  SegmentRhs<Value> rhs;
};

/// For each line, the Segments of its chunks or of its ranks, and the Ends that solve them. Kernels
/// solve it just as they solve a RowSystem.
template <class CoefType, class ValueType>
struct ReducedSystem {
  using Coef = CoefType;
  using Value = ValueType;
  using Cell = Value;
  using Element = PackedSegment<Coef, Value>;
  using Record = SegmentRecord<Coef, Value>;
  using Reduced = ReducedSystem;

  static constexpr bool rows_are_fastest = false;
  static constexpr Index first_row = 0;

  /// These point at the first word of a Couplings and of a SegmentRhs, so that the two can lie
  /// together or apart. Without data, couplings are not stored.
  Lines<Coef> couplings;
  Lines<Value> rhs;
  Lines<Ends<Value>> ends;
  Index lines = 0;
  Index length = 0;
  Index first_coupled_line = 0;  ///< added to a line to find its couplings

  /// Records and Ends as [length][lines], with a line at the place that `map` gives. Records are
  /// `pitch` bytes apart.
  static ReducedSystem in(void* records, void* ends, Index lines, Index length,
                          const LineMap& map = {.inner_stride = 1}, Index pitch = sizeof(Record)) {
    auto* const first = static_cast<Record*>(records);
    return {words_of(&first->couplings.first_a, pitch, lines, map),
            words_of(&first->rhs.first, pitch, lines, map),
            {static_cast<Ends<Value>*>(ends), map, lines},
            lines,
            length};
  }

  static constexpr std::size_t request_bytes(bool only_rhs) {
    return only_rhs ? sizeof(SegmentRhs<Value>) : sizeof(Record);
  }

  /// The same in the buffers of an exchange, perhaps with only a SegmentRhs for each Record.
  template <class Exchange>
  static ReducedSystem of_requests(const Exchange& exchange, bool only_rhs, void* records,
                                   void* ends, Index lines, Index length,
                                   const LineMap& map = {.inner_stride = 1}) {
    const auto pitch = static_cast<Index>(exchange.request_pitch(request_bytes(only_rhs)));
    if (!only_rhs) return in(records, ends, lines, length, map, pitch);
    return {{},
            words_of(static_cast<Value*>(records), pitch, lines, map),
            {static_cast<Ends<Value>*>(ends), map, lines},
            lines,
            length};
  }

  static ReducedSystem in(Arena& arena, Index lines, Index length) {
    auto* const records = arena.take<Record>(lines * length);
    return in(records, arena.take<Ends<Value>>(lines * length), lines, length);
  }

  static Index arena_bytes(Index lines, Index length) {
    return Arena::bytes_for<Record>(lines * length) + Arena::bytes_for<Ends<Value>>(lines * length);
  }

  KOKKOS_FORCEINLINE_FUNCTION Couplings<Coef>& couplings_at(Index line, Index row) const {
    return *reinterpret_cast<Couplings<Coef>*>(couplings.at(first_coupled_line + line, row));
  }

  KOKKOS_FORCEINLINE_FUNCTION SegmentRhs<Value>& rhs_at(Index line, Index row) const {
    return *reinterpret_cast<SegmentRhs<Value>*>(rhs.at(line, row));
  }

  KOKKOS_FORCEINLINE_FUNCTION Element segment(Index line, Index row) const {
    const Couplings<Coef> matrix = couplings_at(line, row);
    const SegmentRhs<Value> d = rhs_at(line, row);
    return {{matrix.first_a, matrix.first_c, d.first}, {matrix.last_a, matrix.last_c, d.last}};
  }

  KOKKOS_FORCEINLINE_FUNCTION void set_segment(Index line, Index row,
                                               const Element& segment) const {
    const auto& [first, last] = segment;
    if (couplings.data != nullptr) couplings_at(line, row) = {first.a, first.c, last.a, last.c};
    rhs_at(line, row) = {first.d, last.d};
  }

 private:
  template <class Word>
  static Lines<Word> words_of(Word* first, Index record_bytes, Index lines, const LineMap& map) {
    const Index words = record_bytes / Index{sizeof(Word)};
    return {first, map.times(words), lines * words};
  }
};

template <class System>
inline constexpr bool is_reduced = std::is_same_v<System, typename System::Reduced>;

}  // namespace PascalTDMA::detail
