#include "CatalogueFile.hpp"
#include "Numbers.hpp"
#include "TextTable.hpp"

#include <algorithm>
#include <ranges>

namespace gramsci {
namespace {

/// Empty fields at the end of a row need no name.
bool fits_row(std::size_t names, const Fields& row) {
  return filled(row) <= names && names <= row.size();
}

/// Tells the row of names from the titles and comments above the numbers. Empty if there is none.
std::vector<std::string> names_of(std::vector<Heading> headings, const Fields& row,
                                  const ColumnRequest& request) {
  const auto known = [&](const Heading& heading) {
    return std::ranges::count_if(
        heading.words, [&](const std::string& word) { return is_known_name(word, request); });
  };
  const auto refuse = [&](const Heading& heading) {
    fail("line ", heading.line, " has ", heading.words.size(),
         " names, but the numbers below it have ", filled(row),
         " columns; mend it, or give the numbers of the columns with ", request.flag);
  };
  // An indent, or a word such as "columns:", is no name.
  for (Heading& heading : headings) {
    std::vector<std::string>& words = heading.words;
    if (!words.empty() &&
        (words[0].ends_with(':') || (words[0].empty() && words.size() > row.size())))
      words.erase(words.begin());
  }
  // A row of units or a comment may follow the names.
  for (const Heading& heading : std::views::reverse(headings)) {
    if (known(heading) > 1 && fits_row(heading.words.size(), row)) return heading.words;
  }
  for (const Heading& heading : headings) {
    if (known(heading) > 2 && !is_by_number(request)) refuse(heading);
  }
  if (headings.empty()) return {};
  const Heading& last = headings.back();
  const auto is_number = [](const std::string& word) { return to_number(word).has_value(); };
  if (std::ranges::any_of(last.words, is_number)) return {};
  if (fits_row(last.words.size(), row) && (known(last) > 0 || !last.is_comment)) return last.words;
  if (known(last) > 1 && !is_by_number(request)) refuse(last);
  return {};
}

}  // namespace

void read_text(const std::string& path, const ColumnRequest& request, CatalogueFile& file) {
  const TextTable table(path);
  const Fields first = table.first_row();
  std::vector<std::string> names;
  in_file(printable(path), [&] {
    names = names_of(table.headings(), first, request);
    if (names.size() < 3) names.clear();
    file.columns = choose_columns(names, std::max(names.size(), filled(first)), request);
  });
  const bool is_plain = names.empty() && request.words.empty();
  const bool has_weights = !file.columns.factors.empty();
  file.resize(table.rows());
  table.for_each_row([&](Index row, const Fields& fields) {
    if (is_plain && filled(fields) >= 3 && has_weights != (filled(fields) > 3)) {
      fail(has_weights ? "it has no weight, but the first line of numbers has one"
                       : "it has a weight, but the first line of numbers has none");
    }
    file.set(row, [&](std::size_t column) { return table.number(fields, column); });
    // A value that is missing, or has a blank in it, would shift the others.
    if (!is_plain && !fits_row(names.empty() ? filled(first) : names.size(), fields)) {
      fail("it has ", filled(fields), " columns, but the first line of numbers has ",
           filled(first));
    }
  });
}

}  // namespace gramsci
