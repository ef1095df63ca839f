#include "Measure.hpp"

#include "Bandwidth.hpp"
#include "Methods.hpp"
#include "Problem.hpp"
#include "Ranks.hpp"
#include "Verify.hpp"
#include "peers/Peer.hpp"

#include <PascalTDMA.hpp>

#include <algorithm>
#include <iostream>

namespace bench {
namespace {

template <class Coef, class Value>
class CaseRunner {
 public:
  CaseRunner(const Flags& flags, const Case& spec, const BandwidthProbe& probe)
      : flags_(flags), spec_(spec), problem_(spec, flags.cyclic), probe_(probe) {}

  void run(std::vector<Result>& results) const {
    results.push_back(run_library());
    if constexpr (!Complex<Value>) {
      if (flags_.cyclic || !spec_.is_dense()) return;
      const bool pivots = spec_.pivots();
      if (rank_count() > 1 && !pivots && (spec_.form == Form::cell || spec_.form == Form::row)) {
        run_peers(PeerFamily::scalapack, scalapack_peers<Value>, problem_, results);
      } else if (rank_count() == 1 && spec_.form == Form::shifted && !pivots) {
        run_peers(PeerFamily::baseline, thomas_peers<Value>, problem_, results);
      } else if (rank_count() == 1 && spec_.form == Form::cell) {
        run_dense_peers(Dense(problem_, pivots), results);
      }
    }
  }

 private:
  void run_dense_peers(const Dense<Value>& dense, std::vector<Result>& results) const {
    const bool pivots = spec_.pivots();
    if (!pivots) run_peers(PeerFamily::baseline, baseline_peers<Value>, dense, results);
    if (!pivots && dense.suits_host_vectors())
      run_peers(PeerFamily::baseline, thomas_peers<Value>, problem_, results);
    if (!pivots && std::ranges::count(flags_.peers, PeerFamily::bindings) > 0) {
      run_peers(PeerFamily::bindings, binding_peers<Value>, dense, results);
    }
    run_peers(PeerFamily::cusparse, cusparse_peers<Value>, dense, results);
    if (!pivots) run_peers(PeerFamily::kokkos_kernels, kokkos_kernels_peers<Value>, dense, results);
    run_peers(PeerFamily::lapack, lapack_peers<Value>, dense, results);
  }

  Result time_and_verify(const std::string& solver, bool exchanges, const Work& restore,
                         const Calls& calls) const {
    const double bytes = largest_over_ranks(
        static_cast<double>(problem_.x.size() * floor_bytes<Coef, Value>(spec_, exchanges)));
    Result result;
    result.solver = solver;
    result.spec = spec_;
    // Unless --warm, the probe alternates with the solves, since a shared machine's bandwidth
    // drifts.
    std::vector<double> solves;
    std::vector<double> probes;
    std::vector<double> launches;
    const auto probe = [&] { probes.push_back(time_once([] {}, [&] { probe_.run(); })); };
    for (int run = 0; flags_.warm && run < 3; ++run) probe();
    time_once(restore, calls.timed);
    for (int run = 0; run < flags_.repeats; ++run) {
      if (!flags_.warm) probe();
      launches.push_back(time_once([] {}, launch_empty_kernel));
      solves.push_back(time_once(restore, calls.timed));
    }
    result.launch_seconds = summarise(launches).median;
    result.timing = summarise(solves);
    result.bandwidth = probe_.bytes() / summarise(probes).median;
    result.floor_seconds = bytes / result.bandwidth;
    calls.finish();
    result.residual = residual(problem_);
    result.verified = result.residual < residual_limit;
    return result;
  }

  template <class Plan>
  static void count_traffic(const Plan& plan, const Work& restore, const Work& work,
                            Result& result) {
    const auto& total = tdma::detail::PlanAccess::state(plan, "bench").comm.traffic();
    const tdma::detail::Traffic before = total;
    time_once(restore, work);
    result.messages = largest_over_ranks(static_cast<double>(total.messages - before.messages));
    result.sent_bytes = largest_over_ranks(static_cast<double>(total.bytes - before.bytes));
  }

  Result run_library() const {
    const bool exchanges = flags_.distributed || rank_count() > 1;
    const auto plan = plan_for(flags_, spec_, problem_);
    const Work restore = [&] { problem_.restore(); };
    const Calls calls = calls_for(spec_, problem_, plan);

    Result result = time_and_verify("PascalTDMA", exchanges, restore, calls);
    if (spec_.method != Method::refactor)
      result.phases = time_phases(flags_.repeats, restore, calls.timed);
    result.kernel = main_kernel(restore, calls.timed);
    result.workspace_bytes =
        largest_over_ranks(static_cast<double>(plan.workspace_bytes() + calls.extra_bytes));
    if (exchanges) {
      result.transport = name(plan.transport());
      count_traffic(plan, restore, calls.timed, result);
      result.exchange_taken = name(plan.last_exchange());
    }
    if (const tdma::Status status = tdma::check(plan); !status.ok()) {
      if (own_rank() == 0) std::cerr << "pascal_tdma_bench: " << status.message() << '\n';
      result.verified = false;
    }
    return result;
  }

  template <class Given>
  void run_peers(PeerFamily family, Peers (*make)(const Given&), const Given& given,
                 std::vector<Result>& results) const {
    const bool named = std::ranges::count(flags_.peers, family) > 0;
    if (!named && std::ranges::count(flags_.peers, PeerFamily::all) == 0) return;
    const Peers peers = make(given);
    if (named && peers.empty() && own_rank() == 0) {
      std::cerr << "pascal_tdma_bench: " << word(family)
                << " does not run this case in this build\n";
    }
    for (const Peer& peer : peers) {
      const RealOf<Value> sign = peer.needs_positive_diagonal && problem_.formulas.laplace ? -1 : 1;
      results.push_back(time_and_verify(peer.name, rank_count() > 1,
                                        [&] { problem_.restore(sign); }, {peer.solve}));
      results.back().workspace_bytes = static_cast<double>(peer.workspace_bytes);
    }
  }

  const Flags& flags_;
  const Case& spec_;
  Problem<Coef, Value> problem_;
  const BandwidthProbe& probe_;
};

template <class Coef, class Value>
Solution solve_problem(const Flags& flags, const Case& spec) {
  const Problem<Coef, Value> problem(spec, flags.cyclic);
  const auto plan = plan_for(flags, spec, problem);
  const Calls calls = calls_for(spec, problem, plan);
  problem.restore();
  calls.timed();
  calls.finish();

  const Kokkos::View<Wide*> cells("solution", problem.lines * problem.rows);
  Kokkos::parallel_for(
      "bench::solution", Range(0, problem.lines * problem.rows), KOKKOS_LAMBDA(Index cell) {
        cells(cell) = problem.x_at(cell / problem.rows, cell % problem.rows);
      });
  const auto host = Kokkos::create_mirror_view_and_copy(Kokkos::HostSpace(), cells);
  const auto equation = [formulas = problem.formulas](Index line, Index row) {
    return Equation{Wide(formulas.lower(line, row)),
                    Wide(formulas.diagonal(line, row)) + Wide(formulas.shift(line)),
                    Wide(formulas.upper(line, row)), Wide(formulas.rhs(line, row))};
  };
  return {equation,
          problem.first_row,
          problem.rows,
          {host.data(), host.data() + host.size()},
          tdma::check(plan).message()};
}

/// Returns work<Coef, Value>() for the types of a Case.
template <class Work>
auto with_types(const Case& spec, const Work& work) {
  const auto in = [&]<class Real>(Real /*precision*/) {
    using Pair = Kokkos::complex<Real>;
    if (spec.matrix == Matrix::complex) return work.template operator()<Pair, Pair>();
    if (spec.is_complex()) return work.template operator()<Real, Pair>();
    return work.template operator()<Real, Real>();
  };
  return spec.is_single() ? in(0.0F) : in(0.0);
}

}  // namespace

Report measure(const Flags& flags) {
  Report report{Exec::name(), rank_count(), Exec().concurrency(), flags.cyclic, {}};
  const BandwidthProbe probe;
  for (const Case& spec : flags.cases) {
    with_types(spec, [&]<class Coef, class Value>() {
      CaseRunner<Coef, Value>(flags, spec, probe).run(report.results);
    });
  }
  return report;
}

Solution solve_once(const Flags& flags, const Case& spec) {
  return with_types(
      spec, [&]<class Coef, class Value>() { return solve_problem<Coef, Value>(flags, spec); });
}

}  // namespace bench
