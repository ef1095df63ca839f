#pragma once

#include "Batch.hpp"

namespace test {

/// LAPACK tests its general (GT) and its positive definite (PT) tridiagonal routines on 12 types of
/// matrix each.
inline constexpr int lapack_types = 12;

constexpr bool is_singular_type(int type) { return type >= 8 && type <= 10; }

/// Lines of one type, counted from 1, whose solutions are of order 1 where they exist.
Batch lapack_batch(int type, bool definite, Index lines, Index rows, Scalars scalars);

}  // namespace test
