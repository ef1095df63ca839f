#include "TrialSolver.hpp"

#ifdef TEST_EMULATES_GPU
#include "EmulatedGpu.hpp"
#endif
#include "Fields.hpp"

#include <PascalTDMA.hpp>

#include <catch2/catch_test_macros.hpp>

#include <array>

namespace test {
namespace {

template <class View>
struct CellReader {
  View cells;

  KOKKOS_FUNCTION double operator()(Index i, Index j, Index k, Index l) const {
    return cells(i, j, k, l);
  }
};

/// This rank's arrays on the device, and the calls that give them to a plan in each form.
template <class Coef, class Scalar, int Rank, class Space>
class TrialSolver {
 public:
  TrialSolver(const Trial& trial, const Batch& batch, const Images& images)
      : trial_(trial),
        batch_(batch),
        a_(images.a),
        b_(images.b),
        c_(images.c),
        shifts_(images.shifts),
        pinned_(images.pinned),
        begin_(images.begin),
        end_(images.end),
        rhs_(images.rhs),
        x_(images.x),
        // Made from rhs, whose layout may differ from that of x.
        plan_(tdma::detail::PlanAccess::tuned(trial.tuning, Space(), MPI_COMM_WORLD, cells(rhs_),
                                              {.axis = trial.axis,
                                               .cyclic = batch.cyclic,
                                               .pivoting = trial.pivoting,
                                               .precision = trial.precision,
                                               .exchange = trial.exchange,
                                               .transport = trial.transport})) {}

  Outcome solve_into(Image& x) const {
    solve_in_its_form();
    tdma::Status status = tdma::check(plan_);
    const bool inputs_keep_their_bits = a_.is_unchanged() && b_.is_unchanged() &&
                                        c_.is_unchanged() && shifts_.is_unchanged() &&
                                        rhs_.is_unchanged();
    CHECK(inputs_keep_their_bits);
    x_.read_into(x);
    return {{}, std::move(status), plan_.last_exchange()};
  }

 private:
  static auto cells(const auto& array) { return array.template view<Rank>(); }
  static auto lines(const auto& array) { return array.template view<Rank - 1>(); }

  void solve_in_its_form() const {
    const auto upper = cells(c_);
    if (trial_.forms == Forms::callable) {
      if constexpr (Rank == 4 && std::is_same_v<Scalar, double>) {
        using Reader = CellReader<decltype(upper)>;
        if (batch_.is_adapted()) return solve_adapted(Reader{cells(a_)}, Reader{cells(rhs_)});
        solve_plain(Reader{cells(a_)}, upper, Reader{cells(rhs_)});
      }
    } else if (batch_.is_adapted()) {
      if constexpr (Rank == 4) solve_adapted(cells(a_), cells(rhs_));
    } else if (trial_.forms == Forms::mixed) {
      const Kokkos::LayoutStride rows(upper.extent(trial_.axis), upper.stride(trial_.axis));
      solve_plain(narrowed<Coef>(batch_.a.empty() ? 0 : batch_.a.front()),
                  Kokkos::View<Coef*, Kokkos::LayoutStride>(upper.data(), rows), cells(rhs_));
    } else {
      solve_plain(cells(a_), upper, cells(rhs_));
    }
  }

  auto shifted_diagonal() const { return tdma::shifted(cells(b_), lines(shifts_)); }

  auto with_pins(const auto& matrix) const {
    return tdma::pinned(matrix, lines(pinned_),
                        batch_.pins_last ? tdma::Pin::last_row : tdma::Pin::first_row);
  }

  void solve_plain(const auto& lower, const auto& upper, const auto& rhs) const {
    if (batch_.shifts.empty() && batch_.pinned.empty())
      return solve(tdma::Tridiagonal{lower, cells(b_), upper}, rhs);
    solve(with_pins(tdma::Tridiagonal{lower, shifted_diagonal(), upper}), rhs);
  }

  template <class Lower>
  void solve_adapted(const Lower& lower, const auto& rhs) const {
    const auto with_bounds = [&](const auto& matrix) {
      if constexpr (tdma::detail::View<Lower>) {
        if (batch_.begin.empty()) return solve(with_pins(matrix), rhs);
      }
      solve(tdma::ragged(with_pins(matrix), lines(begin_), lines(end_)), rhs);
    };
    if constexpr (std::is_floating_point_v<Coef>) {
      if (batch_.diffusion)
        return with_bounds(tdma::Diffusion{shifted_diagonal(), lower, cells(c_)});
    }
    const tdma::Tridiagonal matrix{lower, shifted_diagonal(), cells(c_)};
    if (batch_.transposed) return with_bounds(tdma::transposed(matrix));
    with_bounds(matrix);
  }

  void solve(const auto& matrix, const auto& rhs) const {
    if (trial_.factored) return solve_for_target(tdma::factor(plan_, matrix), rhs);
    solve_for_target(matrix, rhs);
  }

  void solve_for_target(const auto& matrix, const auto& rhs) const {
    if (trial_.target == Target::in_place) return tdma::solve(plan_, matrix, cells(x_));
    const double scale = trial_.target == Target::out_of_place ? 1 : into_scale;
    const double keep = trial_.target == Target::accumulated ? into_keep : 0;
    tdma::solve(plan_, matrix, rhs, tdma::into(cells(x_), scale, keep));
  }

  const Trial& trial_;
  const Batch& batch_;
  DeviceArray<Coef> a_, b_, c_, shifts_;
  DeviceArray<bool> pinned_;
  DeviceArray<int> begin_;
  DeviceArray<std::int64_t> end_;
  DeviceArray<Scalar> rhs_, x_;
  tdma::Plan<Scalar, Space> plan_;
};

template <class Coef, class Scalar, int Rank, class Space = Exec>
Outcome solve_images(const Trial& trial, const Batch& batch, Images& images) {
  return TrialSolver<Coef, Scalar, Rank, Space>(trial, batch, images).solve_into(images.x);
}

/// A View's rank does not reach the kernels, so to save compile time only double has every rank.
template <class Coef, class Scalar>
Outcome solve_any_rank(const Trial& trial, const Batch& batch, Images& images) {
#ifdef TEST_EMULATES_GPU
  if (trial.tuning.emulate_teams)
    return solve_images<Coef, Scalar, 4, EmulatedGpu>(trial, batch, images);
#endif
  if constexpr (std::is_same_v<Scalar, double>) {
    constexpr std::array solvers{solve_images<Coef, Scalar, 1>, solve_images<Coef, Scalar, 2>,
                                 solve_images<Coef, Scalar, 3>, solve_images<Coef, Scalar, 4>};
    return solvers.at(batch.is_adapted() ? 3 : trial.line_extents.size())(trial, batch, images);
  } else {
    return solve_images<Coef, Scalar, 4>(trial, batch, images);
  }
}

template <class Real>
Outcome solve_any_scalar(const Trial& trial, const Batch& batch, Images& images) {
  using Complex = Kokkos::complex<Real>;
  if (batch.scalars.complex_matrix) return solve_any_rank<Complex, Complex>(trial, batch, images);
  if (batch.scalars.complex_field) return solve_any_rank<Real, Complex>(trial, batch, images);
  return solve_any_rank<Real, Real>(trial, batch, images);
}

}  // namespace

Outcome solve_on_device(const Trial& trial, const Batch& batch, Images& images) {
#ifdef TEST_HAS_FLOAT
  if (batch.scalars.single) return solve_any_scalar<float>(trial, batch, images);
#endif
  CHECK(!batch.scalars.single);
  return solve_any_scalar<double>(trial, batch, images);
}

}  // namespace test
