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
struct AsCallable {
  template <class... Indices>
    requires(sizeof...(Indices) == View::rank())
  KOKKOS_FUNCTION double operator()(Indices... indices) const {
    return cells(indices...);
  }

  View cells;
};

tdma::Options options_of(const Trial& trial, const Batch& batch) {
  using enum tdma::Structure;
  const int reach = batch.pattern.reach;
  const tdma::Structure band = tdma::detail::structure_of_band(reach);
  return {.axis = trial.axis + (trial.components_first ? 1 : 0),
          .cyclic = batch.cyclic,
          .pivoting = trial.pivoting,
          .precision = trial.precision,
          .exchange = trial.exchange,
          .transport = trial.transport,
          .structure = batch.pattern.block > 0 ? block : band,
          .diagonals = band == banded ? 2 * reach + 1 : 0,
          .components_first = trial.components_first};
}

/// This rank's arrays on the device, and the calls that give them to a plan in each form.
template <class Coef, class Scalar, int Rank, class Space>
class TrialSolver {
 public:
  TrialSolver(const Trial& trial, const Batch& batch, const Images& images)
      : trial_(trial),
        batch_(batch),
        diagonals_(images.diagonals.begin(), images.diagonals.end()),
        shifts_(images.shifts),
        pinned_(images.pinned),
        begin_(images.begin),
        end_(images.end),
        rhs_(images.rhs),
        x_(images.x),
        // Made from rhs, whose layout may differ from that of x.
        plan_(tdma::detail::PlanAccess::tuned(trial.tuning, Space(), MPI_COMM_WORLD, cells(rhs_),
                                              options_of(trial, batch))) {}

  Outcome solve_into(Image& x) {
    if constexpr (Rank == 4 && std::is_same_v<Scalar, double>) {
      if (trial_.forms == Forms::callable)
        solve_as([]<class View>(const View& view) { return AsCallable<View>{view}; });
    }
    if (trial_.forms != Forms::callable) solve_as([](const auto& view) { return view; });
    const bool inputs_keep_their_bits =
        std::ranges::all_of(diagonals_, &DeviceArray<Coef>::is_unchanged) &&
        shifts_.is_unchanged() && rhs_.is_unchanged();
    CHECK(inputs_keep_their_bits);
    x_.read_into(x);
    return outcome_;
  }

 private:
  /// With blocks, the indices of lines are padded to three.
  template <int Indices = Rank>
  auto cells(const auto& array) const {
    if (batch_.pattern.block == 0) return array.template view<Indices>();
    const auto p = static_cast<int>(trial_.line_extents.size()) + 1;
    std::array dimensions{0, p > 1 ? 1 : 9, p > 2 ? 2 : 9, p, p + 1};
    if (trial_.components_first)
      std::rotate(dimensions.begin(), dimensions.begin() + 3, dimensions.begin() + Indices);
    return array.template view<Indices>(dimensions);
  }

  template <int Indices = Rank>
  auto diagonal(int offset) const {
    return cells<Indices>(diagonals_[batch_.pattern.reach + offset]);
  }

  /// `form` gives some of the Views as callables.
  void solve_as(const auto& form) {
    const auto rhs = form(cells(rhs_));
    if constexpr (Rank == 4 && has_structures) {
      if (batch_.pattern.block > 0) {
        const auto with = [&](const auto& centre) {
          return tdma::BlockTridiagonal{form(diagonal<5>(-1)), centre, form(diagonal<5>(1))};
        };
        return solve_with<2>(with, diagonal<5>(0), rhs);
      }
      if (batch_.pattern.reach == 3) {
        const auto with = [&](const auto& centre) {
          return tdma::Banded{diagonal(-3), diagonal(-2), diagonal(-1), centre,
                              diagonal(1),  diagonal(2),  diagonal(3)};
        };
        return solve_with<3>(with, diagonal(0), cells(rhs_));
      }
      if (batch_.pattern.reach == 4) {
        const auto with = [&](const auto& centre) {
          return tdma::Banded{form(diagonal(-4)), diagonal(-3), diagonal(-2), diagonal(-1), centre,
                              diagonal(1),        diagonal(2),  diagonal(3),  diagonal(4)};
        };
        return solve_with<3>(with, diagonal(0), cells(rhs_));
      }
      if (batch_.pattern.reach == 2) {
        const auto with = [&](const auto& centre) {
          return tdma::Pentadiagonal{form(diagonal(-2)), diagonal(-1), centre, diagonal(1),
                                     form(diagonal(2))};
        };
        return solve_with<3>(with, form(diagonal(0)), rhs);
      }
    }
    solve_tridiagonal(form(diagonal(-1)), rhs);
  }

  template <class Lower>
  void solve_tridiagonal(const Lower& lower, const auto& rhs) {
    const auto upper = diagonal(1);
    if constexpr (std::is_floating_point_v<Coef> && Rank == 4) {
      if (batch_.diffusion)
        return solve_bounded<3>(
            tdma::Diffusion{tdma::shifted(diagonal(0), shifts_.template view<3>()), lower, upper},
            rhs);
    }
    if constexpr (tdma::detail::View<Lower>) {
      if (trial_.forms == Forms::mixed && !batch_.is_adapted()) {
        const Kokkos::LayoutStride rows(upper.extent(trial_.axis), upper.stride(trial_.axis));
        const auto with = [&](const auto& centre) {
          return tdma::Tridiagonal{narrowed<Coef>(batch_.a.empty() ? 0 : batch_.a.front()), centre,
                                   Kokkos::View<Coef*, Kokkos::LayoutStride>(upper.data(), rows)};
        };
        return solve_with<Rank - 1, false>(with, diagonal(0), rhs);
      }
    }
    solve_with<Rank - 1, Rank == 4>(
        [&](const auto& centre) { return tdma::Tridiagonal{lower, centre, upper}; }, diagonal(0),
        rhs);
  }

  /// with(a main diagonal) gives the matrix.
  template <int LineRank, bool MayAdapt = true>
  void solve_with(const auto& with, const auto& centre, const auto& rhs) {
    if (batch_.shifts.empty() && batch_.pinned.empty() && !batch_.is_adapted())
      return solve(with(centre), rhs);
    const auto matrix = with(tdma::shifted(centre, shifts_.template view<LineRank>()));
    if constexpr (MayAdapt) {
      batch_.transposed ? solve_bounded<LineRank>(tdma::transposed(matrix), rhs)
                        : solve_bounded<LineRank>(matrix, rhs);
    } else {
      solve(with_pins<LineRank>(matrix), rhs);
    }
  }

  template <int LineRank>
  auto with_pins(const auto& matrix) const {
    return tdma::pinned(matrix, pinned_.template view<LineRank>(),
                        batch_.pins_last ? tdma::Pin::last_row : tdma::Pin::first_row);
  }

  template <int LineRank>
  void solve_bounded(const auto& matrix, const auto& rhs) {
    if (batch_.begin.empty()) return solve(with_pins<LineRank>(matrix), rhs);
    solve(tdma::ragged(with_pins<LineRank>(matrix), begin_.template view<LineRank>(),
                       end_.template view<LineRank>()),
          rhs);
  }

  void solve(const auto& matrix, const auto& rhs) {
    trial_.factored ? solve_for_target(tdma::factor(plan_, matrix), rhs)
                    : solve_for_target(matrix, rhs);
    outcome_ = {{}, tdma::check(plan_), plan_.last_exchange()};
    if (!trial_.measures) return;
    outcome_.residual = tdma::residual(plan_, matrix, rhs, cells(x_));
    outcome_.condition = tdma::condition(plan_, matrix);
  }

  void solve_for_target(const auto& matrix, const auto& rhs) const {
    if (trial_.target == Target::in_place) return tdma::solve(plan_, matrix, cells(x_));
    const double scale = trial_.target == Target::out_of_place ? 1 : into_scale;
    const double keep = trial_.target == Target::accumulated ? into_keep : 0;
    tdma::solve(plan_, matrix, rhs, tdma::into(cells(x_), scale, keep));
  }

  const Trial& trial_;
  const Batch& batch_;
  std::vector<DeviceArray<Coef>> diagonals_;
  DeviceArray<Coef> shifts_;
  DeviceArray<bool> pinned_;
  DeviceArray<int> begin_;
  DeviceArray<std::int64_t> end_;
  DeviceArray<Scalar> rhs_, x_;
  tdma::Plan<Scalar, Space> plan_;
  Outcome outcome_{};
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
    const bool is_plain =
        !batch.is_adapted() && batch.pattern.reach == 1 && batch.pattern.block == 0;
    return solvers.at(!is_plain ? 3 : trial.line_extents.size())(trial, batch, images);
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
