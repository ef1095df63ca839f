#pragma once

#include <stdexcept>

namespace PascalTDMA {

/// A wrong argument. The message gives the actual and the expected value.
class Error : public std::runtime_error {
 public:
  using std::runtime_error::runtime_error;
};

}  // namespace PascalTDMA
