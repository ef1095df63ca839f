#pragma once

#include <PascalTDMA/detail/array/Lines.hpp>
#include <PascalTDMA/detail/input/MatrixForm.hpp>
#include <PascalTDMA/detail/kernels/Records.hpp>
#include <PascalTDMA/detail/schedule/Rounds.hpp>

namespace PascalTDMA::detail {

/// Where the Segments and Ends of an exchange lie in its buffers.
///
/// Tracers that share a matrix share their couplings, which then travel once, in messages of their
/// own. The exchange takes the tracers of a matrix as consecutive lines. Its buffers have the
/// right-hand sides first, and then the couplings.
class RequestLayout {
 public:
  /// `tracers` is that of a SolveKind. `pitch` is that of a request without them, which has no
  /// couplings if factors keep those.
  RequestLayout(const Shape& shape, const SystemType& type, Index tracers, Index pitch,
                bool has_couplings);

  bool has_tracers() const { return tracers_ > 1; }

  /// The bytes of a line in the first message.
  Index request_bytes() const { return has_tracers() ? Index{2} * type_.rhs() : pitch_; }

  /// This rank's own, for kernels that take the lines in that order.
  Records own(std::byte* buffer, const Traversal& traversal) const;

  /// Those of some lines of the exchange, from each of `holders`.
  Records of(const Share& lines, Index holders, std::byte* requests, std::byte* replies) const;

  /// The same step for the matrices of its lines.
  Round of_matrices(const Round& step) const;

  /// From a line of the exchange to its number.
  LineMap line_number() const { return order_.map(order_.shape().line_number_strides()); }

  /// Where the couplings start in a buffer of so many requests.
  Index couplings_offset(Index requests) const { return requests * request_bytes(); }

 private:
  Share matrices_of(const Share& lines) const;

  SystemType type_;
  MatrixForm form_;
  Traversal order_;
  Index tracers_, pitch_;
  bool has_couplings_;
};

}  // namespace PascalTDMA::detail
