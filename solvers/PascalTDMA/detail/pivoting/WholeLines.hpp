#pragma once

#include <PascalTDMA/detail/channel/LineGather.hpp>
#include <PascalTDMA/detail/diagnostics/SolveContext.hpp>
#include <PascalTDMA/detail/input/Call.hpp>
#include <PascalTDMA/detail/pivoting/BandLayout.hpp>
#include <PascalTDMA/detail/pivoting/Bands.hpp>
#include <PascalTDMA/detail/tuning/SystemType.hpp>

#include <optional>

namespace PascalTDMA::detail {

/// The threads that take whole lines, and their workspace.
struct BandWorkers {
  BandShape shape;
  Index count;
  Buffer matrices{}, rhs{};
};

/// The matrices of `factor`.
struct KeptBands {
  BandLayout layout;
  Bands bands;
};

/// The steps of a solve with row swaps. These can reach along a whole line, so across ranks each
/// gathers a share of the lines. Every step is collective.
class WholeLines {
 public:
  WholeLines(Workspace& workspace, const SolveContext& context);

  KeptBands carve(Arena& arena, const Call& call, const MatrixForm& form) const;

  /// The call must be in the plan's own Traversal. It flags the lines whose matrices fail.
  void factor(const Call& call, const KeptBands& kept) const;

  /// With `kept`, which may be null, it reads of the matrix only which rows are solved. In a queue
  /// all kinds of solve must send alike.
  void solve(const Call& call, const KeptBands* kept, bool is_queued) const;

  /// All messages of a queued solve, with whatever the buffers hold.
  void send_idly() const;

 private:
  /// The bytes of a row that travels.
  struct RowRecord {
    bool has_matrix, has_rhs;
    Index rhs_offset, pitch;
  };

  SystemType type_of(const Call& call) const;
  RowRecord record_of(bool has_matrix, bool has_rhs, ScalarType coef) const;
  RowRecord largest_record() const {
    return record_of(true, true, context_.distribution.arithmetic());
  }

  void factor_here(const Call& call, const KeptBands& kept) const;
  void solve_here(const Call& call, const KeptBands* kept) const;
  void solve_gathered(const Call& call, const KeptBands* kept, const RowRecord& record) const;
  void pack(const Call& call, const RowRecord& record, const BandLayout& layout) const;
  LineSystem gathered(const Call& call, const RowRecord& record, Index lines) const;

  const SolveContext& context_;
  std::optional<LineGather> gather_;  // none on one rank
  BandWorkers workers_;
  Buffer solution_;  // of the gathered lines
};

}  // namespace PascalTDMA::detail
