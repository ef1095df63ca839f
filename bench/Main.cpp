#include "Flags.hpp"
#include "Measure.hpp"
#include "Ranks.hpp"
#include "Report.hpp"
#include "Validate.hpp"

#include <PascalTDMA/Error.hpp>

#include <mpi.h>
#include <Kokkos_Core.hpp>

#include <algorithm>
#include <iostream>
#include <optional>
#include <stdexcept>
#include <string>
#include <vector>

namespace {

enum ExitStatus { done, failed, bad_flag };

ExitStatus run(const bench::Flags& flags, const std::string& mistake) {
  const bool prints = bench::own_rank() == 0;
  if (!mistake.empty()) {
    if (prints) std::cerr << "pascal_tdma_bench: " << mistake << "; see --help\n";
    return bad_flag;
  }
  if (!flags.help.empty()) {
    if (prints) std::cout << flags.help;
    return done;
  }
  try {
    if (flags.validate) return bench::validate(flags, std::cout) ? done : failed;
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
  bench::Flags flags;
  std::string mistake;
  try {
    flags = bench::parse_flags(std::vector<std::string>(argv + 1, argv + argc));
  } catch (const std::invalid_argument& error) {
    mistake = error.what();
  }
  // Kokkos first: Open MPI 5 turns its GPU transport on only if it finds a CUDA context.
  std::optional<Kokkos::ScopeGuard> kokkos;
  if (mistake.empty() && flags.help.empty()) kokkos.emplace(argc, argv);
  MPI_Init(&argc, &argv);
  const ExitStatus status = run(flags, mistake);
  MPI_Finalize();
  return status;
}
