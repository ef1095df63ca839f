// The calls of the C interface for each kind of matrix. They only describe it.

#include "Description.hpp"

#include <initializer_list>

namespace {

pascal_tdma_description describe_band(int structure,
                                      std::initializer_list<pascal_tdma_array> diagonals,
                                      const pascal_tdma_array& shift,
                                      const pascal_tdma_array& singular,
                                      const pascal_tdma_form* form) {
  pascal_tdma_description result{structure, static_cast<int>(diagonals.size()),          {}, shift,
                                 singular,  form != nullptr ? *form : pascal_tdma_form{}};
  for (int k = 0; k < result.count; ++k) result.diagonals[k].column = diagonals.begin()[k];
  return result;
}

constexpr pascal_tdma_description no_matrix{PascalTDMA::detail::null_matrix, 0, {}, {}, {}, {}};

/// Lives until the end of the call in which it stands.
const pascal_tdma_description* at(const pascal_tdma_description& description) {
  return &description;
}

}  // namespace

pascal_tdma_description pascal_tdma_describe(const pascal_tdma_matrix* matrix,
                                             const pascal_tdma_form* form) {
  if (matrix == nullptr) return no_matrix;
  return describe_band(PASCAL_TDMA_STRUCTURE_TRIDIAGONAL,
                       {matrix->lower, matrix->diagonal, matrix->upper}, matrix->shift,
                       matrix->singular, form);
}

pascal_tdma_description pascal_tdma_describe_pentadiagonal(const pascal_tdma_pentadiagonal* matrix,
                                                           const pascal_tdma_form* form) {
  if (matrix == nullptr) return no_matrix;
  return describe_band(
      PASCAL_TDMA_STRUCTURE_PENTADIAGONAL,
      {matrix->lower2, matrix->lower, matrix->diagonal, matrix->upper, matrix->upper2},
      matrix->shift, matrix->singular, form);
}

pascal_tdma_description pascal_tdma_describe_blocks(const pascal_tdma_block_tridiagonal* matrix,
                                                    const pascal_tdma_form* form) {
  if (matrix == nullptr) return no_matrix;
  return {PASCAL_TDMA_STRUCTURE_BLOCK,
          3,
          {matrix->lower, matrix->diagonal, matrix->upper},
          {},
          {},
          form != nullptr ? *form : pascal_tdma_form{}};
}

pascal_tdma_description pascal_tdma_describe_banded(const pascal_tdma_array* diagonals, int count,
                                                    const pascal_tdma_form* form) {
  if (diagonals == nullptr) return no_matrix;
  pascal_tdma_description result = describe_band(PASCAL_TDMA_STRUCTURE_BANDED, {}, {}, {}, form);
  result.count = count;
  for (int k = 0; k < count && k < PASCAL_TDMA_MAX_DIAGONALS; ++k)
    result.diagonals[k].column = diagonals[k];
  return result;
}

int pascal_tdma_solve(pascal_tdma_plan plan, const pascal_tdma_matrix* matrix,
                      const pascal_tdma_array* rhs, const pascal_tdma_array* x) {
  return pascal_tdma_solve_ex(plan, matrix, nullptr, rhs, x, nullptr);
}

int pascal_tdma_factor(pascal_tdma_plan plan, const pascal_tdma_matrix* matrix,
                       pascal_tdma_factors* factors) {
  return pascal_tdma_factor_ex(plan, matrix, nullptr, factors);
}

int pascal_tdma_refactor(pascal_tdma_plan plan, const pascal_tdma_matrix* matrix,
                         pascal_tdma_factors factors) {
  return pascal_tdma_refactor_ex(plan, matrix, nullptr, factors);
}

int pascal_tdma_residual(pascal_tdma_plan plan, const pascal_tdma_matrix* matrix,
                         const pascal_tdma_array* rhs, const pascal_tdma_array* x,
                         double* residual) {
  return pascal_tdma_residual_ex(plan, matrix, nullptr, rhs, x, residual);
}

int pascal_tdma_condition(pascal_tdma_plan plan, const pascal_tdma_matrix* matrix, double* estimate,
                          int64_t* line) {
  return pascal_tdma_condition_ex(plan, matrix, nullptr, estimate, line);
}

int pascal_tdma_solve_ex(pascal_tdma_plan plan, const pascal_tdma_matrix* matrix,
                         const pascal_tdma_form* form, const pascal_tdma_array* rhs,
                         const pascal_tdma_array* x, const pascal_tdma_into* into) {
  return pascal_tdma_solve_described(plan, at(pascal_tdma_describe(matrix, form)), rhs, x, into);
}

int pascal_tdma_factor_ex(pascal_tdma_plan plan, const pascal_tdma_matrix* matrix,
                          const pascal_tdma_form* form, pascal_tdma_factors* factors) {
  return pascal_tdma_factor_described(plan, at(pascal_tdma_describe(matrix, form)), factors);
}

int pascal_tdma_refactor_ex(pascal_tdma_plan plan, const pascal_tdma_matrix* matrix,
                            const pascal_tdma_form* form, pascal_tdma_factors factors) {
  return pascal_tdma_refactor_described(plan, at(pascal_tdma_describe(matrix, form)), factors);
}

int pascal_tdma_residual_ex(pascal_tdma_plan plan, const pascal_tdma_matrix* matrix,
                            const pascal_tdma_form* form, const pascal_tdma_array* rhs,
                            const pascal_tdma_array* x, double* residual) {
  return pascal_tdma_residual_described(plan, at(pascal_tdma_describe(matrix, form)), rhs, x,
                                        residual);
}

int pascal_tdma_condition_ex(pascal_tdma_plan plan, const pascal_tdma_matrix* matrix,
                             const pascal_tdma_form* form, double* estimate, int64_t* line) {
  return pascal_tdma_condition_described(plan, at(pascal_tdma_describe(matrix, form)), estimate,
                                         line);
}

int pascal_tdma_solve_pentadiagonal(pascal_tdma_plan plan, const pascal_tdma_pentadiagonal* matrix,
                                    const pascal_tdma_form* form, const pascal_tdma_array* rhs,
                                    const pascal_tdma_array* x, const pascal_tdma_into* into) {
  return pascal_tdma_solve_described(plan, at(pascal_tdma_describe_pentadiagonal(matrix, form)),
                                     rhs, x, into);
}

int pascal_tdma_factor_pentadiagonal(pascal_tdma_plan plan, const pascal_tdma_pentadiagonal* matrix,
                                     const pascal_tdma_form* form, pascal_tdma_factors* factors) {
  return pascal_tdma_factor_described(plan, at(pascal_tdma_describe_pentadiagonal(matrix, form)),
                                      factors);
}

int pascal_tdma_refactor_pentadiagonal(pascal_tdma_plan plan,
                                       const pascal_tdma_pentadiagonal* matrix,
                                       const pascal_tdma_form* form, pascal_tdma_factors factors) {
  return pascal_tdma_refactor_described(plan, at(pascal_tdma_describe_pentadiagonal(matrix, form)),
                                        factors);
}

int pascal_tdma_residual_pentadiagonal(pascal_tdma_plan plan,
                                       const pascal_tdma_pentadiagonal* matrix,
                                       const pascal_tdma_form* form, const pascal_tdma_array* rhs,
                                       const pascal_tdma_array* x, double* residual) {
  return pascal_tdma_residual_described(plan, at(pascal_tdma_describe_pentadiagonal(matrix, form)),
                                        rhs, x, residual);
}

int pascal_tdma_solve_blocks(pascal_tdma_plan plan, const pascal_tdma_block_tridiagonal* matrix,
                             const pascal_tdma_array* rhs, const pascal_tdma_array* x,
                             const pascal_tdma_into* into) {
  return pascal_tdma_solve_described(plan, at(pascal_tdma_describe_blocks(matrix, nullptr)), rhs, x,
                                     into);
}

int pascal_tdma_factor_blocks(pascal_tdma_plan plan, const pascal_tdma_block_tridiagonal* matrix,
                              pascal_tdma_factors* factors) {
  return pascal_tdma_factor_described(plan, at(pascal_tdma_describe_blocks(matrix, nullptr)),
                                      factors);
}

int pascal_tdma_refactor_blocks(pascal_tdma_plan plan, const pascal_tdma_block_tridiagonal* matrix,
                                pascal_tdma_factors factors) {
  return pascal_tdma_refactor_described(plan, at(pascal_tdma_describe_blocks(matrix, nullptr)),
                                        factors);
}

int pascal_tdma_residual_blocks(pascal_tdma_plan plan, const pascal_tdma_block_tridiagonal* matrix,
                                const pascal_tdma_array* rhs, const pascal_tdma_array* x,
                                double* residual) {
  return pascal_tdma_residual_described(plan, at(pascal_tdma_describe_blocks(matrix, nullptr)), rhs,
                                        x, residual);
}
