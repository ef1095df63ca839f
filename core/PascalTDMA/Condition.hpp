#pragma once

#include <cstdint>
#include <string>

namespace PascalTDMA {

/// The result of `condition`.
struct Condition {
  /// The worst line's condition number: at least 1, and infinite if the line cannot be solved.
  double estimate = 1;
  /// That line's number, counting with the first index fastest; -1 if there are no cells.
  std::int64_t line = -1;
  /// The line as a slice of the field, such as "x(3, :, 5)".
  std::string where;
};

}  // namespace PascalTDMA
