#pragma once

#include <PascalTDMA/detail/array/Forms.hpp>
#include <PascalTDMA/detail/kernels/gpu/RowSystem.hpp>
#include <type_traits>

namespace PascalTDMA::detail {

/// What the type of a user's matrix tells of it. A file that compiles kernels of its own, for its
/// callables, then compiles only those that it can reach.
enum class KnownForm { plain, adapted, diffusion, unknown };

template <class Matrix>
inline constexpr KnownForm known_form = [] {
  if (count_of<Diffusion, Matrix> > 0) return KnownForm::diffusion;
  const bool is_adapted = count_of<Ragged, Matrix> > 0 || count_of<Transposed, Matrix> % 2 == 1;
  return is_adapted ? KnownForm::adapted : KnownForm::plain;
}();

/// Calls work(system) with the algebra that its matrix needs. A GPU's kernels have no registers to
/// spare, so they get a matrix without adaptors as a type of its own.
template <KnownForm Known, class Exec, class System, class Work>
void specialise(const System& system, const Work& work) {
  using enum KnownForm;
  using Matrix = typename System::Matrix;
  using Value = typename System::Value;
  constexpr bool is_any = Known == unknown;
  if constexpr (!Complex<typename System::Entry> && (is_any || Known == diffusion)) {
    if (system.matrix.is_diffusion) return work(system.template as<Matrix, WithSum<Value>>());
  }
  if constexpr (Teams<Exec>::exist && (is_any || Known == plain)) {
    if (!system.matrix.is_adapted())
      return work(system.template as<typename Matrix::Plain, Value>());
  }
  if constexpr (!Teams<Exec>::exist || is_any || Known == adapted) work(system);
}

}  // namespace PascalTDMA::detail
