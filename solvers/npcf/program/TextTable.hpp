#pragma once

// A text file of numbers in columns, as people save one.

#include "Flags.hpp"

#include <functional>
#include <string_view>

namespace gramsci {

inline constexpr std::size_t longest_line = 65536;

using Fields = std::vector<std::string_view>;

/// How many there are, less the empty ones at the end.
std::size_t filled(const Fields& fields);

/// A title, a comment or a row of names above the numbers.
struct Heading {
  std::vector<std::string> words;  ///< without what is in brackets
  bool is_comment;
  Index line;
};

class TextTable {
 public:
  /// Throws if the file cannot be read, or is no text.
  explicit TextTable(const std::string& path);

  /// The lines of numbers. Comments, empty lines and headings are not rows.
  Index rows() const { return std::ssize(lines_); }

  const std::vector<Heading>& headings() const { return headings_; }

  /// Calls visit(row, its fields) on all threads. If that throws, the first such row's error leaves
  /// here with its file and line.
  void for_each_row(const std::function<void(Index, const Fields&)>& visit) const;

  /// Throws if there is none.
  Fields first_row() const;

  /// Throws unless the field is a finite number.
  double number(const Fields& fields, std::size_t column) const;

 private:
  struct Line {
    std::size_t first, size;
    Index number;
  };

  void find_rows();
  std::string_view text_of(Index row) const;

  std::string path_, text_;
  std::vector<Line> lines_;
  std::vector<Heading> headings_;
  bool has_decimal_comma_ = false;
};

}  // namespace gramsci
