#pragma once

#include <PascalTDMA/Status.hpp>

#include <functional>
#include <string_view>

namespace PascalTDMA::detail {

/// Runs a call of the C interface. Turns what it throws or reports into a code, and into this
/// thread's message, which starts with the name of the `call`.
int as_code(std::string_view call, const std::function<Status()>& work) noexcept;

}  // namespace PascalTDMA::detail
