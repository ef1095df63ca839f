#pragma once

/// \file
/// Solves of one whole line, called inside the user's own kernel. They need no Plan.
///
/// x is a View of rank 1, or of (row, tracer), or `into(...)` of one. Tracers share the matrix,
/// which is factored once. rhs is a View like x, or a callable of its indices. A diagonal is a
/// number, a View of rank 1 or a callable of the row. `shifted` takes a number, `pinned` a bool or
/// ZeroShift(), and `ragged` integers. The result is false if `check` would object to the line.
/// Wrong extents, or too little memory, abort with a message.

#include <PascalTDMA/Into.hpp>
#include <PascalTDMA/Tridiagonal.hpp>
#include <PascalTDMA/detail/kernels/line/LineSweeps.hpp>
#include <PascalTDMA/detail/kernels/line/UserLine.hpp>

#include <Kokkos_Core.hpp>

#include <concepts>
#include <cstddef>

namespace PascalTDMA {

/// Of team_solve and thread_solve.
struct LineOptions {
  bool cyclic = false;    ///< whether the line is periodic
  int scratch_level = 0;  ///< of team_solve
};

/// The scratch per team that team_solve needs for a line of Scalar, whatever the team's size.
template <class Scalar>
KOKKOS_FUNCTION constexpr std::size_t team_solve_scratch_bytes(std::size_t rows,
                                                               std::size_t tracers = 1) {
  using Plain = detail::TeamLineScratch<Scalar, Scalar>;
  using Diffusing = detail::TeamLineScratch<detail::RealOf<Scalar>, detail::WithSum<Scalar>>;
  using Widest =
      std::conditional_t<(sizeof(typename Plain::Slot) > sizeof(typename Diffusing::Slot)), Plain,
                         Diffusing>;
  return Widest(static_cast<detail::Index>(rows), static_cast<detail::Index>(tracers)).bytes() +
         sizeof(Scalar);
}

/// Called by all threads and vector lanes of a team, with the same arguments. It starts and ends
/// with a team barrier. It borrows the scratch after that which the kernel has taken so far.
template <class Member, class Matrix, class Rhs, class Target>
  requires(!std::same_as<Target, LineOptions>)
KOKKOS_FUNCTION bool team_solve(const Member& member, const Matrix& A, const Rhs& rhs,
                                const Target& x, const LineOptions& options = {}) {
  using Line = detail::UserLine<Matrix, Rhs, Target>;
  using Scratch = detail::TeamLineScratch<typename Line::Coef, typename Line::Value>;
  const Line line(A, rhs, x, options.cyclic);
  if (line.rows() == 0 || line.tracers() == 0) return line.has_good_bounds();
  const Scratch arrays(line.rows(), line.tracers());
  // A copy of the handle, so that the kernel's own does not advance.
  const auto scratch = member.team_scratch(options.scratch_level);
  void* const memory = scratch.get_shmem_aligned(arrays.bytes(), alignof(typename Scratch::Slot));
  if (memory == nullptr) {
    Kokkos::abort(
        "PascalTDMA::team_solve: the team has less free scratch than "
        "team_solve_scratch_bytes asks for");
  }
  return detail::sweep_together(member, line, arrays, memory);
}

/// In place.
template <class Member, class Matrix, class Field>
KOKKOS_FUNCTION bool team_solve(const Member& member, const Matrix& A, const Field& x,
                                const LineOptions& options = {}) {
  return team_solve(member, A, x, x, options);
}

/// The entries of the `work` View that thread_solve needs.
KOKKOS_FUNCTION constexpr std::size_t thread_solve_work_size(std::size_t rows,
                                                             std::size_t tracers = 1) {
  return detail::words_for_thread(static_cast<detail::Index>(rows),
                                  static_cast<detail::Index>(tracers));
}

/// Called by one thread. `work` is a View of rank 1 and of x's scalar type, in any layout.
template <class Matrix, class Rhs, class Target, detail::View Work>
KOKKOS_FUNCTION bool thread_solve(const Matrix& A, const Rhs& rhs, const Target& x,
                                  const Work& work, const LineOptions& options = {}) {
  const detail::UserLine<Matrix, Rhs, Target> line(A, rhs, x, options.cyclic);
  static_assert(
      Work::rank() == 1 && std::same_as<typename Work::value_type, typename decltype(line)::Cell>,
      "PascalTDMA::thread_solve: work must have rank 1 and the scalar type of x");
  if (line.rows() == 0 || line.tracers() == 0) return line.has_good_bounds();
  if (work.extent(0) < thread_solve_work_size(line.rows(), line.tracers())) {
    Kokkos::abort("PascalTDMA::thread_solve: work is shorter than thread_solve_work_size asks for");
  }
  return detail::sweep_alone(line, work.data(), static_cast<detail::Index>(work.stride(0)));
}

/// In place.
template <class Matrix, class Field, class Work>
KOKKOS_FUNCTION bool thread_solve(const Matrix& A, const Field& x, const Work& work,
                                  const LineOptions& options = {}) {
  return thread_solve(A, x, x, work, options);
}

}  // namespace PascalTDMA
