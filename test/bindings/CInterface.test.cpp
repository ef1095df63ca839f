// The C interface runs the kernels of the C++ one, so the two must agree to the bit.

#include "../support/Fields.hpp"

#include <pascal_tdma.h>

#include <array>
#include <functional>
#include <vector>

namespace test::c_tests {
namespace {

template <class T>
constexpr int type_code() {
  if (std::is_same_v<T, bool>) return PASCAL_TDMA_BOOL;
  if (std::is_integral_v<T>) return sizeof(T) == 4 ? PASCAL_TDMA_INT32 : PASCAL_TDMA_INT64;
  if (std::is_same_v<T, float>) return PASCAL_TDMA_FLOAT;
  if (std::is_same_v<T, double>) return PASCAL_TDMA_DOUBLE;
  return sizeof(T) == 8 ? PASCAL_TDMA_COMPLEX_FLOAT : PASCAL_TDMA_COMPLEX_DOUBLE;
}

template <class View>
pascal_tdma_array array_of(const View& view) {
  const auto layout = tdma::detail::layout_of(view);
  return pascal_tdma_strided(view.data(), type_code<typename View::value_type>(), layout.rank,
                             layout.extents.data(), layout.strides.data());
}

pascal_tdma_array reversed(pascal_tdma_array array, int dimension) {
  array.data = static_cast<const double*>(array.data) +
               (array.extents[dimension] - 1) * array.strides[dimension];
  array.strides[dimension] = -array.strides[dimension];
  return array;
}

/// A field whose cells all differ, near `centre`.
template <class View>
View varied(Index lines, Index rows, double centre) {
  using T = typename View::value_type;
  return field_of<View>(lines, rows, [=](Index line, Index row) {
    const auto phase = static_cast<double>(7 * line + 3 * row + own_rank());
    if constexpr (tdma::detail::Complex<T>)
      return T(centre + std::sin(phase) / 2, std::cos(phase) / 2);
    return T(centre + std::sin(phase) / 2);
  });
}

template <class View>
double difference(const View& one, const View& other) {
  const auto host = Kokkos::create_mirror_view_and_copy(Kokkos::HostSpace(), other);
  return distance(one, [&](Index line, Index row) { return host(line, row); });
}

struct CPlan {
  explicit CPlan(const pascal_tdma_array& x, const pascal_tdma_options& options) {
    CHECK(pascal_tdma_plan_create(&handle, MPI_COMM_WORLD, &x, -1, &options) ==
          PASCAL_TDMA_SUCCESS);
  }
  ~CPlan() { pascal_tdma_plan_destroy(handle); }

  pascal_tdma_plan handle = nullptr;
};

pascal_tdma_options options_of(bool cyclic, bool pivots = false) {
  return {cyclic ? 1 : 0, pivots ? PASCAL_TDMA_PIVOTING_PARTIAL : 0, 0, 0, 0, nullptr, 0, 0, 0};
}

pascal_tdma_matrix numbers(double lower, double diagonal, double upper) {
  return {
      pascal_tdma_number(lower), pascal_tdma_number(diagonal), pascal_tdma_number(upper), {}, {}};
}

template <class Entry, class Scalar>
void compare_with_cxx(bool cyclic) {
  using Cells = Kokkos::View<Scalar**>;
  const Index lines = 11;
  const Index rows = 37 + own_rank();
  const auto b = varied<Kokkos::View<Entry**, Kokkos::LayoutLeft>>(lines, rows, 5);
  const auto c = Kokkos::subview(varied<Kokkos::View<Entry**>>(2, rows, 1), 1, Kokkos::ALL);
  const auto lambda = Kokkos::subview(varied<Kokkos::View<Entry**>>(lines, 2, 1), Kokkos::ALL, 1);
  const Kokkos::View<bool*> singular("singular", lines);
  Kokkos::deep_copy(Kokkos::subview(singular, 3), true);
  const auto rhs = varied<Cells>(lines, rows, 0);
  const Cells expected("expected", lines, rows);
  const Cells x("x", lines, rows);

  const tdma::Plan plan(Exec(), MPI_COMM_WORLD, x, {.cyclic = cyclic});
  const auto same = tdma::pinned(tdma::Tridiagonal{-1, tdma::shifted(b, lambda), c}, singular);
  tdma::solve(plan, same, rhs, expected);
  const double residual = tdma::residual(plan, same, rhs, expected);
  CHECK(residual < 30);

  const pascal_tdma_array input = array_of(rhs);
  const pascal_tdma_array output = array_of(x);
  const CPlan c_plan(output, options_of(cyclic));
  const pascal_tdma_matrix matrix{pascal_tdma_number(-1), array_of(b), array_of(c),
                                  array_of(lambda), array_of(singular)};
  CHECK(pascal_tdma_solve(c_plan.handle, &matrix, &input, &output) == PASCAL_TDMA_SUCCESS);
  double c_residual = -1;
  CHECK(pascal_tdma_residual(c_plan.handle, &matrix, &input, &output, &c_residual) == 0);
  CHECK(c_residual == residual);
  CHECK(difference(x, expected) == 0);

  tdma::solve(plan, tdma::factor(plan, same), rhs, expected);
  pascal_tdma_factors factors = nullptr;
  const pascal_tdma_matrix other = numbers(1, 3, 1);
  CHECK(pascal_tdma_factor(c_plan.handle, &other, &factors) == PASCAL_TDMA_SUCCESS);
  CHECK(pascal_tdma_refactor(c_plan.handle, &matrix, factors) == PASCAL_TDMA_SUCCESS);
  Kokkos::deep_copy(x, rhs);
  CHECK(pascal_tdma_solve_factored(c_plan.handle, factors, nullptr, &output) == 0);
  CHECK(pascal_tdma_check(c_plan.handle) == PASCAL_TDMA_SUCCESS);
  CHECK(difference(x, expected) == 0);
  pascal_tdma_factors_destroy(factors);
}

TEST_CASE("C gives the bits of C++ for every type", "[ranks]") {
  for (const bool cyclic : {false, true}) {
    if (has_float) compare_with_cxx<float, float>(cyclic);
    compare_with_cxx<double, double>(cyclic);
    compare_with_cxx<double, Kokkos::complex<double>>(cyclic);
    if (has_float) compare_with_cxx<Kokkos::complex<float>, Kokkos::complex<float>>(cyclic);
    compare_with_cxx<Kokkos::complex<double>, Kokkos::complex<double>>(cyclic);
  }
}

TEST_CASE("C describes arrays without gaps in either order") {
  const std::array<std::int64_t, 3> extents{2, 3, 5};
  const auto strides = [](const pascal_tdma_array& of) {
    return std::vector(of.strides, of.strides + 3);
  };
  CHECK(strides(pascal_tdma_row_major(nullptr, PASCAL_TDMA_FLOAT, 3, extents.data())) ==
        std::vector<std::int64_t>{15, 5, 1});
  CHECK(strides(pascal_tdma_column_major(nullptr, PASCAL_TDMA_FLOAT, 3, extents.data())) ==
        std::vector<std::int64_t>{1, 2, 6});
}

template <class Layout>
void check_reversed(Index lines, Index rows, bool pivots) {
  using Cells = Kokkos::View<double**, Layout>;
  const auto b = varied<Cells>(lines, rows, 5);
  const auto rhs = varied<Cells>(lines, rows, 0);
  const Cells x("x", lines, rows);
  for (const int flips : {1, 2, 3}) {
    const auto flipped = [&](const Cells& cells) {
      const pascal_tdma_array array = flips == 2 ? array_of(cells) : reversed(array_of(cells), 0);
      return flips == 1 ? array : reversed(array, 1);
    };
    const pascal_tdma_array input = flipped(rhs);
    const pascal_tdma_array output = flipped(x);
    const CPlan plan(output, options_of(false, pivots));
    for (const bool shared : {false, true}) {
      CAPTURE(lines, rows, pivots, flips, shared);
      pascal_tdma_matrix matrix = numbers(1, 5, -2);
      if (!shared) matrix.diagonal = flipped(b);
      Kokkos::deep_copy(x, rhs);
      CHECK(pascal_tdma_solve(plan.handle, &matrix, nullptr, &output) == PASCAL_TDMA_SUCCESS);
      double residual = 100;
      CHECK(pascal_tdma_residual(plan.handle, &matrix, &input, &output, &residual) == 0);
      CHECK(residual < 30);
    }
  }
}

TEST_CASE("C pivots by default, and counts the lines", "[ranks]") {
  const Field x = filled(5, 8, 6);
  const Field lower = field_of(5, 8, [](Index line, Index) { return line < 2 ? 5 : 1; });
  const Field diagonal = field_of(
      5, 8, [](Index line, Index) { return std::array{0.0, 0.0, 4.0, double{NAN}, 4.0}.at(line); });
  const pascal_tdma_array cells = array_of(x);
  const pascal_tdma_options options = options_of(true);
  const pascal_tdma_matrix matrix{
      array_of(lower), array_of(diagonal), pascal_tdma_number(1), {}, {}};
  pascal_tdma_plan plan = nullptr;
  CHECK(pascal_tdma_plan_create(&plan, MPI_COMM_WORLD, &cells, -1, &options) == 0);
  CHECK(pascal_tdma_solve(plan, &matrix, nullptr, &cells) == 0);
  pascal_tdma_line_counts lines{};
  CHECK(pascal_tdma_check_ex(plan, &lines) == PASCAL_TDMA_BAD_SOLVE);
  CHECK(std::tuple(lines.bad, lines.first_bad, lines.pivoted) == std::tuple(1, 3, 2));
  Kokkos::deep_copy(Kokkos::subview(x, 3, Kokkos::ALL), 1);
  CHECK(distance(x, 1) < 1e-14);
  pascal_tdma_plan_destroy(plan);
}

TEST_CASE("C takes negative strides", "[ranks]") {
  for (const bool pivots : {false, true}) {
    check_reversed<Kokkos::LayoutLeft>(70, 45, pivots);
    check_reversed<Kokkos::LayoutRight>(70, 45, pivots);
  }
}

TEST_CASE("C takes negative strides on long lines", "[ranks]") {
  if (rank_count() > 1) SKIP("is for one rank");
  check_reversed<Kokkos::LayoutLeft>(70, 4100, false);
  check_reversed<Kokkos::LayoutRight>(70, 4100, false);
}

TEST_CASE("C refuses a wrong solve on one rank, and leaves x and the plan usable", "[ranks]") {
  struct Call {
    pascal_tdma_matrix matrix;
    pascal_tdma_array rhs, x;
  };
  const Field x = filled(4, 9, 6);
  const Field other = filled(4, 9, 4);
  const pascal_tdma_array cells = array_of(other);
  const CPlan plan(cells, options_of(true));
  const auto check_refused = [&](const char* reason, const std::function<void(Call&)>& spoil) {
    CAPTURE(reason);
    Call call{numbers(1, 4, 1), {}, array_of(x)};
    if (is_last_rank()) spoil(call);
    const int code = pascal_tdma_solve(plan.handle, &call.matrix, &call.rhs, &call.x);
    const bool hears = is_last_rank() || !is_queued();
    CHECK(code == (hears ? PASCAL_TDMA_REFUSED : PASCAL_TDMA_SUCCESS));
    if (hears) CHECK_THAT(pascal_tdma_message(), ContainsSubstring(reason));
    CHECK(pascal_tdma_check(plan.handle) == PASCAL_TDMA_BAD_SOLVE);
    CHECK_THAT(pascal_tdma_message(), ContainsSubstring(reason));
    CHECK(distance(x, 6) == 0);
  };
  check_refused("x.extent(1) is 8", [](Call& call) { call.x.extents[1] = 8; });
  check_refused("x.extent(0) is -4", [](Call& call) { call.x.extents[0] = -4; });
  check_refused("x has rank 7", [](Call& call) { call.x.rank = 7; });
  check_refused("type float but must be double",
                [](Call& call) { call.x.type = PASCAL_TDMA_FLOAT; });
  check_refused("x has cells but its data is null", [](Call& call) { call.x.data = nullptr; });
  check_refused("must step over", [](Call& call) { call.x.strides[0] = 0; });
  check_refused("must step over", [](Call& call) { call.x.strides[0] = call.x.strides[1]; });
  check_refused("4 bytes past",
                [](Call& call) { call.x.data = static_cast<const float*>(call.x.data) + 1; });
  check_refused("x overlaps rhs in part", [](Call& call) { call.rhs = reversed(call.x, 1); });
  check_refused("x overlaps upper", [](Call& call) { call.matrix.upper = reversed(call.x, 0); });
  check_refused("lower has the type none", [](Call& call) { call.matrix.lower = {}; });
  check_refused("shift has the type invalid", [](Call& call) { call.matrix.shift.type = 77; });
  check_refused("shift has rank 2", [&](Call& call) { call.matrix.shift = cells; });
  check_refused("but must be bool", [&](Call& call) { call.matrix.singular = cells; });
  check_refused("diagonal is complex but x is double",
                [](Call& call) { call.matrix.diagonal = pascal_tdma_complex_number(4, 1); });

  const pascal_tdma_matrix matrix = numbers(1, 4, 1);
  const pascal_tdma_array output = array_of(x);
  CHECK(pascal_tdma_solve(plan.handle, nullptr, nullptr, &output) == PASCAL_TDMA_REFUSED);
  CHECK(pascal_tdma_solve(plan.handle, &matrix, nullptr, nullptr) == PASCAL_TDMA_REFUSED);
  CHECK(pascal_tdma_solve_factored(plan.handle, nullptr, nullptr, &output) == PASCAL_TDMA_REFUSED);
  CHECK(pascal_tdma_check(plan.handle) == PASCAL_TDMA_BAD_SOLVE);
  CHECK(pascal_tdma_solve(nullptr, &matrix, nullptr, &output) == PASCAL_TDMA_REFUSED);
  CHECK(std::string(pascal_tdma_message()) == "solve: plan is null");

  CHECK(pascal_tdma_solve(plan.handle, &matrix, nullptr, &output) == PASCAL_TDMA_SUCCESS);
  CHECK(pascal_tdma_check(plan.handle) == PASCAL_TDMA_SUCCESS);
  CHECK(std::string(pascal_tdma_message()).empty());
  CHECK(distance(x, 1) < 1e-15);
}

#ifdef KOKKOS_ENABLE_OPENMP
TEST_CASE("On a CPU, C refuses calls from an OpenMP parallel region") {
  if (!tdma::detail::runs_on_host<Exec>) SKIP("a GPU's kernels need no region");
  const Field field = filled(4, 9, 6);
  const pascal_tdma_array x = array_of(field);
  int refusals = 0;
#pragma omp parallel num_threads(2) reduction(+ : refusals)
  {
    pascal_tdma_plan plan = nullptr;
    refusals +=
        pascal_tdma_plan_create_local(&plan, &x, -1, nullptr) == PASCAL_TDMA_REFUSED ? 1 : 0;
  }
  CHECK(refusals == 2);
}
#endif

TEST_CASE("C refuses a wrong plan or wrong factors on every rank", "[ranks]") {
  const Field field = filled(4, 9, 6);
  const auto check_refused = [&](const char* reason, const auto& spoil, int axis = -1) {
    pascal_tdma_array x = array_of(field);
    pascal_tdma_options options = options_of(false);
    if (is_last_rank()) spoil(x, options);
    pascal_tdma_plan plan = nullptr;
    CHECK(pascal_tdma_plan_create(&plan, MPI_COMM_WORLD, &x, axis, &options) ==
          PASCAL_TDMA_REFUSED);
    CHECK_THAT(pascal_tdma_message(),
               ContainsSubstring(reason) && ContainsSubstring(last_rank_text()));
    CHECK(plan == nullptr);
  };
  check_refused("x has rank 0", [](auto& x, auto&) { x.rank = 0; });
  check_refused("x has the type bool", [](auto& x, auto&) { x.type = PASCAL_TDMA_BOOL; });
  check_refused("at most 2^50",
                [](auto& x, auto&) { x.extents[0] = x.extents[1] = Index{1} << 40; });
  check_refused("axis is 2", [](auto&, auto&) {}, is_last_rank() ? 2 : 1);
  check_refused("exchange is not a value", [](auto&, auto& options) { options.exchange = 9; });
  if (rank_count() > 1) {
    check_refused("scalar type is float", [](auto& x, auto&) { x.type = PASCAL_TDMA_FLOAT; });
  }

  pascal_tdma_array x = array_of(field);
  const CPlan plan(x, options_of(false));
  const pascal_tdma_matrix matrix = numbers(1, 4, 1);
  pascal_tdma_factors factors = nullptr;
  CHECK(pascal_tdma_factor(plan.handle, is_last_rank() ? nullptr : &matrix, &factors) ==
        PASCAL_TDMA_REFUSED);
  CHECK(pascal_tdma_factor(plan.handle, &matrix, is_last_rank() ? nullptr : &factors) ==
        PASCAL_TDMA_REFUSED);
  CHECK(factors == nullptr);

  CHECK(pascal_tdma_factor(plan.handle, &matrix, &factors) == PASCAL_TDMA_SUCCESS);
  x.type = has_float ? PASCAL_TDMA_FLOAT : PASCAL_TDMA_COMPLEX_DOUBLE;
  const CPlan other(x, options_of(false));
  CHECK(pascal_tdma_refactor(other.handle, &matrix, factors) == PASCAL_TDMA_REFUSED);
  CHECK(pascal_tdma_solve_factored(other.handle, factors, nullptr, &x) == PASCAL_TDMA_REFUSED);
  CHECK_THAT(pascal_tdma_message(), ContainsSubstring("they are for fields of double"));
  pascal_tdma_factors_destroy(factors);
}

TEST_CASE("C: the condition of the worst line", "[ranks]") {
  const Field b = field_of(5, 8, [](Index line, Index) { return line == 3 ? 3.0 : 4.0; });
  const CPlan plan(array_of(b), options_of(true));
  pascal_tdma_matrix matrix = numbers(-1, 0, -1);
  matrix.diagonal = array_of(b);
  double estimate = 0;
  std::int64_t line = 0;
  CHECK(pascal_tdma_condition(plan.handle, &matrix, &estimate, &line) == PASCAL_TDMA_SUCCESS);
  CHECK(std::abs(estimate - 5) < 1e-13);
  CHECK(line == 3);
  CHECK(pascal_tdma_condition(plan.handle, &matrix, is_last_rank() ? nullptr : &estimate,
                              nullptr) == PASCAL_TDMA_REFUSED);
}

TEST_CASE("C's forms give the bits of C++'s", "[ranks]") {
  const auto a = varied<Field>(11, 9, 1);
  const auto b = varied<Field>(11, 9, 5);
  const auto rhs = varied<Field>(11, 9, 0);
  const auto shifts = Kokkos::subview(
      field_of(11, 1, [](Index line, Index) { return static_cast<double>(line % 3); }), Kokkos::ALL,
      0);
  const auto ends = Kokkos::subview(
      field_of<Kokkos::View<std::int64_t**>>(
          11, 1, [](Index line, Index) { return 2 + 5 * line % (9 * rank_count() - 1); }),
      Kokkos::ALL, 0);
  const tdma::Plan plan(Exec(), MPI_COMM_WORLD, rhs);
  const pascal_tdma_array input = array_of(rhs);
  const CPlan c_plan(input, options_of(false));
  const pascal_tdma_matrix matrix{
      array_of(a), array_of(b), pascal_tdma_number(2), array_of(shifts), {}};
  const pascal_tdma_into into{pascal_tdma_number(0.5), pascal_tdma_number(3)};

  const auto compare = [&](const auto& A, const pascal_tdma_form& form) {
    const Field expected = filled(11, 9, 1);
    const Field x = filled(11, 9, 1);
    const pascal_tdma_array output = array_of(x);
    tdma::solve(plan, A, rhs, tdma::into(expected, 0.5, 3));
    CHECK(pascal_tdma_solve_ex(c_plan.handle, &matrix, &form, &input, &output, &into) ==
          PASCAL_TDMA_SUCCESS);
    CHECK(difference(x, expected) == 0);

    pascal_tdma_factors factors = nullptr;
    CHECK(pascal_tdma_factor_ex(c_plan.handle, &matrix, nullptr, &factors) == PASCAL_TDMA_SUCCESS);
    CHECK(pascal_tdma_refactor_ex(c_plan.handle, &matrix, &form, factors) == PASCAL_TDMA_SUCCESS);
    tdma::solve(plan, tdma::factor(plan, A), rhs, tdma::into(expected, 0.5, 3));
    CHECK(pascal_tdma_solve_factored_ex(c_plan.handle, factors, &input, &output, &into) ==
          PASCAL_TDMA_SUCCESS);
    CHECK(difference(x, expected) == 0);
    pascal_tdma_factors_destroy(factors);

    double measure = 0;
    CHECK(pascal_tdma_residual_ex(c_plan.handle, &matrix, &form, &input, &output, &measure) ==
          PASCAL_TDMA_SUCCESS);
    CHECK(measure == tdma::residual(plan, A, rhs, x));
    CHECK(pascal_tdma_condition_ex(c_plan.handle, &matrix, &form, &measure, nullptr) ==
          PASCAL_TDMA_SUCCESS);
    CHECK(measure == tdma::condition(plan, A).estimate);
  };
  const tdma::Tridiagonal plain{a, tdma::shifted(b, shifts), 2};
  compare(tdma::transposed(plain), {0, 1, 0, 0, {}, {}, 0});
  compare(tdma::pinned(plain, tdma::ZeroShift(), tdma::Pin::last_row), {0, 0, 1, 1, {}, {}, 0});
  compare(tdma::ragged(plain, 0, ends), {0, 0, 0, 0, {}, array_of(ends), 0});
  compare(tdma::ragged(tdma::Diffusion{plain.diagonal, a, 2}, 2, ends),
          {1, 0, 0, 0, pascal_tdma_number(3), array_of(ends), 1});
  CHECK(pascal_tdma_check(c_plan.handle) == PASCAL_TDMA_SUCCESS);
}

TEST_CASE("C refuses a wrong form or into", "[ranks]") {
  const Field x = filled(3, 4, 1);
  const pascal_tdma_array cells = array_of(x);
  const CPlan plan(cells, options_of(false));
  const pascal_tdma_matrix matrix = numbers(1, 4, 1);
  const auto refusal = [&](const pascal_tdma_form& form, const pascal_tdma_into& into = {}) {
    CHECK(pascal_tdma_solve_ex(plan.handle, &matrix, &form, nullptr, &cells, &into) ==
          PASCAL_TDMA_REFUSED);
    return std::string(pascal_tdma_message());
  };
  const auto with_end = [](const pascal_tdma_array& end) {
    return pascal_tdma_form{0, 0, 0, 0, {}, end, 0};
  };
  CHECK_THAT(refusal(with_end(pascal_tdma_number(2.5))),
             ContainsSubstring("end is 2.5 but must be an integer"));
  CHECK_THAT(refusal(with_end(pascal_tdma_number(1000))), ContainsSubstring("end is 1000"));
  CHECK_THAT(refusal(with_end(cells)), ContainsSubstring("must be int32 or int64"));
  CHECK_THAT(refusal({0, 0, 0, 0, pascal_tdma_number(0), {}, 1}), ContainsSubstring("first is 0"));
  CHECK_THAT(refusal({0, 0, 0, 1, {}, {}, 0}), ContainsSubstring("needs a shift"));
  CHECK_THAT(refusal({1, 1, 0, 0, {}, {}, 0}), ContainsSubstring("cannot be transposed"));
  CHECK_THAT(refusal({}, {cells, {}}), ContainsSubstring("scale must be a number"));
  CHECK_THAT(refusal({}, {{}, pascal_tdma_complex_number(0, 1)}),
             ContainsSubstring("keep is complex"));
  CHECK(distance(x, 1.0) == 0);
}

}  // namespace
}  // namespace test::c_tests
