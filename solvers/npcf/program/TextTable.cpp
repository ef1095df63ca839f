#include "TextTable.hpp"

#include "Numbers.hpp"

#include <PascalTDMA/detail/runtime/Spaces.hpp>

#include <algorithm>
#include <cerrno>
#include <cmath>
#include <cstring>
#include <filesystem>
#include <fstream>
#include <functional>

namespace gramsci {
namespace {

constexpr std::string_view byte_order_mark = "\xEF\xBB\xBF";

bool is_blank(char letter) { return letter == ' ' || letter == '\t'; }
bool is_digit(char letter) { return letter >= '0' && letter <= '9'; }
bool has(std::string_view text, char letter) { return text.find(letter) != std::string_view::npos; }

std::string_view trimmed(std::string_view text) {
  while (!text.empty() && (is_blank(text.front()) || text.front() == '"')) text.remove_prefix(1);
  while (!text.empty() && (is_blank(text.back()) || text.back() == '"')) text.remove_suffix(1);
  return text;
}

/// A spreadsheet's error starts like a comment, but stands for a number that is missing.
std::string_view without_comment(std::string_view text) {
  constexpr std::array errors{"#N/A", "#DIV/0!", "#VALUE!", "#REF!", "#NAME?", "#NUM!", "#NULL!"};
  const std::size_t mark = std::min(text.find('#'), text.size());
  const auto starts = [&](const char* error) { return text.substr(mark).starts_with(error); };
  return std::ranges::any_of(errors, starts) ? text : text.substr(0, mark);
}

void split_at(char separator, std::string_view text, Fields& fields) {
  fields.clear();
  bool is_quoted = false;
  std::size_t first = 0;
  for (std::size_t k = 0; k <= text.size(); ++k) {
    if (k < text.size() && text[k] == '"') is_quoted = !is_quoted;
    if (k < text.size() && (text[k] != separator || is_quoted)) continue;
    fields.push_back(trimmed(text.substr(first, k - first)));
    first = k + 1;
  }
}

void split_at_blanks(std::string_view text, Fields& fields) {
  fields.clear();
  for (std::size_t k = 0; k < text.size(); ++k) {
    const std::size_t first = k;
    while (k < text.size() && !is_blank(text[k]) && text[k] != ',') ++k;
    if (k > first) fields.push_back(trimmed(text.substr(first, k - first)));
  }
}

/// Whether a blank separates two numbers within a field between commas.
bool mixes_separators(const Fields& fields) {
  return std::ranges::any_of(fields, [](std::string_view field) {
    const std::size_t blank = field.find_first_of(" \t");
    return blank != std::string_view::npos && to_number(field.substr(0, blank)) &&
           to_number(field.substr(field.find_last_of(" \t") + 1));
  });
}

/// Semicolons, commas or blanks separate the fields. A row may end in empty ones.
void split(std::string_view text, Fields& fields) {
  if (has(text, ';') || has(text, ',')) {
    split_at(has(text, ';') ? ';' : ',', text, fields);
  } else if (has(text, '\t') && !has(text, ' ') && text.front() != '\t') {
    split_at('\t', text, fields);
  } else {
    split_at_blanks(text, fields);
    return;
  }
  while (!fields.empty() && fields.back().empty()) fields.pop_back();
  if (has(text, ';') || !mixes_separators(fields)) return;
  for (std::size_t k = 1; k + 1 < text.size(); ++k) {
    if (text[k] == ',' && is_digit(text[k - 1]) && is_digit(text[k + 1])) {
      fail(
          "both blanks and commas separate its numbers, so a comma could be part of one; use one "
          "separator, and decimal points");
    }
  }
  split_at_blanks(text, fields);
}

}  // namespace

TextTable::TextTable(const std::string& path) : path_(printable(path)) {
  std::ifstream file(path, std::ios::binary);
  std::error_code unknown;
  if (const auto bytes = std::filesystem::file_size(path, unknown); !unknown)
    text_.reserve(std::min<std::uintmax_t>(bytes, 1U << 30U));
  std::string block(longest_line, ' ');
  std::size_t unended = 0;
  while (file && unended <= longest_line) {
    file.read(block.data(), static_cast<std::streamsize>(block.size()));
    const std::string_view part(block.data(), file.gcount());
    if (has(part, '\0')) fail(path_, " is not plain text; save it as UTF-8 or ASCII, uncompressed");
    const std::size_t end = part.find_last_of("\r\n");
    unended = end == std::string_view::npos ? unended + part.size() : part.size() - end - 1;
    text_ += part;
  }
  if (!file && !file.eof()) fail("cannot read ", path_, ": ", std::strerror(errno));
  find_rows();
}

void TextTable::find_rows() {
  const std::string_view all = text_;
  const char ending = has(all, '\n') ? '\n' : '\r';
  lines_.reserve(std::ranges::count(all, ending) + 1);
  std::size_t first = all.starts_with(byte_order_mark) ? byte_order_mark.size() : 0;
  for (Index number = 1; first < all.size(); ++number) {
    const std::size_t end = std::min(all.find(ending, first), all.size());
    if (end - first > longest_line)
      fail(path_, ", line ", number, ": it has over ", longest_line, " characters");
    std::string_view text = without_comment(all.substr(first, end - first));
    while (text.ends_with('\r')) text.remove_suffix(1);
    const bool is_empty = text.find_first_not_of(" \t,;\"") == std::string_view::npos;
    if (!is_empty && !(lines_.empty() && take_heading(text))) {
      lines_.push_back({first, text.size(), number});
      has_decimal_comma_ = has_decimal_comma_ || (has(text, ';') && has(text, ','));
    }
    first = end + 1;
  }
}

/// A title or the columns' names: a line with a word, that does not start as a row would.
bool TextTable::take_heading(std::string_view text) {
  std::string plain(text);
  std::ranges::replace(plain, ';', ' ');
  Fields words;
  split_at_blanks(plain, words);
  const auto is_number = [](std::string_view word) { return to_number(word).has_value(); };
  const auto is_word = [&](std::string_view word) {
    return !is_number(word) && !word.empty() && !is_digit(word[0]) && !has("+-.", word[0]);
  };
  if (std::ranges::none_of(words, is_word) ||
      std::count_if(words.begin(), words.begin() + std::min<Index>(std::ssize(words), 3),
                    is_number) > 1)
    return false;
  if (has(text, ';') || has(text, ',')) {
    split_at(has(text, ';') ? ';' : ',', text, words);
  } else if (has(text, '\t')) {
    split_at('\t', text, words);
  }
  names_.clear();
  for (const std::string_view word : words) {
    std::string& name = names_.emplace_back(word);
    for (char& letter : name)
      letter = static_cast<char>(std::tolower(static_cast<unsigned char>(letter)));
  }
  return true;
}

void TextTable::visit_row(Index row, Fields& fields,
                          const std::function<void(Index, const Fields&)>& visit) const {
  const Line& line = lines_[row];
  try {
    split(std::string_view(text_).substr(line.first, line.size), fields);
    visit(row, fields);
  } catch (const PascalTDMA::Error& error) {
    fail(path_, ", line ", line.number, ": ", error.what());
  }
}

std::size_t TextTable::columns() const {
  Fields fields;
  if (rows() == 0) fail(path_, " has no line of numbers");
  visit_row(0, fields, [](Index, const Fields&) {});
  return fields.size();
}

void TextTable::for_each_row(const std::function<void(Index, const Fields&)>& visit) const {
  const Kokkos::DefaultHostExecutionSpace host;
  std::vector<std::string> errors(host.concurrency());
  PascalTDMA::detail::for_each_index(
      "PascalTDMA::npcf::read rows", host, std::ssize(errors), [&](Index part) {
        const auto own = PascalTDMA::detail::share_of(rows(), std::ssize(errors), part);
        Fields fields;
        try {
          for (Index row = own.first; row < own.first + own.count; ++row)
            visit_row(row, fields, visit);
        } catch (const std::exception& error) {
          errors[part] = error.what();
        }
      });
  for (const std::string& error : errors) {
    if (!error.empty()) fail(error);
  }
}

double TextTable::number(const Fields& fields, std::size_t column) const {
  if (column >= fields.size())
    fail("it has ", fields.size(), " columns but needs ", column + 1, " or more");
  const std::string_view text = fields[column];
  if (text.empty()) fail("column ", column + 1, " is empty");
  if (has_decimal_comma_ && has(text, '.'))
    fail("'", printable(text),
         "' has a point, but other numbers have a comma; use decimal points only");
  const double value = to_number(text, has_decimal_comma_).value_or(NAN);
  if (!std::isfinite(value))
    fail("column ", column + 1, " is '", printable(text.substr(0, 40)),
         "' but must be a finite number");
  return value;
}

}  // namespace gramsci
