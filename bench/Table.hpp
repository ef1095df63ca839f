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
};

using Record = std::vector<Cell>;

/// Empty unless the value is finite.
std::string fixed(double value, int decimals);

/// As a table, CSV or JSON. `run` holds what all records share.
void print_records(std::ostream& out, const Record& run, const std::vector<Record>& records,
                   Format format);

}  // namespace bench
