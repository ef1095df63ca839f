#include "Columns.hpp"

#include "Numbers.hpp"

#include <algorithm>
#include <cctype>
#include <optional>
#include <sstream>

namespace gramsci {
namespace {

using PascalTDMA::detail::fail;
using PascalTDMA::detail::join;
using Names = std::vector<std::string>;

/// The usual names of the three coordinates and of the weight.
std::array<Names, 4> usual_names(bool is_sky) {
  const Names weight{"w", "weight", "weights", "wt"};
  if (is_sky) return {Names{"ra"}, Names{"dec"}, Names{"z", "redshift"}, weight};
  return {Names{"x"}, Names{"y"}, Names{"z"}, weight};
}

std::string lower_case(std::string_view text) {
  std::string lower(text);
  for (char& letter : lower)
    letter = static_cast<char>(std::tolower(static_cast<unsigned char>(letter)));
  return lower;
}

bool is_among(std::string_view name, const Names& names) {
  return std::ranges::count(names, lower_case(name), lower_case) > 0;
}

bool is_column_number(const std::string& word) {
  return word.size() < 10 && word.find_first_not_of("0123456789") == std::string::npos;
}

std::string listed(const Names& names) {
  std::string text;
  for (const std::string& name : names) text += (text.empty() ? "" : ", ") + printable(name);
  return text;
}

std::optional<std::size_t> find_name(const Names& names, const Names& wanted,
                                     const ColumnRequest& request) {
  std::optional<std::size_t> found;
  for (std::size_t column = 0; column < names.size(); ++column) {
    if (!is_among(names[column], wanted)) continue;
    if (found) {
      fail("it could mean column ", *found + 1, " (", printable(names[*found]), ") or column ",
           column + 1, " (", printable(names[column]), "); give their numbers with ", request.flag);
    }
    found = column;
  }
  return found;
}

Columns requested_columns(const Names& names, std::size_t count, const ColumnRequest& request) {
  std::vector<std::size_t> all;
  for (const std::string& word : request.words) {
    const std::optional<std::size_t> column =
        is_column_number(word) ? std::stoul(word) - 1 : find_name(names, {word}, request);
    if (!column || *column >= count) {
      fail(request.flag, " asks for the column ", printable(word), ", but it has ",
           names.empty() ? join(count, " columns without names") : "only " + listed(names));
    }
    if (std::ranges::count(all, *column) > 0)
      fail(request.flag, " takes column ", *column + 1, " twice");
    all.push_back(*column);
  }
  return {{all[0], all[1], all[2]}, {all.begin() + 3, all.end()}};
}

bool has_sky_names(const Names& names) { return is_among("ra", names) && is_among("dec", names); }

[[noreturn]] void refuse_sky_names() {
  fail("it has right ascension and declination; give -omegam to turn redshifts into distances");
}

Columns named_columns(const Names& names, const ColumnRequest& request) {
  const std::array<Names, 4> usual = usual_names(request.is_sky);
  Columns columns;
  for (int axis = 0; axis < 3; ++axis) {
    const std::optional<std::size_t> column = find_name(names, usual[axis], request);
    if (!column && !request.is_sky && has_sky_names(names)) refuse_sky_names();
    if (!column) {
      fail("none of its columns (", listed(names), ") is called ", usual[axis][0],
           "; give the names or the numbers of the coordinates and the weight with ", request.flag);
    }
    columns.position[axis] = *column;
  }
  if (const std::optional<std::size_t> weight = find_name(names, usual[3], request)) {
    columns.factors = {*weight};
    return columns;
  }
  // To pass over a survey's weights would give wrong numbers without a word.
  for (const std::string& name : names) {
    const std::string lower = lower_case(name);
    if (!lower.starts_with('w') && lower.find("weight") == std::string::npos &&
        lower.find("fkp") == std::string::npos)
      continue;
    const auto [x, y, z] = columns.position;
    const std::string flag = join(request.flag, ' ', names[x], ',', names[y], ',', names[z]);
    fail("its column ", printable(name), " could be a weight; give ", flag, ',', printable(name),
         " to use it, or ", flag, " for no weights");
  }
  return columns;
}

std::string description_of(const Columns& columns, const Names& names, bool is_sky) {
  const auto name = [&](std::size_t column) {
    return join(column + 1, column < names.size() ? " (" + printable(names[column]) + ')' : "");
  };
  const std::array<Names, 4> usual = usual_names(is_sky);
  std::string text;
  for (int axis = 0; axis < 3; ++axis)
    text += join(usual[axis].back(), " = ", name(columns.position[axis]), ", ");
  std::string product;
  for (const std::size_t column : columns.factors)
    product += (product.empty() ? "weight = " : " * ") + name(column);
  return text + (product.empty() ? "no weight" : product);
}

}  // namespace

std::vector<std::string> column_words(const std::string& flag, const std::string& text) {
  Names words;
  std::string plain = text + ',';
  std::ranges::replace(plain, '*', ',');
  std::istringstream list(plain);
  for (std::string word; std::getline(list >> std::ws, word, ',');)
    words.push_back(word.substr(0, word.find_last_not_of(' ') + 1));
  const auto is_nothing = [](const std::string& word) {
    return word.find_first_not_of('0') == std::string::npos;
  };
  const std::string before_product = text.substr(0, text.find('*'));
  const auto commas = std::ranges::count(before_product, ',');
  if (commas != std::ranges::count(text, ',') || commas != (words.size() == 3 ? 2 : 3) ||
      words.size() < 3 || std::ranges::any_of(words, is_nothing) ||
      (commas == 2 && before_product != text)) {
    fail(flag, " is '", printable(text), "' but must be three coordinates and perhaps a weight, ",
         "by name or by number from 1, such as x,y,z or 2,3,4,w1*w2");
  }
  return words;
}

bool is_known_name(std::string_view name, const ColumnRequest& request) {
  const auto has_it = [&](const Names& names) { return is_among(name, names); };
  return std::ranges::any_of(usual_names(true), has_it) ||
         std::ranges::any_of(usual_names(false), has_it) ||
         (has_it(request.words) && !is_column_number(std::string(name)));
}

bool is_by_number(const ColumnRequest& request) {
  return !request.words.empty() && std::ranges::all_of(request.words, is_column_number);
}

Columns choose_columns(const Names& names, std::size_t count, const ColumnRequest& request) {
  Columns columns;
  if (!request.words.empty()) {
    columns = requested_columns(names, count, request);
  } else if (!names.empty()) {
    columns = named_columns(names, request);
  } else if (count > 3) {
    columns.factors = {3};
  }
  if (!names.empty()) {
    const Names first_two{names[columns.position[0]], names[columns.position[1]]};
    if (!request.is_sky && has_sky_names(first_two)) refuse_sky_names();
    if (request.is_sky && is_among("x", first_two) && is_among("y", first_two))
      fail("-omegam needs right ascension and declination, but the columns are x and y");
  }
  columns.description = description_of(columns, names, request.is_sky);
  return columns;
}

}  // namespace gramsci
