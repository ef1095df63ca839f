#pragma once

// A text file of numbers in columns, as people save one.

#include "Flags.hpp"

#include <functional>
#include <string_view>

namespace gramsci {

inline constexpr std::size_t longest_line = 65536;

using Fields = std::vector<std::string_view>;

class TextTable {
 public:
  /// Throws if the file cannot be read, or is no text.
  explicit TextTable(const std::string& path);

  /// The lines of numbers. Comments, empty lines and headings are not rows.
  Index rows() const { return std::ssize(lines_); }

  /// The fields of the last heading, in lower case.
  const std::vector<std::string>& names() const { return names_; }

  /// Calls visit(row, its fields) on all threads. If that throws, the first such row's error leaves
  /// here with its file and line.
  void for_each_row(const std::function<void(Index, const Fields&)>& visit) const;

  /// Of the first row.
  std::size_t columns() const;

  /// Throws unless the field is a finite number.
  double number(const Fields& fields, std::size_t column) const;

 private:
  struct Line {
    std::size_t first, size;
    Index number;
  };

  void find_rows();
  bool take_heading(std::string_view text);
  void visit_row(Index row, Fields& fields,
                 const std::function<void(Index, const Fields&)>& visit) const;

  std::string path_, text_;
  std::vector<Line> lines_;
  std::vector<std::string> names_;
  bool has_decimal_comma_ = false;
};

}  // namespace gramsci
