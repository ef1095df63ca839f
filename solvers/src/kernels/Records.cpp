#include <PascalTDMA/detail/kernels/Records.hpp>

namespace PascalTDMA::detail {

Records Records::in(const SystemType& type, std::byte* records, Index pitch, bool only_rhs,
                    std::byte* ends, Index lines, Index length, const LineMap& map) {
  const auto every = [&](std::byte* first, Index bytes) {
    return Lines<std::byte>{first, map.times(bytes), lines * bytes};
  };
  const bool has_couplings = !only_rhs && records != nullptr;
  return {has_couplings ? every(records, pitch) : Lines<std::byte>(),
          every(has_couplings ? records + type.couplings() : records, pitch),
          every(ends, Index{2} * type.unknown()), lines, length};
}

Records Records::carve(Arena& arena, const SystemType& type, Index lines, Index length) {
  std::byte* const records = arena.take(lines * length * type.record());
  return in(type, records, type.record(), false, arena.take(lines * length * 2 * type.unknown()),
            lines, length);
}

}  // namespace PascalTDMA::detail
