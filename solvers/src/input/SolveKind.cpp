#include <PascalTDMA/detail/input/SolveKind.hpp>

namespace PascalTDMA::detail {
namespace {

KindWords with_code(Index code, const Adaptors& adaptors) {
  KindWords own{{code, -code}};
  adaptors.encode(std::span(own.words).subspan<2, Adaptors::words>());
  return own;
}

}  // namespace

KindWords KindWords::of(const SolveKind& kind) {
  KindWords own = with_code(2 * (kind.factors + 1) + (kind.complex ? 1 : 0), kind.adaptors);
  own.words[compared] = kind.tracers.value_or(no_opinion);
  own.words[compared + 1] = kind.tracers ? -*kind.tracers : no_opinion;
  return own;
}

KindWords KindWords::of_refusal() { return with_code(0, {}); }

std::string KindWords::difference() const {
  const Index least = words[0];
  const Index most = -words[1];
  if (least == most) return Adaptors::difference(std::span(words).subspan<2, Adaptors::words>());
  if (least / 2 == most / 2) return "the matrix is complex on some ranks but real on others";
  if (!has_factors()) return "the matrix is factored on some ranks but not on others";
  return "the ranks' factors come from different calls of factor or refactor";
}

}  // namespace PascalTDMA::detail
