#pragma once

// Which columns of a catalogue hold the coordinates and the weight.

#include "Common.hpp"

#include <string>
#include <string_view>

namespace gramsci {

/// What the flags say about the columns of one file.
struct ColumnRequest {
  /// Names, or numbers from 1: three coordinates and then the factors of the weight. May be empty.
  std::vector<std::string> words{};
  bool is_sky = false;  ///< right ascension, declination and redshift
  std::string flag = "-columns";
};

/// Counted from 0.
struct Columns {
  std::array<std::size_t, 3> position{0, 1, 2};
  std::vector<std::size_t> factors{};  ///< their product is the weight
  std::string description{};           ///< on one line
};

/// The words of a flag's value, such as "x,y,z,w1*w2".
std::vector<std::string> column_words(const std::string& flag, const std::string& text);

/// Whether it is one of the usual names, or one that is asked for.
bool is_known_name(std::string_view name, const ColumnRequest& request);

bool is_by_number(const ColumnRequest& request);

/// Of a table of `count` columns, whose names may be empty. Throws unless the choice is clear.
Columns choose_columns(const std::vector<std::string>& names, std::size_t count,
                       const ColumnRequest& request);

}  // namespace gramsci
