#pragma once

// An angle costs a root and a division. A CPU finds those of all the points that it tests in
// vectors, which is faster than finding those of the linked ones one by one.

#include "Distances.hpp"

#include <PascalTDMA/detail/backend/CompilerHints.hpp>

namespace PascalTDMA::npcf::detail {

/// A visitor of points that also needs measure(k). That holds copies of all it reads, and has no
/// branch, so that it vectorises.
template <class Measure, class Visit>
struct Measured {
  template <class K, class Found>
  KOKKOS_FORCEINLINE_FUNCTION void operator()(K k, Found found) const {
    visit(k, found, measure(k));
  }

  Measure measure;
  Visit visit;
};

template <class Measure, class Visit>
KOKKOS_FORCEINLINE_FUNCTION Measured<Measure, Visit> measured(const Measure& measure,
                                                              const Visit& visit) {
  return {measure, visit};
}

template <class Measure, class Value>
PASCALTDMA_INLINE void tabulate(Measure measure, Index first, int count, Value* __restrict values) {
  // Whole vectors, which may read a list's padding.
  const int padded = (count + 7) / 8 * 8;
  for (int k = 0; k < padded; ++k) values[k] = measure(first + k);
}

template <class Measure, class Value>
PASCALTDMA_WITH_AVX2 PASCALTDMA_FLATTEN void tabulate_with_avx2(const Measure& measure, Index first,
                                                                int count, Value* values) {
  tabulate(measure, first, count, values);
}

/// Calls visit(first + k, found[k]) for each bit k of `linked`, among `count`.
template <class Found, class Visit>
KOKKOS_FORCEINLINE_FUNCTION void visit_linked(std::uint64_t linked, Index first, int /*count*/,
                                              const Found* found, const Visit& visit) {
  for_each_bit(linked, [&](Index k) { visit(first + k, found[k]); });
}

template <class Found, class Measure, class Visit>
PASCALTDMA_INLINE void visit_linked(std::uint64_t linked, Index first, int count,
                                    const Found* found, const Measured<Measure, Visit>& own) {
  decltype(own.measure(first)) values[tested_together];
  if (PASCALTDMA_HAS_AVX2()) {
    tabulate_with_avx2(own.measure, first, count, values);
  } else {
    tabulate(own.measure, first, count, values);
  }
  for_each_bit(linked, [&](Index k) { own.visit(first + k, found[k], values[k]); });
}

}  // namespace PascalTDMA::npcf::detail
