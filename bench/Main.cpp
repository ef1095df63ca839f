#include "Flags.hpp"
#include "Measure.hpp"
#include "Ranks.hpp"
#include "Report.hpp"

#include <PascalTDMA/Error.hpp>

#include <mpi.h>
#include <Kokkos_Core.hpp>

#include <algorithm>
#include <iostream>
#include <stdexcept>

namespace {

enum ExitStatus { done, failed, bad_flag };

ExitStatus run(int argc, char** argv) {
  const bool prints = bench::own_rank() == 0;
  bench::Flags flags;
  try {
    flags = bench::parse_flags({argv + 1, argv + argc});
  } catch (const std::invalid_argument& error) {
    if (prints) std::cerr << "pascal_tdma_bench: " << error.what() << "; see --help\n";
    return bad_flag;
  }
  if (flags.help) {
    if (prints) std::cout << bench::usage();
    return done;
  }

  const Kokkos::ScopeGuard kokkos(argc, argv);
  try {
    const bench::Report report = bench::measure(flags);
    if (prints) bench::print(std::cout, report, flags.format);
    const bool wrong = std::ranges::any_of(report.results, [](const bench::Result& result) {
      return result.solver == "PascalTDMA" && !result.verified;
    });
    if (wrong && prints) std::cerr << "pascal_tdma_bench: an answer failed verification\n";
    return wrong ? failed : done;
  } catch (const PascalTDMA::Error& error) {
    if (prints) std::cerr << "pascal_tdma_bench: " << error.what() << '\n';
  } catch (const std::exception& error) {
    // Such as memory running out, which the other ranks do not know of.
    std::cerr << "pascal_tdma_bench: " << error.what() << '\n';
    if (bench::rank_count() > 1) MPI_Abort(MPI_COMM_WORLD, failed);
  }
  return failed;
}

}  // namespace

int main(int argc, char** argv) {
  MPI_Init(&argc, &argv);
  const ExitStatus status = run(argc, argv);
  MPI_Finalize();
  return status;
}
