#pragma once

#include "Flags.hpp"

#include <complex>
#include <functional>
#include <vector>

namespace bench {

/// a x(row - 1) + b x(row) + c x(row + 1) = d, round the ends of the line too.
struct Equation {
  std::complex<double> a, b, c, d;
};

using Equations = std::function<Equation(Index line, Index row)>;

/// Sparse Gaussian elimination with partial pivoting, which shares no code with the library.
std::vector<std::complex<double>> reference_solution(const Equations& equations, Index line,
                                                     Index rows);

}  // namespace bench
