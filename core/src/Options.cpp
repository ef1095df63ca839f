#include <PascalTDMA/Options.hpp>

#include <cstddef>
#include <initializer_list>
#include <iterator>

namespace PascalTDMA {
namespace {

template <class Enum>
std::string_view pick(Enum value, std::initializer_list<std::string_view> names) {
  const auto index = static_cast<std::size_t>(value);
  return index < names.size() ? std::data(names)[index] : "invalid";
}

}  // namespace

std::string_view name(Pivoting pivoting) {
  return pick(pivoting, {"automatic", "none", "partial"});
}
std::string_view name(Precision precision) { return pick(precision, {"native", "extended"}); }
std::string_view name(Exchange exchange) {
  return pick(exchange, {"alltoallv", "automatic", "tree", "neighbour"});
}
std::string_view name(Transport transport) {
  return pick(transport, {"automatic", "host", "device", "nccl"});
}
std::string_view name(Structure structure) {
  return pick(structure, {"tridiagonal", "pentadiagonal", "block", "banded"});
}

}  // namespace PascalTDMA
