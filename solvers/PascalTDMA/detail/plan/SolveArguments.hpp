#pragma once

#include <PascalTDMA/detail/input/Arguments.hpp>
#include <PascalTDMA/detail/input/ReadsOutput.hpp>
#include <PascalTDMA/detail/kernels/gpu/TridiagonalTeams.hpp>
#include <PascalTDMA/detail/pivoting/PivotTeams.hpp>
#include <PascalTDMA/detail/plan/Calls.hpp>

namespace PascalTDMA::detail {

/// A file that compiles kernels of its own then compiles only those that it can reach.
template <class Matrix>
inline constexpr KnownForm known_form = [] {
  if (!Unfactored<Matrix>) return KnownForm::unknown;
  if (count_of<Diffusion, Matrix> > 0) return KnownForm::diffusion;
  const bool is_adapted = count_of<Ragged, Matrix> > 0 || count_of<Transposed, Matrix> % 2 == 1;
  return is_adapted ? KnownForm::adapted : KnownForm::plain;
}();

/// A GPU calls the callables of three diagonals inside its sweep, and stores all others first.
template <class Exec, class Matrix, class Entry, class Scalar, class... Arrays>
void compile_own_kernel([[maybe_unused]] Call& call, [[maybe_unused]] const Arrays&... arrays) {
  if constexpr (has_teams<Exec> && structure_of<Matrix> == Structure::tridiagonal &&
                !(std::same_as<Arrays, Described> && ...))
    call.own_kernel =
        call.make<OwnKernel<Exec, known_form<Matrix>, Entry, Scalar, Arrays...>>(arrays...);
}

/// The stable solver calls them all itself, since the host does not know which lines it takes.
template <class Exec, class Matrix, class Scalar, class Rhs, class... Arrays>
void compile_own_pivoting([[maybe_unused]] Call& call, [[maybe_unused]] const Rhs& rhs,
                          [[maybe_unused]] const Arrays&... diagonals) {
  if constexpr (has_teams<Exec> && (is_computed<Rhs> || ... || is_computed<Arrays>)) {
    using Entries = TypedEntries<-1, Rhs, Arrays...>;
    constexpr int border =
        Unfactored<Matrix> && structure_of<Matrix> == Structure::tridiagonal ? 2 : 0;
    call.own_pivoting = call.make<PivotKernelOf<Exec, Widened<Scalar>, border, Entries>>(
        Entries(rhs, diagonals...));
  }
}

/// `factors` are those of A, if it is Factors.
template <class Scalar, class Exec, class Matrix, class Rhs, class Target>
void read_solve(ArgumentReader& reader, const Matrix& A,
                [[maybe_unused]] const FactorState* factors, const Rhs& rhs, const Target& x) {
  using Forms =
      FormReader<Scalar, Exec, std::remove_cvref_t<decltype(field_of(x))>::rank(), Matrix>;
  Call& call = reader.call;
  read_output<Scalar, Exec>(reader, x);
  if constexpr (Unfactored<Matrix>) {
    const auto matrix = Forms(reader).matrix(A);
    const auto d = Forms(reader).rhs(rhs);
    std::apply(
        [&](const auto&... arrays) {
          compile_own_kernel<Exec, Matrix, typename Forms::Entry, Scalar>(call, arrays..., d);
          compile_own_pivoting<Exec, Matrix, Scalar>(call, d, arrays...);
        },
        matrix);
  } else {
    read_factors(reader, factors);
    const auto d = Forms(reader).rhs(rhs);
    compile_own_pivoting<Exec, Matrix, Scalar>(call, d);
    const Described kept;
    if (reader.distribution().is_tridiagonal()) {
      call.matrix.type.is_complex
          ? compile_own_kernel<Exec, Matrix, Scalar, Scalar>(call, kept, kept, kept, kept, d)
          : compile_own_kernel<Exec, Matrix, RealOf<Scalar>, Scalar>(call, kept, kept, kept, kept,
                                                                     d);
    }
  }
  call.reads_x = may_read(A, field_of(x)) || may_read(rhs, field_of(x));
}

}  // namespace PascalTDMA::detail
