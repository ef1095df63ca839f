// What a solve on a CPU does to the floating-point flags, and how its bits depend on the threads.

#include "support/Fields.hpp"

#include <algorithm>
#include <array>
#include <cfenv>
#include <cstring>
#include <limits>
#include <vector>

namespace test::floating_point_tests {
namespace {

using Host = Kokkos::DefaultHostExecutionSpace;

template <class T>
using Cube = Kokkos::View<T***, Kokkos::LayoutStride, Kokkos::HostSpace>;

/// Those of invalid, overflow and division by zero that any thread has raised since the last call.
int take_flags() {
  int raised = 0;
  const auto take = [](int /*thread*/, int& flags) {
    flags |= std::fetestexcept(FE_INVALID | FE_OVERFLOW | FE_DIVBYZERO);
    std::feclearexcept(FE_ALL_EXCEPT);
  };
  Kokkos::parallel_reduce("flags", Kokkos::RangePolicy<Host>(0, 64 * Host().concurrency()), take,
                          Kokkos::BOr<int>(raised));
  return raised;
}

/// A signalling NaN as a double, and twice as a float.
constexpr std::uint64_t poison = 0x7ff400007fa00000U;
constexpr std::uint32_t float_poison = 0x7fa00000U;

template <class T>
void spoil(T& cell, bool with_nan) {
  using Real = tdma::detail::RealOf<T>;
  auto* const parts = reinterpret_cast<Real*>(&cell);
  for (int part = 0; part < (tdma::detail::Complex<T> ? 2 : 1); ++part) {
    parts[part] = std::numeric_limits<Real>::max();
    if (with_nan)
      std::memcpy(parts + part,
                  sizeof(Real) == 4 ? static_cast<const void*>(&float_poison) : &poison,
                  sizeof(Real));
  }
}

/// While it lives, the library's allocations come full of signalling NaNs.
struct RecycledMemory {
  RecycledMemory() {
    Kokkos::Tools::Experimental::set_allocate_data_callback(
        [](Kokkos_Profiling_SpaceHandle, const char* label, const void* memory,
           std::uint64_t bytes) {
          if (!std::string_view(label).starts_with("PascalTDMA::")) return;
          std::fill_n(static_cast<std::uint64_t*>(const_cast<void*>(memory)), bytes / 8, poison);
        });
  }
  ~RecycledMemory() { Kokkos::Tools::Experimental::set_allocate_data_callback(nullptr); }
};

struct Problem {
  Index lines, rows;
  bool rows_fastest;
  tdma::Options options;
  double size;  ///< of the entries
};

/// The interior of an array whose halo is poisoned.
template <class T>
Cube<T> haloed(const Problem& problem, Index lines, double value) {
  const std::array<Index, 3> extents{lines + 2, own_share(problem.rows).count + 2, 1};
  const std::array order = problem.rows_fastest ? std::array{1, 0, 2} : std::array{0, 1, 2};
  const Cube<T> whole("haloed",
                      Kokkos::LayoutStride::order_dimensions(3, order.data(), extents.data()));
  std::for_each_n(whole.data(), whole.size(), [](T& cell) { spoil(cell, true); });
  const Cube<T> interior = Kokkos::subview(whole, std::pair<Index, Index>(1, extents[0] - 1),
                                           std::pair<Index, Index>(1, extents[1] - 1), Kokkos::ALL);
  for (Index cell = 0; cell < static_cast<Index>(interior.size()); ++cell) {
    interior(cell % lines, cell / lines, 0) =
        T(static_cast<tdma::detail::RealOf<T>>(value * problem.size));
  }
  return interior;
}

template <class Entry, class Scalar>
void check_no_flags(const Problem& problem, bool shared, bool with_nan) {
  const auto [first, count] = own_share(problem.rows);
  const Index matrices = shared ? 1 : problem.lines;
  const auto a = haloed<Entry>(problem, matrices, -0.25);
  const auto b = haloed<Entry>(problem, matrices, 1);
  const auto c = haloed<Entry>(problem, matrices, -0.125);
  const auto rhs = haloed<Scalar>(problem, problem.lines, 0.5);
  const auto x = haloed<Scalar>(problem, problem.lines, 0);
  const Kokkos::View<bool**, Kokkos::HostSpace> singular("singular", matrices, 1);
  for (Index line = 0; line < matrices && count > 0; ++line) {
    singular(line, 0) = line % 3 == 1;
    const bool pinned = singular(line, 0) && first == 0;
    if (pinned || (!problem.options.cyclic && first == 0)) spoil(a(line, 0, 0), with_nan);
    if (!problem.options.cyclic && first + count == problem.rows)
      spoil(c(line, count - 1, 0), with_nan);
    if (!pinned) continue;
    spoil(b(line, 0, 0), with_nan);
    spoil(c(line, 0, 0), with_nan);
    spoil(rhs(line, 0, 0), with_nan);
  }
  const auto matrix =
      tdma::pinned(tdma::Tridiagonal{a, tdma::shifted(b, problem.size / 4), c}, singular);

  take_flags();
  const RecycledMemory recycled;
  const tdma::Plan plan(Host(), MPI_COMM_WORLD, x, problem.options);
  tdma::solve(plan, matrix, rhs, tdma::into(x, 2, 1));
  CHECK(take_flags() == 0);
  tdma::solve(plan, tdma::factor(plan, matrix), rhs, x);
  CHECK(take_flags() == 0);
  CHECK(tdma::check(plan).message().empty());
  CHECK(tdma::residual(plan, matrix, rhs, x) < 30);
  CHECK(take_flags() == 0);
}

std::vector<tdma::Options> all_options() {
  std::vector<tdma::Options> all;
  for (const bool cyclic : {false, true}) {
    all.push_back({.axis = 1, .cyclic = cyclic});
    all.push_back({.axis = 1,
                   .cyclic = cyclic,
                   .precision = tdma::Precision::extended,
                   .exchange = tdma::Exchange::tree});
    all.push_back({.axis = 1, .cyclic = cyclic, .exchange = tdma::Exchange::neighbour});
    all.push_back({.axis = 1, .cyclic = cyclic, .pivoting = tdma::Pivoting::none});
  }
  return all;
}

TEST_CASE("A healthy solve raises no flag, whatever lies in the memory that it ignores",
          "[ranks][long]") {
  constexpr std::array<std::array<Index, 2>, 6> shapes{
      {{1, 1}, {3, 40}, {37, 2}, {21, 333}, {2, 4700}, {70, 1900}}};
  int turn = 0;
  for (const auto& [lines, rows] : shapes) {
    for (const tdma::Options& options : all_options()) {
      // Four cases per turn, and every combination of them within a few turns.
      for (int kind = 0; kind < 4; ++kind, ++turn) {
        const unsigned bits = (turn * 2654435761U) >> 20U;
        const double large = kind % 2 == 0 ? 1e300 : 1e35;
        const Problem problem{lines, rows, (bits & 1U) != 0, options, (bits & 8U) != 0 ? large : 1};
        CAPTURE(lines, rows, kind, bits % 16, options.cyclic, options.pivoting, options.precision,
                options.exchange);
        constexpr std::array checks{
            check_no_flags<double, double>, check_no_flags<float, float>,
            check_no_flags<Kokkos::complex<double>, Kokkos::complex<double>>,
            check_no_flags<float, Kokkos::complex<float>>};
        if (has_float || kind % 2 == 0)
          checks.at(kind)(problem, (bits & 2U) != 0, (bits & 4U) != 0);
      }
    }
  }
}

template <class Scalar>
void check_no_flags_on_land(const Problem& problem) {
  const auto [first, count] = own_share(problem.rows);
  const auto a = haloed<Scalar>(problem, problem.lines, 0.25);
  const auto b = haloed<Scalar>(problem, problem.lines, 1);
  const auto c = haloed<Scalar>(problem, problem.lines, 0.125);
  const auto rhs = haloed<Scalar>(problem, problem.lines, 0.5);
  const auto x = haloed<Scalar>(problem, problem.lines, 0);
  const Kokkos::View<Index**, Kokkos::HostSpace> begin("begin", problem.lines, 1);
  const Kokkos::View<Index**, Kokkos::HostSpace> end("end", problem.lines, 1);
  const Kokkos::View<Scalar**, Kokkos::HostSpace> shift("shift", problem.lines, 1);
  for (Index line = 0; line < problem.lines; ++line) {
    begin(line, 0) = line * 5 % problem.rows;
    end(line, 0) = std::min(begin(line, 0) + line % 4 * 11, problem.rows);
    if (begin(line, 0) == end(line, 0)) spoil(shift(line, 0), true);
    for (Index row = 0; row < count; ++row) {
      const auto is_dry = [&](Index offset) {
        return first + row + offset < begin(line, 0) || first + row + offset >= end(line, 0);
      };
      if (is_dry(0) || is_dry(-1)) spoil(a(line, row, 0), true);
      if (is_dry(0) || is_dry(1)) spoil(c(line, row, 0), true);
      if (!is_dry(0)) continue;
      for (const auto& cells : {b, rhs, x}) spoil(cells(line, row, 0), true);
    }
  }
  take_flags();
  const RecycledMemory recycled;
  const tdma::Plan plan(Host(), MPI_COMM_WORLD, x, problem.options);
  const auto check_form = [&](const auto& form) {
    const auto matrix = tdma::ragged(form, begin, end);
    tdma::solve(plan, matrix, rhs, tdma::into(x, 2, 1));
    CHECK(take_flags() == 0);
    tdma::solve(plan, tdma::factor(plan, matrix), rhs, x);
    CHECK(take_flags() == 0);
    CHECK(tdma::check(plan).message().empty());
    CHECK(tdma::residual(plan, matrix, rhs, x) < 30);
    CHECK(take_flags() == 0);
  };
  const tdma::Tridiagonal plain{a, tdma::shifted(b, shift), c};
  check_form(plain);
  check_form(tdma::transposed(plain));
  if (problem.options.pivoting == tdma::Pivoting::none) check_form(tdma::Diffusion{b, a, c});
}

#ifdef TEST_HAS_STRUCTURES
template <class Real>
void check_five_raise_no_flag(const Problem& problem, Index matrices, tdma::Pin pin) {
  const auto [first, count] = own_share(problem.rows);
  const Index pinned_row = (pin == tdma::Pin::first_row ? 0 : problem.rows - 1) - first;
  std::vector<Cube<Real>> parts;  // the diagonals, and then the right-hand side
  for (int part = 0; part < 6; ++part) {
    const Index lines = part < 5 ? matrices : problem.lines;
    const auto& cells = parts.emplace_back(haloed<Real>(problem, lines, part == 2 ? 1 : 0.125));
    for (Index cell = 0; cell < lines * count; ++cell) {
      const Index row = cell / lines;
      const Index column = first + row + (part < 5 ? part - 2 : 0);
      if (row == pinned_row || column < 0 || column >= problem.rows)
        spoil(cells(cell % lines, row, 0), true);
    }
  }
  const auto x = haloed<Real>(problem, problem.lines, 0);
  const tdma::Pentadiagonal matrix{parts[0], parts[1], tdma::shifted(parts[2], 0), parts[3],
                                   parts[4]};
  const tdma::Plan plan(Host(), MPI_COMM_WORLD, x, problem.options);
  take_flags();
  tdma::solve(plan, tdma::pinned(matrix, tdma::ZeroShift(), pin), parts[5], x);
  CHECK(take_flags() == 0);
  CHECK(tdma::check(plan).message().empty());
}

TEST_CASE("Nor do the entries that five diagonals ignore", "[ranks]") {
  const tdma::Options options{.axis = 1,
                              .precision = tdma::Precision::extended,
                              .structure = tdma::Structure::pentadiagonal};
  for (const auto& [lines, rows, matrices] : {std::array<Index, 3>{19, 14, 19}, {70, 3400, 1}}) {
    for (const tdma::Pin pin : {tdma::Pin::first_row, tdma::Pin::last_row}) {
      CAPTURE(lines, pin);
      const Problem problem{lines, rows, pin == tdma::Pin::first_row, options, 1};
      check_five_raise_no_flag<double>(problem, matrices, pin);
      if (has_float) check_five_raise_no_flag<float>(problem, matrices, pin);
    }
  }
}
#endif

TEST_CASE("Cells outside ragged lines raise no flag", "[ranks]") {
  for (const tdma::Options& options : all_options()) {
    for (const bool rows_fastest : {false, true}) {
      CAPTURE(rows_fastest, options.cyclic, options.pivoting, options.precision, options.exchange);
      check_no_flags_on_land<double>({21, 70, rows_fastest, options, 1});
      if (has_float) check_no_flags_on_land<float>({21, 70, rows_fastest, options, 1});
    }
  }
}

TEST_CASE("A coupling that does not decay at all raises no flag", "[ranks]") {
  const Kokkos::View<double**, Kokkos::HostSpace> x("x", 3, 64);
  const tdma::Plan plan(Host(), MPI_COMM_WORLD, x, {.exchange = tdma::Exchange::neighbour});
  take_flags();
  tdma::solve(plan, tdma::Tridiagonal{-1, 1, 0}, x);
  CHECK(take_flags() == 0);
}

#ifdef KOKKOS_ENABLE_OPENMP
template <class Layout>
std::vector<double> solved_by(int threads, Index nx, Index ny, bool factored, bool cyclic) {
  const Kokkos::View<double***, Layout, Kokkos::HostSpace> x("x", nx, ny, 20);
  const Kokkos::View<double***, Layout, Kokkos::HostSpace> b("b", 1, ny, 20);
  for (std::size_t k = 0; k < x.size(); ++k) x.data()[k] = std::sin(static_cast<double>(k));
  for (std::size_t k = 0; k < b.size(); ++k) b.data()[k] = 3 + std::cos(static_cast<double>(k));
  const tdma::Plan plan(Kokkos::OpenMP(threads), x, {.cyclic = cyclic});
  const tdma::Tridiagonal matrix{0.7, b, 0.9};
  factored ? tdma::solve(plan, tdma::factor(plan, matrix), x) : tdma::solve(plan, matrix, x);
  return {x.data(), x.data() + x.size()};
}

TEST_CASE("The number of threads changes no bit", "[serial][long]") {
  for (const Index nx : {1, 5, 23}) {
    for (Index ny = 1; ny < 120; ny += 1 + ny / 3) {
      for (const int mode : {0, 1, 2, 3}) {
        CAPTURE(nx, ny, mode);
        for (const auto solved : {solved_by<Kokkos::LayoutLeft>, solved_by<Kokkos::LayoutRight>}) {
          const auto with = [&](int threads) {
            return solved(threads, nx, ny, mode % 2 == 1, mode > 1);
          };
          const bool are_the_same = with(1) == with(2) && with(1) == with(3);
          CHECK(are_the_same);
        }
      }
    }
  }
}
#endif

}  // namespace
}  // namespace test::floating_point_tests
