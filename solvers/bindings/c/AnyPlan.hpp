#pragma once

#include "Device.hpp"

#include <pascal_tdma.h>
#include <PascalTDMA/Status.hpp>
#include <PascalTDMA/detail/group/Mpi.hpp>
#include <PascalTDMA/detail/plan/Precompiled.hpp>
#include <PascalTDMA/detail/structured/StructuredSystem.hpp>

#include <functional>
#include <memory>

#include "Arrays.hpp"

namespace PascalTDMA::detail {

struct AnyFactors {
  int type = PASCAL_TDMA_NONE;  ///< of the plan's fields; none until they are filled
  DefaultFactors state;
};

/// A plan whose scalar is chosen at run time. Its members take what a C caller gave, null pointers
/// too, and tell the other ranks of a wrong argument just as the C++ interface does.
class AnyPlan {
 public:
  /// Throws if an argument that the plan does not see is wrong.
  using Precondition = std::function<void()>;

  AnyPlan(const Ranks& ranks, const pascal_tdma_array* x, int axis,
          const pascal_tdma_options& options, const Precondition& precondition);

  void solve(const GivenMatrix& matrix, const GivenFields& given);
  void solve(const AnyFactors* factors, const GivenFields& given);

  /// `place` gives the factors to fill, or throws.
  void factor(const GivenMatrix& matrix, const std::function<AnyFactors&()>& place);

  Status check();

  void residual(const GivenMatrix& matrix, const pascal_tdma_array* rhs, const pascal_tdma_array* x,
                double* result);

  void condition(const GivenMatrix& matrix, double* estimate, std::int64_t* line);

 private:
  /// Calls work<Scalar>().
  template <class Work>
  void collective(const Work& work);

  /// The matrix that read(reader) gives, the Traversal and the Fields.
  template <class Scalar, class ReadMatrix>
  auto read_solve(const GivenFields& given, const ReadMatrix& read);

  /// read(reader) adds the matrix, or checks the factors.
  template <class Scalar, class ReadMatrix>
  StructuredCall<Scalar> read_structured_solve(Structure structure, const GivenFields& given,
                                               const ReadMatrix& read);

  template <class Scalar>
  double structured_residual_of(const GivenMatrix& matrix, const pascal_tdma_array* rhs,
                                const pascal_tdma_array* x);

  void require_own(const AnyFactors& factors) const;

  int type_ = PASCAL_TDMA_NONE;
  std::unique_ptr<DefaultPlan> plan_;
};

}  // namespace PascalTDMA::detail
