#include "diagnostics/FaultMessages.hpp"
#include <PascalTDMA/detail/diagnostics/FaultLog.hpp>
#include <PascalTDMA/detail/runtime/Text.hpp>

#include <algorithm>
#include <bit>
#include <cstdio>
#include <limits>

namespace PascalTDMA::detail {
namespace {

struct Explanation {
  std::string cause, advice;
};

Explanation explain(Fault fault, const Distribution& distribution) {
  if (fault == Fault::bad_bounds) {
    return {"has wrong bounds",
            join("Ragged lines need 0 <= begin <= end <= ", distribution.all_rows,
                 ", where Fortran's first is begin + 1 and its last is end")};
  }
  const bool broke_down = fault == Fault::breakdown || fault == Fault::inherited_breakdown;
  if (distribution.pivots()) {
    if (!broke_down) return {"is singular", "If its solution is free by a constant, use pinned"};
    return {"broke down: an entry or the result was not finite",
            "Look for NaN, infinity or overflow in its matrix and right-hand side"};
  }
  if (distribution.has_blocks()) {
    if (broke_down) {
      return {
          "broke down: a diagonal block was singular when it became the pivot, or the result was "
          "not finite",
          "If its entries are finite, use Pivoting::partial, which swaps rows between blocks too"};
    }
    return {
        join("is unreliable: nearly singular diagonal blocks can amplify its rounding errors over ",
             reliable_growth, " times"),
        "Use Pivoting::partial, which swaps rows between blocks too"};
  }
  if (broke_down) {
    return {"broke down: a pivot was zero, or a pivot or the result was not finite",
            "If its entries are finite, use Pivoting::partial; if it is singular, use pinned"};
  }
  return {join("is unreliable without pivoting: small pivots can amplify its rounding errors over ",
               reliable_growth, " times"),
          "Use Pivoting::partial"};
}

}  // namespace

std::string describe_faults(std::uint64_t first, std::span<std::uint32_t> lines,
                            const Distribution& distribution, const Communicator& comm) {
  constexpr Index no_fault = std::numeric_limits<Index>::max();
  const Index own = first == 0 ? no_fault : static_cast<Index>(~first);
  const Index least = comm.minimum(own);
  if (least == no_fault) return "";
  comm.bitwise_or(lines);
  Index count = 0;
  for (const std::uint32_t word : lines) count += std::popcount(word & LineBits::since_check);

  const Shape& shape = distribution.shape;
  const auto [line, fault, place] = FaultKey::decoded(least, distribution.all_rows);
  const std::string where = comm.first_message(own == least ? comm.where() : "");
  const std::string row =
      place.depth == FaultPlace::unknown ? "" : join(", first in row ", place.row);
  const auto [cause, advice] = explain(fault, distribution);
  return join("line ", line, ", ", shape.describe_line(line), ", ", cause, where, row, "; ", count,
              " of ", shape.lines(), count == 1 ? " lines is bad" : " lines are bad", ". ", advice);
}

std::string describe_unchecked(std::span<const std::uint32_t> lines, const Shape& shape) {
  const auto word = std::ranges::find_if(lines, [](std::uint32_t bits) { return bits != 0; });
  const Index line =
      (word - lines.begin()) * LineBits::lines_per_word + std::countr_zero(*word) / 2;
  return join("line ", line, ", ", shape.describe_line(line), ", could not be solved");
}

void warn_unchecked(const std::string& failure) {
  if (failure.empty()) return;
  std::fprintf(stderr, "PascalTDMA: a plan has ended without a check, although %s\n",
               failure.c_str());
}

}  // namespace PascalTDMA::detail
