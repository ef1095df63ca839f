#include <PascalTDMA/detail/diagnostics/FaultLog.hpp>

#include <bit>

namespace PascalTDMA::detail {
namespace {

std::uint32_t faults_of(std::span<const std::uint32_t> flags, Index line) {
  constexpr std::uint32_t mask = (1U << bits_per_line) - 1;
  return flags[line / lines_per_word] >> (line % lines_per_word * bits_per_line) & mask;
}

struct Explanation {
  std::string cause, advice;
};

Explanation explain(Fault fault, Pivoting pivoting) {
  const bool broke_down = fault == Fault::breakdown || fault == Fault::inherited_breakdown;
  if (pivoting == Pivoting::partial) {
    if (!broke_down) return {"is singular", "If its solution is free by a constant, use pinned"};
    return {"broke down: an entry or the result was not finite",
            "Look for NaN, infinity or overflow in its matrix and right-hand side"};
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

std::string describe_faults(std::span<const std::uint32_t> own_flags,
                            const Distribution& distribution, const Communicator& comm) {
  const Shape& shape = distribution.shape;
  std::vector<std::uint32_t> flags(own_flags.begin(), own_flags.end());
  comm.bitwise_or(flags);
  Index first = 0;
  Index count = 0;
  for (Index line = shape.lines() - 1; line >= 0; --line) {
    if (faults_of(flags, line) == 0) continue;
    first = line;
    ++count;
  }
  if (count == 0) return "";

  const int fault = std::countr_zero(faults_of(flags, first));
  const bool seen_here = (faults_of(own_flags, first) >> fault & 1U) != 0;
  const std::string where = comm.first_message(seen_here ? comm.where() : "");
  const auto [cause, advice] = explain(static_cast<Fault>(fault), distribution.options.pivoting);
  return join("line ", first, ", ", shape.describe_line(first), ", ", cause, where, "; ", count,
              " of ", shape.lines(), count == 1 ? " lines is bad" : " lines are bad", ". ", advice);
}

}  // namespace PascalTDMA::detail
