#include <pascal_tdma.h>

#include <stdio.h>

int main(void) {
  const int64_t rows = 2;
  void* memory = NULL;
  if (pascal_tdma_allocate(&memory, rows * sizeof(double)) != PASCAL_TDMA_SUCCESS) return 1;
  double* const x = memory;
  x[0] = 8;
  x[1] = 10;

  const pascal_tdma_array cells = pascal_tdma_row_major(x, PASCAL_TDMA_DOUBLE, 1, &rows);
  const pascal_tdma_matrix matrix = {.lower = pascal_tdma_number(2),
                                     .diagonal = pascal_tdma_number(4),
                                     .upper = pascal_tdma_number(2)};
  pascal_tdma_plan plan = NULL;
  if (pascal_tdma_plan_create_local(&plan, &cells, 0, NULL) ||
      pascal_tdma_solve(plan, &matrix, NULL, &cells) || pascal_tdma_check(plan)) {
    puts(pascal_tdma_message());
    return 1;
  }
  const double error = (x[0] - 1) * (x[0] - 1) + (x[1] - 2) * (x[1] - 2);
  return error < 1e-28 ? 0 : 1;
}
