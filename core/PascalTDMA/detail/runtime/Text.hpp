#pragma once

#include <PascalTDMA/Error.hpp>

#include <sstream>
#include <string>

namespace PascalTDMA::detail {

template <class... Parts>
std::string join(const Parts&... parts) {
  std::ostringstream text;
  (text << ... << parts);
  return text.str();
}

template <class... Parts>
[[noreturn]] void fail(const Parts&... parts) {
  throw Error(join(parts...));
}

}  // namespace PascalTDMA::detail
