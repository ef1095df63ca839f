#include "ErrorCodes.hpp"

#include <pascal_tdma.h>
#include <PascalTDMA/Error.hpp>

#include <array>
#include <cstdio>
#include <functional>
#include <stdexcept>

namespace PascalTDMA::detail {
namespace {

// Of a fixed size, so that a failure to allocate can be reported too.
thread_local std::array<char, 2048> latest_message{};

int with_message(int code, std::string_view call, std::string_view text) noexcept {
  if (text.starts_with(call) && text.substr(call.size()).starts_with(": ")) {
    text.remove_prefix(call.size() + 2);
  }
  std::snprintf(latest_message.data(), latest_message.size(), "%.*s: %.*s",
                static_cast<int>(call.size()), call.data(), static_cast<int>(text.size()),
                text.data());
  return code;
}

}  // namespace

int as_code(std::string_view call, const std::function<Status()>& work) noexcept {
  latest_message.front() = '\0';
  try {
    const Status status = work();
    if (status.ok()) return PASCAL_TDMA_SUCCESS;
    return with_message(PASCAL_TDMA_BAD_SOLVE, call, status.message());
  } catch (const Error& error) {
    return with_message(PASCAL_TDMA_REFUSED, call, error.what());
  } catch (const std::exception& error) {
    return with_message(PASCAL_TDMA_FAILED, call, error.what());
  } catch (...) {
    return with_message(PASCAL_TDMA_FAILED, call, "an unknown exception");
  }
}

}  // namespace PascalTDMA::detail

const char* pascal_tdma_message() { return PascalTDMA::detail::latest_message.data(); }
