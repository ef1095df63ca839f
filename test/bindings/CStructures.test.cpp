// Pentadiagonal and block lines through the C interface.

#include "../support/Fields.hpp"

#include <pascal_tdma.h>

#include <array>

namespace test::c_structures {
namespace {

struct CPlan {
  CPlan(const pascal_tdma_array& x, int structure, int diagonals = 0) {
    pascal_tdma_options options{};
    options.cyclic = 1;
    options.structure = structure;
    options.diagonals = diagonals;
    CHECK(pascal_tdma_plan_create(&handle, MPI_COMM_WORLD, &x, -1, &options) ==
          PASCAL_TDMA_SUCCESS);
  }
  ~CPlan() { pascal_tdma_plan_destroy(handle); }

  pascal_tdma_plan handle = nullptr;
};

void check_refusal(int code, const std::string& reason) {
  CHECK(code == PASCAL_TDMA_REFUSED);
  CHECK_THAT(pascal_tdma_message(), ContainsSubstring(reason));
}

using RowMajor = Kokkos::View<double**, Kokkos::LayoutRight>;

}  // namespace

TEST_CASE("C: nine diagonals", "[ranks][structures]") {
  const std::array<std::int64_t, 2> extents{3, own_share(41).count};
  const auto x = field_of<RowMajor>(3, extents[1], [](Index line, Index) { return 30 * line; });
  const auto cells = pascal_tdma_row_major(x.data(), PASCAL_TDMA_DOUBLE, 2, extents.data());
  const CPlan plan(cells, PASCAL_TDMA_STRUCTURE_BANDED, 9);
  std::array<pascal_tdma_array, 11> diagonals{};
  diagonals.fill(pascal_tdma_number(1));
  pascal_tdma_description matrix = pascal_tdma_describe_banded(diagonals.data(), 9, nullptr);
  matrix.shift = pascal_tdma_number(21);
  CHECK(pascal_tdma_solve_described(plan.handle, &matrix, nullptr, &cells, nullptr) == 0);
  CHECK(pascal_tdma_check(plan.handle) == 0);
  CHECK(distance(x, [](Index line, Index) { return line; }) < 1e-14);
  matrix = pascal_tdma_describe_banded(diagonals.data(), 11, nullptr);
  check_refusal(pascal_tdma_solve_described(plan.handle, &matrix, nullptr, &cells, nullptr),
                "the matrix has 11");
  CHECK(pascal_tdma_check(plan.handle) == PASCAL_TDMA_BAD_SOLVE);
}

TEST_CASE("C: five diagonals, with factors, a residual and errors", "[ranks][structures]") {
  const std::array<std::int64_t, 2> extents{3, own_share(11).count};
  const auto x = field_of<RowMajor>(3, extents[1], [](Index, Index) { return 0; });
  const auto rhs = field_of<RowMajor>(3, extents[1], [](Index line, Index) { return 20 * line; });
  const auto array = [&](const RowMajor& cells) {
    return pascal_tdma_row_major(cells.data(), PASCAL_TDMA_DOUBLE, 2, extents.data());
  };
  const pascal_tdma_array given = array(rhs);
  const pascal_tdma_array solution = array(x);
  const CPlan plan(solution, PASCAL_TDMA_STRUCTURE_PENTADIAGONAL);
  pascal_tdma_pentadiagonal matrix{pascal_tdma_number(1),
                                   pascal_tdma_number(2),
                                   pascal_tdma_number(9),
                                   pascal_tdma_number(3),
                                   pascal_tdma_number(-1),
                                   pascal_tdma_number(6),
                                   {}};
  CHECK(pascal_tdma_solve_pentadiagonal(plan.handle, &matrix, nullptr, &given, &solution,
                                        nullptr) == 0);
  // The same bits as the C++ call gives.
  const RowMajor expected("expected", 3, extents[1]);
  const tdma::Plan twin(Exec(), MPI_COMM_WORLD, x,
                        {.cyclic = true, .structure = tdma::Structure::pentadiagonal});
  tdma::solve(twin, tdma::Pentadiagonal{1, 2, tdma::shifted(9, 6), 3, -1}, rhs, expected);
  CHECK(distance(x, Kokkos::create_mirror_view_and_copy(Kokkos::HostSpace(), expected)) == 0);
  double residual = 100;
  CHECK(pascal_tdma_residual_pentadiagonal(plan.handle, &matrix, nullptr, &given, &solution,
                                           &residual) == 0);
  CHECK(residual < 30);

  pascal_tdma_factors factors = nullptr;
  CHECK(pascal_tdma_factor_pentadiagonal(plan.handle, &matrix, nullptr, &factors) == 0);
  matrix.shift = pascal_tdma_number(26);
  CHECK(pascal_tdma_refactor_pentadiagonal(plan.handle, &matrix, nullptr, factors) == 0);
  const pascal_tdma_into into{pascal_tdma_number(4), pascal_tdma_number(1)};
  CHECK(pascal_tdma_solve_factored_ex(plan.handle, factors, &given, &solution, &into) == 0);
  CHECK(pascal_tdma_check(plan.handle) == 0);
  CHECK(distance(x, [](Index line, Index) { return 3 * line; }) < 1e-14);
  pascal_tdma_factors_destroy(factors);

  pascal_tdma_form form{};
  form.diffusion = 1;
  check_refusal(
      pascal_tdma_solve_pentadiagonal(plan.handle, &matrix, &form, nullptr, &solution, nullptr),
      "only a tridiagonal");
  check_refusal(
      pascal_tdma_solve_pentadiagonal(plan.handle, nullptr, nullptr, nullptr, &solution, nullptr),
      "matrix is null");
  const pascal_tdma_block_tridiagonal blocks{};
  check_refusal(pascal_tdma_solve_blocks(plan.handle, &blocks, nullptr, &solution, nullptr),
                "matrix's is block");
  matrix.upper2 = pascal_tdma_complex_number(0, 1);
  check_refusal(
      pascal_tdma_solve_pentadiagonal(plan.handle, &matrix, nullptr, nullptr, &solution, nullptr),
      "upper2 is complex");
}

TEST_CASE("C: entry (p, q) of a block multiplies component q in equation p",
          "[ranks][structures]") {
  const std::array<std::int64_t, 3> extents{own_share(9).count, 2, 2};
  const auto of_rows = [&](const std::vector<double>& cell) {
    return field_of<RowMajor>(extents[0], std::ssize(cell),
                              [&](Index, Index k) { return cell[k]; });
  };
  // The three blocks add up to (1 9; 7 2), and x is (1, 2).
  const RowMajor beside = of_rows({0.5, 0, 0, 1});
  const RowMajor centre = of_rows({0, 9, 7, 0});
  const RowMajor rhs = of_rows({19, 11});
  const RowMajor x = of_rows({0, 0});
  const auto blocks = [&](const RowMajor& cells) {
    return pascal_tdma_row_major_blocks(cells.data(), PASCAL_TDMA_DOUBLE, 3, extents.data());
  };
  pascal_tdma_block_tridiagonal matrix{blocks(beside), blocks(centre), blocks(beside)};
  const pascal_tdma_array given =
      pascal_tdma_row_major(rhs.data(), PASCAL_TDMA_DOUBLE, 2, extents.data());
  const pascal_tdma_array solution =
      pascal_tdma_row_major(x.data(), PASCAL_TDMA_DOUBLE, 2, extents.data());
  const CPlan plan(solution, PASCAL_TDMA_STRUCTURE_BLOCK);
  CHECK(pascal_tdma_solve_blocks(plan.handle, &matrix, &given, &solution, nullptr) == 0);
  CHECK(distance(x, [](Index, Index p) { return p + 1; }) < 1e-14);
  double residual = 100;
  CHECK(pascal_tdma_residual_blocks(plan.handle, &matrix, &given, &solution, &residual) == 0);
  CHECK(residual < 30);

  pascal_tdma_factors factors = nullptr;
  CHECK(pascal_tdma_factor_blocks(plan.handle, &matrix, &factors) == 0);
  CHECK(pascal_tdma_solve_factored(plan.handle, factors, nullptr, &given) == 0);
  CHECK(distance(rhs, [](Index, Index p) { return p + 1; }) < 1e-14);
  matrix.upper.unknowns = 3;
  check_refusal(pascal_tdma_refactor_blocks(plan.handle, &matrix, factors),
                "upper has blocks of 2 x 3");
  matrix.upper =
      pascal_tdma_column_major_blocks(beside.data(), PASCAL_TDMA_DOUBLE, 9, extents.data());
  check_refusal(pascal_tdma_refactor_blocks(plan.handle, &matrix, factors), "upper has rank");
  pascal_tdma_factors_destroy(factors);
}

TEST_CASE("C: blocks take every form", "[ranks][structures]") {
  const auto [first, rows] = own_share(6);
  const std::array<std::int64_t, 3> extents{rows, 2, 2};
  const auto of_rows = [&, count = rows](const std::vector<double>& cell) {
    return field_of<RowMajor>(count, std::ssize(cell), [&](Index, Index k) { return cell[k]; });
  };
  // With the shift, the transpose is (2 0; 3 4) in every row.
  const RowMajor zero = of_rows({0, 0, 0, 0});
  const RowMajor centre = of_rows({1, 3, 0, 3});
  const RowMajor x = of_rows({2, 11});
  const auto blocks = [&](const RowMajor& cells) {
    return pascal_tdma_row_major_blocks(cells.data(), PASCAL_TDMA_DOUBLE, 3, extents.data());
  };
  const pascal_tdma_block_tridiagonal plain{blocks(zero), blocks(centre), blocks(zero)};
  pascal_tdma_description matrix = pascal_tdma_describe_blocks(&plain, nullptr);
  matrix.shift = pascal_tdma_number(1);
  matrix.form.transposed = 1;
  matrix.form.begin = pascal_tdma_number(2);
  const pascal_tdma_array field =
      pascal_tdma_row_major(x.data(), PASCAL_TDMA_DOUBLE, 2, extents.data());
  const CPlan plan(field, PASCAL_TDMA_STRUCTURE_BLOCK);
  CHECK(pascal_tdma_solve_described(plan.handle, &matrix, nullptr, &field, nullptr) == 0);
  CHECK(pascal_tdma_check(plan.handle) == 0);
  CHECK(distance(x, [offset = first](Index row, Index p) {
          return offset + row < 2 ? 2 + 9 * p : 1 + p;
        }) < 1e-15);
  double estimate = 0;
  CHECK(pascal_tdma_condition_described(plan.handle, &matrix, &estimate, nullptr) == 0);
  CHECK(std::abs(estimate - 2.5) < 1e-12);
}

}  // namespace test::c_structures
