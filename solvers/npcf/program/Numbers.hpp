#pragma once

#include <optional>
#include <string>
#include <string_view>

namespace gramsci {

/// All of the text as a number of C or of Fortran, such as +1.0D+02. It may be NaN or infinite.
std::optional<double> to_number(std::string_view text, bool has_decimal_comma = false);

/// Appends a number as Fortran's E14.7 writes it.
void append_number(std::string& text, double number);

/// With control characters as \x0a, so that it stays on its line.
std::string printable(std::string_view text);

}  // namespace gramsci
