#include "Numbers.hpp"

#include <algorithm>
#include <array>
#include <charconv>
#include <cmath>
#include <cstdint>
#include <cstdio>
#include <cstdlib>

namespace gramsci {
namespace {

/// Up to 15 digits and their power of ten are exact in double, so the quotient is rounded once.
/// Most catalogues have such numbers, and strtod would add 0.4 s for a million rows.
std::optional<double> short_decimal(std::string_view text) {
  const bool is_negative = text.starts_with('-');
  if (is_negative) text.remove_prefix(1);
  if (text.empty() || text.size() > 15 || text == ".") return std::nullopt;
  std::int64_t digits = 0;
  std::int64_t scale = 0;
  for (const char letter : text) {
    if (letter >= '0' && letter <= '9') {
      digits = 10 * digits + (letter - '0');
      scale *= 10;
    } else if (letter == '.' && scale == 0) {
      scale = 1;
    } else {
      return std::nullopt;
    }
  }
  const double number = static_cast<double>(digits) / std::max(1.0, static_cast<double>(scale));
  return is_negative ? -number : number;
}

}  // namespace

std::optional<double> to_number(std::string_view text, bool has_decimal_comma) {
  if (const std::optional<double> number = short_decimal(text)) return number;
  std::string plain(text);
  for (char& letter : plain) {
    // strtod would also take leading blanks and hexadecimal numbers.
    if (letter <= ' ' || letter == 'x' || letter == 'X') return std::nullopt;
    if (letter == 'D' || letter == 'd') letter = 'e';
    if (letter == ',' && has_decimal_comma) letter = '.';
  }
  char* end = nullptr;
  const double number = std::strtod(plain.c_str(), &end);
  if (plain.empty() || *end != 0) return std::nullopt;
  return number;
}

void append_number(std::string& text, double number) {
  // From d.dddddde+xx to 0.dddddddE+xx, with the exponent one higher.
  std::array<char, 32> digits{};
  std::to_chars(digits.data(), &digits.back(), std::abs(number), std::chars_format::scientific, 6);
  text += number < 0 ? '-' : ' ';
  if (!std::isfinite(number)) {
    text += digits.data();
    return;
  }
  const long exponent = number == 0 ? 0 : std::strtol(&digits[9], nullptr, 10) + 1;
  text.append("0.").append(digits.data(), 1).append(&digits[2], 6);
  text.append(exponent < 0 ? "E-" : "E+").append(std::abs(exponent) < 10 ? "0" : "");
  text += std::to_string(std::abs(exponent));
}

std::string printable(std::string_view text) {
  constexpr std::string_view hex = "0123456789abcdef";
  std::string safe;
  for (const char letter : text) {
    const auto code = static_cast<unsigned char>(letter);
    if (code < ' ' || code == 127) {
      safe += {'\\', 'x', hex[code / 16], hex[code % 16]};
    } else {
      safe += letter;
    }
  }
  return safe;
}

}  // namespace gramsci
