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
  if (fault == Fault::singular)
    return {"is singular to rounding, and has got one of its solutions",
            "To choose it, use pinned"};
  if (fault == Fault::no_solution) {
    return {"is singular to rounding, and has no solution",
            "If it is a Neumann or a periodic problem, its sources must add up to zero"};
  }
  if (distribution.pivots()) {
    return {"broke down: an entry or the result was not finite",
            "Look for NaN, infinity or overflow in its matrix and right-hand side"};
  }
  if (fault == Fault::growth || fault == Fault::inherited_growth) {
    return {
        join("is unreliable without pivoting: small pivots can amplify its rounding errors over ",
             tolerable_growth, " times"),
        "Use Pivoting::automatic"};
  }
  return {"broke down: a pivot was singular, or a pivot or the result was not finite",
          "If its entries are finite, use Pivoting::automatic"};
}

}  // namespace

Status describe_faults(std::uint64_t first, std::span<std::uint32_t> lines,
                       const Distribution& distribution, const Communicator& comm) {
  comm.bitwise_or(lines);
  LineCounts counts;
  for (const std::uint32_t word : lines) {
    counts.bad += std::popcount(word & LineBits::of_all(LineBits::bad));
    counts.pivoted += std::popcount(word & LineBits::of_all(LineBits::pivoted));
  }
  const Index own = first == 0 ? no_opinion : static_cast<Index>(~first);
  const Index least = comm.minimum(own);
  if (least == no_opinion) return Status("", counts);

  const Shape& shape = distribution.shape;
  const auto [line, fault, place] = FaultKey::decoded(least, distribution.all_rows);
  const std::string where = comm.first_message(own == least ? comm.where() : "");
  const std::string row =
      place.depth == FaultPlace::unknown ? "" : join(", first in row ", place.row);
  const auto [cause, advice] = explain(fault, distribution);
  counts.first_bad = line;
  return Status(join("line ", line, ", ", shape.describe_line(line), ", ", cause, where, row, "; ",
                     counts.bad, " of ", shape.lines(),
                     counts.bad == 1 ? " lines is bad" : " lines are bad", ". ", advice),
                counts);
}

std::string describe_unchecked(std::span<std::uint32_t> lines, const Shape& shape) {
  const LineBits bits{lines.data()};
  for (Index line = 0; line < shape.lines(); ++line) {
    if (bits.has(line, LineBits::lost))
      return join("line ", line, ", ", shape.describe_line(line), ", could not be solved");
  }
  return "";
}

void warn_unchecked(const std::string& failure) {
  if (failure.empty()) return;
  std::fprintf(stderr, "PascalTDMA: a plan has ended without a check, although %s\n",
               failure.c_str());
}

}  // namespace PascalTDMA::detail
