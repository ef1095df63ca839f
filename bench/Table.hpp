#pragma once

#include "Case.hpp"

#include <ostream>
#include <string>
#include <vector>

namespace bench {

/// An empty value is one that does not apply.
struct Cell {
  std::string column;
  std::string value;
  bool is_text = false;
  /// In CSV, after the run's columns. New columns go there, so that scripts find the others in
  /// place.
  bool follows_run = false;
};

using Record = std::vector<Cell>;

/// Empty unless the value is finite.
std::string fixed(double value, int decimals);

/// As a table, CSV or JSON. `run` holds what all records share.
void print_records(std::ostream& out, const Record& run, const std::vector<Record>& records,
                   Format format);

}  // namespace bench
