// A child that is forked after a solve, as Python's multiprocessing does, solves too.

#include <pascal_tdma.h>

#include <sys/wait.h>
#include <unistd.h>

#include <algorithm>
#include <array>
#include <cstdint>
#include <vector>

namespace {

bool solves() {
  const std::array<std::int64_t, 2> extents{4096, 8};
  std::vector<double> cells(extents[0] * extents[1], 8);
  const pascal_tdma_array x =
      pascal_tdma_column_major(cells.data(), PASCAL_TDMA_DOUBLE, 2, extents.data());
  pascal_tdma_matrix matrix{};
  matrix.lower = matrix.upper = pascal_tdma_number(0);
  matrix.diagonal = pascal_tdma_number(4);
  pascal_tdma_plan plan = nullptr;
  pascal_tdma_plan_create_local(&plan, &x, 1, nullptr);
  pascal_tdma_solve(plan, &matrix, nullptr, &x);
  pascal_tdma_plan_destroy(plan);
  return std::ranges::all_of(cells, [](double cell) { return cell == 2; });
}

}  // namespace

int main() {
  if (!solves()) return 1;
  if (fork() == 0) {
    alarm(20);
    _exit(solves() ? 0 : 1);
  }
  int status = 1;
  wait(&status);
  return status == 0 && solves() ? 0 : 1;
}
