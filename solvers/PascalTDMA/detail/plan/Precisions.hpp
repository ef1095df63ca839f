#pragma once

// The precisions for which this build has kernels: CMake's PascalTDMA_PRECISIONS.

#include <pascal_tdma_config.h>
#include <PascalTDMA/Error.hpp>
#include <PascalTDMA/detail/numbers/Scalars.hpp>

#include <string>
#include <string_view>

namespace PascalTDMA::detail {

/// Of arithmetic on Value, for a field of Cell.
template <class Cell, class Value>
inline constexpr std::string_view precision_name = []() -> std::string_view {
  if (sizeof(Value) > sizeof(Cell)) return "extended";
  return sizeof(RealOf<Cell>) == sizeof(float) ? "float" : "double";
}();

template <class Cell, class Value>
inline constexpr bool is_built =
    std::string_view(PASCALTDMA_DETAIL_PRECISIONS).find(precision_name<Cell, Value>) !=
    std::string_view::npos;

/// Calls work<Value>(), which is not even compiled if the build lacks its kernels.
template <class Cell, class Value, class Work>
void in_precision(const Work& work) {
  if constexpr (is_built<Cell, Value>) {
    work.template operator()<Value>();
  } else {
    throw Error("this build has no kernels in " + std::string(precision_name<Cell, Value>) +
                " precision: add that word to CMake's PascalTDMA_PRECISIONS");
  }
}

}  // namespace PascalTDMA::detail
