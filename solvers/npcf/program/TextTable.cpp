#include "TextTable.hpp"

#include "Numbers.hpp"

#include <PascalTDMA/detail/runtime/Spaces.hpp>

#include <algorithm>
#include <cerrno>
#include <cmath>
#include <cstring>
#include <exception>
#include <filesystem>
#include <fstream>
#include <functional>

namespace gramsci {
namespace {

constexpr std::string_view byte_order_mark = "\xEF\xBB\xBF";

bool is_blank(char letter) { return letter == ' ' || letter == '\t'; }
bool has(std::string_view text, char letter) { return text.find(letter) != std::string_view::npos; }

bool is_number(std::string_view word) { return to_number(word).has_value(); }

std::string_view trimmed(std::string_view text) {
  while (!text.empty() && (is_blank(text.front()) || text.front() == '"')) text.remove_prefix(1);
  while (!text.empty() && (is_blank(text.back()) || text.back() == '"')) text.remove_suffix(1);
  return text;
}

/// A spreadsheet's error starts like a comment, but stands for a number that is missing.
std::string_view without_comment(std::string_view text) {
  constexpr std::array errors{"#N/A", "#DIV/0!", "#VALUE!", "#REF!", "#NAME?", "#NUM!", "#NULL!"};
  const std::size_t mark = text.find('#');
  if (mark == std::string_view::npos) return text;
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
    while (k < text.size() && !is_blank(text[k])) ++k;
    if (k > first) fields.push_back(trimmed(text.substr(first, k - first)));
  }
}

/// A line has one separator: semicolons, commas, tabs or blanks.
void split(std::string_view text, Fields& fields) {
  if (has(text, ';') || has(text, ',')) {
    split_at(has(text, ';') ? ';' : ',', text, fields);
    return;
  }
  split_at_blanks(text, fields);
  if (!has(text, '\t')) return;
  // Numbers may be aligned with both, but words may hold blanks.
  const bool is_aligned = has(text, ' ') || text.front() == '\t';
  if (!is_aligned || !std::ranges::all_of(fields, is_number)) split_at('\t', text, fields);
}

bool is_empty_row(std::string_view text) {
  return text.find_first_not_of(" \t,;\"") == std::string_view::npos;
}

/// A line with a word is a title or names, unless it has the numbers of a point.
bool is_heading(std::string_view text) {
  std::string plain(text);
  std::ranges::replace_if(plain, [](char letter) { return has(",;", letter); }, ' ');
  Fields words;
  split_at_blanks(plain, words);

  const auto is_word = [&](std::string_view word) {
    return !is_number(word) && !word.empty() && !has("+-.0123456789", word[0]);
  };
  const auto third = words.begin() + std::min<Index>(std::ssize(words), 3);
  return std::ranges::any_of(words, is_word) && std::ranges::count_if(words, is_number) < 3 &&
         std::count_if(words.begin(), third, is_number) < 2;
}

bool starts_with_number(std::string_view text) {
  text = trimmed(text);
  return is_number(text.substr(0, text.find_first_of(" \t,;\"")));
}

std::vector<std::string> words_of(std::string_view text) {
  std::string plain;
  int depth = 0;
  for (const char letter : text) {
    if (has("[(", letter)) ++depth;
    if (depth == 0) plain += letter;
    if (has("])", letter) && depth > 0) --depth;
  }
  Fields words;
  split(plain, words);
  words.resize(filled(words));
  return {words.begin(), words.end()};
}

}  // namespace

std::size_t filled(const Fields& fields) {
  std::size_t count = fields.size();
  while (count > 0 && fields[count - 1].empty()) --count;
  return count;
}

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
  // A title that starts with a number may be a damaged point, unless names follow it.
  bool has_points = false;
  for (Index number = 1; first < all.size(); ++number) {
    const std::size_t end = std::min(all.find(ending, first), all.size());
    if (end - first > longest_line)
      fail(path_, ", line ", number, ": it has over ", longest_line, " characters");
    std::string_view line = all.substr(first, end - first);
    while (line.ends_with('\r')) line.remove_suffix(1);
    const std::string_view text = without_comment(line);
    if (is_empty_row(text)) {
      const std::string_view comment =
          line.substr(std::min(line.find_first_not_of("# \t", text.size()), line.size()));
      if (lines_.empty() && !is_empty_row(comment))
        headings_.push_back({words_of(comment), true, number});
    } else if (!has_points && is_heading(text) && !starts_with_number(text)) {
      lines_.clear();
      has_decimal_comma_ = false;
      headings_.push_back({words_of(text), false, number});
    } else {
      has_points = has_points || !is_heading(text);
      lines_.push_back({first, text.size(), number});
      has_decimal_comma_ = has_decimal_comma_ || (has(text, ';') && has(text, ','));
    }
    first = end + 1;
  }
}

std::string_view TextTable::text_of(Index row) const {
  return std::string_view(text_).substr(lines_[row].first, lines_[row].size);
}

Fields TextTable::first_row() const {
  if (rows() == 0) fail(path_, " has no line of numbers");
  Fields fields;
  if (is_heading(text_of(0)))
    fail(path_, ", line ", lines_[0].number,
         ": it has too few numbers; if it is a title, start it with #");
  split(text_of(0), fields);
  return fields;
}

void TextTable::for_each_row(const std::function<void(Index, const Fields&)>& visit) const {
  const Kokkos::DefaultHostExecutionSpace host;
  std::vector<std::pair<Index, std::exception_ptr>> errors(host.concurrency());
  PascalTDMA::detail::for_each_index(
      "PascalTDMA::npcf::read rows", host, std::ssize(errors), [&](Index part) {
        const auto own = PascalTDMA::detail::share_of(rows(), std::ssize(errors), part);
        Fields fields;
        Index row = own.first;
        try {
          for (; row < own.first + own.count; ++row) {
            split(text_of(row), fields);
            visit(row, fields);
          }
        } catch (...) {
          errors[part] = {row, std::current_exception()};
        }
      });
  for (const auto& [row, error] : errors) {
    try {
      if (error) std::rethrow_exception(error);
    } catch (const PascalTDMA::Error& cause) {
      fail(path_, ", line ", lines_[row].number, ": ", cause.what());
    }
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
  if (std::isfinite(value)) return value;
  const bool is_mixed = std::ranges::any_of(text, is_blank);
  fail("column ", column + 1, " is '", printable(text.substr(0, 40)),
       "' but must be a finite number", is_mixed ? "; use one separator, and decimal points" : "");
}

}  // namespace gramsci
