/* The C interface. Solves u'' - k^2 u = f on a periodic line for 32 values of k, with the rows
 * spread over the ranks. The matrix is the same for all lines but for a shift, and the singular
 * line k = 0 is pinned. */

#include <pascal_tdma.h>

#include <math.h>
#include <stdbool.h>
#include <stdio.h>

enum { modes = 32, points = 256 };

static void require(int code) {
  if (code == PASCAL_TDMA_SUCCESS) return;
  (void)fprintf(stderr, "%s\n", pascal_tdma_message());
  MPI_Abort(MPI_COMM_WORLD, 1);
}

/* On a CPU any memory will do, and on a GPU any that its kernels can use. */
static void* allocate(size_t bytes) {
  void* memory = NULL;
  require(pascal_tdma_allocate(&memory, bytes));
  return memory;
}

int main(int argc, char** argv) {
  MPI_Init(&argc, &argv);
  int rank = 0;
  int ranks = 0;
  MPI_Comm_rank(MPI_COMM_WORLD, &rank);
  MPI_Comm_size(MPI_COMM_WORLD, &ranks);
  const int first = points * rank / ranks;
  const int rows = points * (rank + 1) / ranks - first;
  const double h = 2 * acos(-1) / points;

  double* const u = allocate(sizeof(double) * modes * rows); /* u[mode][row] */
  double* const shift = allocate(sizeof(double) * modes);
  bool* const singular = allocate(sizeof(bool) * modes);
  for (int k = 0; k < modes; ++k) {
    shift[k] = -k * k;
    singular[k] = k == 0;
    for (int i = 0; i < rows; ++i) u[k * rows + i] = -(1 + k * k) * sin((first + i) * h);
  }

  const int64_t extents[] = {modes, rows};
  const pascal_tdma_array x = pascal_tdma_row_major(u, PASCAL_TDMA_DOUBLE, 2, extents);
  const pascal_tdma_matrix matrix = {
      .lower = pascal_tdma_number(1 / (h * h)),
      .diagonal = pascal_tdma_number(-2 / (h * h)),
      .upper = pascal_tdma_number(1 / (h * h)),
      .shift = pascal_tdma_row_major(shift, PASCAL_TDMA_DOUBLE, 1, extents),
      .singular = pascal_tdma_row_major(singular, PASCAL_TDMA_BOOL, 1, extents)};
  const pascal_tdma_options options = {.cyclic = 1};

  pascal_tdma_plan plan = NULL;
  require(pascal_tdma_plan_create(&plan, MPI_COMM_WORLD, &x, /* axis */ 1, &options));
  require(pascal_tdma_solve(plan, &matrix, NULL, &x));
  require(pascal_tdma_check(plan)); /* also waits for the solve */
  pascal_tdma_plan_destroy(plan);

  /* The solution is sin x, up to the scheme's error of h^2 / 12. */
  double error = 0;
  for (int k = 0; k < modes; ++k) {
    for (int i = 0; i < rows; ++i)
      error = fmax(error, fabs(u[k * rows + i] - sin((first + i) * h)));
  }
  MPI_Allreduce(MPI_IN_PLACE, &error, 1, MPI_DOUBLE, MPI_MAX, MPI_COMM_WORLD);
  if (rank == 0) printf("largest error %.2e\n", error);
  pascal_tdma_free(singular);
  pascal_tdma_free(shift);
  pascal_tdma_free(u);
  MPI_Finalize();
  return error < h * h / 11 ? 0 : 1;
}
