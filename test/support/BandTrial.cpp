#include "BandTrial.hpp"

#include "Placement.hpp"

#ifdef TEST_EMULATES_GPU
#include "EmulatedGpu.hpp"
#endif

#include <PascalTDMA.hpp>

#include <catch2/catch_test_macros.hpp>

#include <algorithm>
#include <numeric>

namespace test {
namespace {

namespace tdma = PascalTDMA;

template <class View>
struct AsCallable {
  template <class... Indices>
    requires(sizeof...(Indices) == View::rank())
  KOKKOS_FUNCTION double operator()(Indices... indices) const {
    return cells(indices...);
  }
  View cells;
};

/// This rank's rows of a batch, where a Trial puts them.
class BandImages {
 public:
  BandImages(const Trial& trial, const BandBatch& batch)
      : trial_(trial), batch_(batch), rows_(own_share(batch.rows)) {
    if (trial.rows_by_rank.empty()) return;
    const auto own = trial.rows_by_rank.begin() + own_rank();
    rows_ = {std::reduce(trial.rows_by_rank.begin(), own), *own};
  }

  /// Calls visit(line, row, p, indices).
  template <class Visit>
  void for_each_cell(const Visit& visit) const {
    for (Index cell = 0; cell < batch_.lines * rows_.count * batch_.components(); ++cell) {
      const Index line = cell % batch_.lines;
      const Index row = cell / batch_.lines % rows_.count;
      const auto p = static_cast<int>(cell / batch_.lines / rows_.count);
      visit(line, rows_.first + row, p,
            arranged({line % trial_.line_extents[0], line / trial_.line_extents[0]}, row, p));
    }
  }

  Image field(const Values& values) const {
    Image image = empty(arranged(trial_.line_extents, rows_.count, batch_.block), trial_.order);
    for_each_cell([&](Index line, Index row, int p, const auto& at) {
      image[at] = values[batch_.at(line, row, p)];
    });
    return image;
  }

  /// Ignored entries stay NaN.
  Image diagonal(int offset) const {
    auto extents =
        arranged(trial_.broadcast[0] != 0 ? std::vector<Index>{1, 1} : trial_.line_extents,
                 rows_.count, batch_.block);
    if (batch_.block > 0) extents.push_back(batch_.block);
    Image image = empty(extents, trial_.matrix_order.empty() ? trial_.order : trial_.matrix_order);
    for_each_cell([&](Index line, Index row, int p, auto at) {
      if (batch_.block > 0) at.push_back(0);
      for (int q = 0; q < batch_.components() && !batch_.ignores(row, offset); ++q) {
        if (batch_.block > 0) at.back() = q;
        image[at] = batch_.entries[batch_.entry_at(line, row, offset, p, q)];
      }
    });
    return image;
  }

  /// Without values, one 0 for all lines.
  template <class PerLine>
  Image per_line(const PerLine& values) const {
    Image image({values.empty() ? std::vector<Index>{1, 1} : trial_.line_extents, {0, 1}, 0, 0});
    for (std::size_t k = 0; k < image.cells.size(); ++k)
      image.cells[k] = values.empty() ? Wide() : Wide(values[k]);
    return image;
  }

 private:
  std::vector<Index> arranged(std::vector<Index> of_line, Index of_row, Index of_component) const {
    of_line.insert(of_line.begin() + trial_.axis, of_row);
    if (batch_.block > 0) of_line.push_back(of_component);
    return of_line;
  }

  Image empty(const std::vector<Index>& extents, std::vector<int> order) const {
    std::erase_if(order, [&](int dimension) { return dimension >= std::ssize(extents); });
    return Image({extents, order, batch_.block > 8 ? 0 : trial_.halo, trial_.gap});
  }

  const Trial& trial_;
  const BandBatch& batch_;
  tdma::detail::Share rows_;
};

template <class Exec, class Entry, class Scalar>
class BandRun {
 public:
  BandRun(const Trial& trial, const BandBatch& batch)
      : trial_(trial),
        batch_(batch),
        images_(trial, batch),
        image_(images_.field(batch.d)),
        x_(image_),
        rhs_(image_),
        shifts_(images_.per_line(batch.shifts)),
        marks_(images_.per_line(batch.pinned)) {
    for (int offset = -batch.reach(); offset <= batch.reach(); ++offset)
      diagonals_.emplace_back(images_.diagonal(offset));
  }

  Outcome run() {
    if constexpr (std::is_same_v<Scalar, double>) {
      if (trial_.forms == Forms::callable) {
        const auto callable = []<class View>(const View& cells) { return AsCallable<View>{cells}; };
        return with_forms(callable);
      }
    }
    return with_forms([](const auto& cells) { return cells; });
  }

 private:
  template <class Form>
  Outcome with_forms(const Form& form) {
    if (batch_.block > 0) {
      const auto of = [&](int k) { return diagonals_[k].template view<5>(); };
      return solve<4>(tdma::BlockTridiagonal{form(of(0)), of(1), form(of(2))}, form);
    }
    const auto of = [&](int k) { return diagonals_[k].template view<3>(); };
    const tdma::Pentadiagonal matrix{form(of(0)), of(1),
                                     tdma::shifted(form(of(2)), shifts_.template view<2>()), of(3),
                                     form(of(4))};
    return solve<3>(tdma::pinned(matrix, marks_.template view<2>(),
                                 batch_.pins_last ? tdma::Pin::last_row : tdma::Pin::first_row),
                    form);
  }

  template <int Rank, class Matrix, class Form>
  Outcome solve(const Matrix& matrix, const Form& form) {
    const auto x = x_.template view<Rank>();
    const bool is_in_place = trial_.target == Target::in_place && trial_.forms != Forms::callable;
    const auto stored = is_in_place ? x : rhs_.template view<Rank>();
    const auto plan = tdma::detail::PlanAccess::tuned(
        trial_.tuning, Exec(), MPI_COMM_WORLD, x,
        {trial_.axis, batch_.cyclic, trial_.pivoting, trial_.precision, trial_.exchange,
         trial_.transport,
         batch_.block > 0 ? tdma::Structure::block : tdma::Structure::pentadiagonal});
    const auto target = tdma::into(x, scale(), keep());
    if (trial_.factored) {
      const auto factors = tdma::factor(plan, matrix);
      // Factors may be of any structure, so a callable compiles the tridiagonal kernels again.
      if constexpr (std::is_same_v<Exec, Kokkos::DefaultExecutionSpace>) {
        tdma::solve(plan, factors, form(stored), target);
      } else {
        tdma::solve(plan, factors, stored, target);
      }
      Exec().fence();
    } else {
      tdma::solve(plan, matrix, form(stored), target);
    }
    const Outcome outcome{{}, tdma::check(plan), plan.last_exchange()};
    const Values solution = gathered();
    if (scale() == 1 && outcome.status.ok()) {
      const double own = residual(batch_, solution);
      const double measured = tdma::residual(plan, matrix, form(rhs_.template view<Rank>()), x);
      // It computes in double, and so has rounding errors of its own.
      CHECK(std::abs(measured - own) <= (batch_.scalars.single ? 0.01 : 2) + own / 100);
    }
    return {solution, outcome.status, outcome.exchange};
  }

  double scale() const { return trial_.target == Target::scaled || keep() != 0 ? -2 : 1; }
  double keep() const { return trial_.target == Target::accumulated ? 0x1p-20 : 0; }

  Values gathered() {
    CHECK(rhs_.is_unchanged());
    CHECK(std::ranges::all_of(diagonals_, &DeviceArray<Entry>::is_unchanged));
    x_.read_into(image_);
    Values x(batch_.d.size());
    images_.for_each_cell([&](Index line, Index row, int p, const auto& at) {
      const Index cell = batch_.at(line, row, p);
      x[cell] = (std::exchange(image_[at], NAN) - keep() * batch_.d[cell]) / scale();
    });
    CHECK(std::ranges::all_of(image_.cells, [](Wide cell) { return std::isnan(cell.real()); }));
    MPI_Allreduce(MPI_IN_PLACE, x.data(), static_cast<int>(2 * x.size()), MPI_DOUBLE, MPI_SUM,
                  MPI_COMM_WORLD);
    return x;
  }

  const Trial& trial_;
  const BandBatch& batch_;
  BandImages images_;
  Image image_;
  DeviceArray<Scalar> x_, rhs_;
  DeviceArray<Entry> shifts_;
  DeviceArray<bool> marks_;
  std::vector<DeviceArray<Entry>> diagonals_;
};

template <class Exec, class Real>
Outcome run_bands_in(const Trial& trial, const BandBatch& batch) {
  using Complex = Kokkos::complex<Real>;
  if (batch.scalars.complex_matrix) return BandRun<Exec, Complex, Complex>(trial, batch).run();
  if (batch.scalars.complex_field) return BandRun<Exec, Real, Complex>(trial, batch).run();
  return BandRun<Exec, Real, Real>(trial, batch).run();
}

template <class Exec>
Outcome run_bands_on(const Trial& trial, const BandBatch& batch) {
  if constexpr (has_float) {
    if (batch.scalars.single) return run_bands_in<Exec, float>(trial, batch);
  }
  return run_bands_in<Exec, double>(trial, batch);
}

}  // namespace

Outcome run(const Trial& trial, const BandBatch& batch) {
#ifdef TEST_EMULATES_GPU
  if (trial.tuning.emulate_teams) return run_bands_on<EmulatedGpu>(trial, batch);
#endif
  return run_bands_on<Kokkos::DefaultExecutionSpace>(trial, batch);
}

Outcome check_solves(const Trial& trial, const BandBatch& batch) {
  CAPTURE(trial, batch.lines, batch.rows, batch.block, batch.cyclic, batch.scalars.single,
          batch.scalars.complex_field, batch.scalars.complex_matrix);
  Outcome outcome = run(trial, batch);
  CHECK(outcome.status.message().empty());
  CHECK(residual(batch, outcome.x) < 30);
  return outcome;
}

Outcome check_against_lapack(const Trial& trial, const BandBatch& batch) {
  Outcome outcome = check_solves(trial, batch);
  const Values expected = reference_solution(batch);
  double error = 0;
  double size = 0;
  for (std::size_t k = 0; k < expected.size(); ++k) {
    error = worse(error, std::abs(outcome.x[k] - expected[k]));
    size = std::max(size, std::abs(expected[k]));
  }
  CAPTURE(trial, batch.lines, batch.rows, batch.block, batch.cyclic);
  CHECK(error <= 30 * batch.scalars.epsilon() * size);
  return outcome;
}

std::vector<Trial> all_kernel_trials(const BandBatch& batch) {
  std::vector<Trial> trials;
  for (const Tuning& tuning : kernel_families()) {
    for (const std::vector<int>& order : {std::vector{0, 2, 1, 3, 4}, {4, 3, 1, 0, 2}}) {
      trials.push_back({.line_extents = {batch.lines, 1}, .order = order, .tuning = tuning});
    }
  }
  return trials;
}

}  // namespace test
