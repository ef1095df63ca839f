#include "Numbers.hpp"

#include <algorithm>
#include <array>
#include <charconv>
#include <cmath>
#include <cstdio>
#include <cstdlib>

namespace gramsci {

std::optional<double> to_number(std::string_view text, bool has_decimal_comma) {
  if (text.starts_with('+') && !text.starts_with("+-")) text.remove_prefix(1);
  double number = 0;
  const auto [end, error] = std::from_chars(text.data(), text.data() + text.size(), number);
  const auto read = static_cast<std::size_t>(end - text.data());
  if (error == std::errc::invalid_argument) return std::nullopt;
  if (read == text.size())
    return error == std::errc() ? number : std::strtod(std::string(text).c_str(), nullptr);
  std::string plain(text);
  if (*end == 'D' || *end == 'd') {
    plain[read] = 'e';
  } else if (*end == ',' && has_decimal_comma) {
    plain[read] = '.';
  } else {
    return std::nullopt;
  }
  return to_number(plain);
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
