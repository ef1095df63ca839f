#pragma once

// The arguments of the C interface, as an ArgumentReader takes them. Any pointer may be null.

#include <pascal_tdma.h>

#include <PascalTDMA/detail/input/ArgumentReader.hpp>

namespace PascalTDMA::detail {

/// The structure of a description that was made of a null pointer.
inline constexpr int null_matrix = -1;

void read_description(ArgumentReader& reader, const pascal_tdma_description* matrix);

/// Comes first in a solve. Without an rhs, x is the right-hand side too.
void read_fields(ArgumentReader& reader, const pascal_tdma_array* rhs, const pascal_tdma_array* x,
                 const pascal_tdma_into* into);

/// The same for `residual`.
void read_solution(ArgumentReader& reader, const pascal_tdma_array* rhs,
                   const pascal_tdma_array* x);

}  // namespace PascalTDMA::detail
