#include "Run.hpp"
#include "Validate.hpp"

#include <PascalTDMA/detail/group/DefaultThreads.hpp>

#include <algorithm>
#include <cstdlib>
#include <iostream>
#include <sstream>

namespace {

using gramsci::Communicator;

/// MPI runs only under a launcher: alone, its start can take longer than a count.
class World {
 public:
  World() {
#ifdef PASCALTDMA_HAS_MPI
    constexpr std::array of_launchers{"PMI_RANK", "PMI_PORT", "PMIX_RANK", "OMPI_COMM_WORLD_RANK",
                                      "PALS_RANKID"};
    if (std::ranges::none_of(of_launchers,
                             [](const char* name) { return std::getenv(name) != nullptr; }))
      return;
    int level = 0;
    MPI_Init_thread(nullptr, nullptr, MPI_THREAD_FUNNELED, &level);
    ranks = MPI_COMM_WORLD;
#endif
  }

  World(const World&) = delete;
  World& operator=(const World&) = delete;

  ~World() {
#ifdef PASCALTDMA_HAS_MPI
    if (ranks) MPI_Finalize();
#endif
  }

  PascalTDMA::detail::Ranks ranks;
};

int run(int argc, char** argv, const Communicator& comm) {
  gramsci::Flags flags;
  comm.together([&] { flags = gramsci::parse_flags({argv, argv + argc}); });
  std::ostringstream unseen;
  std::ostream& out = comm.rank() == 0 ? std::cout : unseen;
  out << flags.answer;
  if (!flags.answer.empty()) return 0;

  setenv("KOKKOS_DISABLE_WARNINGS", "1", 0);
  if (const std::optional<int> threads = PascalTDMA::detail::default_threads())
    setenv("KOKKOS_NUM_THREADS", std::to_string(*threads).c_str(), 0);
  const Kokkos::ScopeGuard kokkos(argc, argv);
  if (flags.validate) return gramsci::validate(flags, *flags.validate, comm, out) ? 0 : 1;
  flags.sample.empty() ? gramsci::measure(flags, comm) : gramsci::write_sample(flags.sample, comm);
  return 0;
}

}  // namespace

int main(int argc, char** argv) {
  const World world;
  const Communicator comm(world.ranks);
  try {
    return run(argc, argv, comm);
  } catch (const PascalTDMA::Error& error) {
    if (comm.rank() == 0) std::cerr << "gramsci_kokkos: " << error.what() << '\n';
  } catch (const std::exception& error) {
    // The other ranks do not know of it.
    std::cerr << "gramsci_kokkos: " << error.what() << '\n';
#ifdef PASCALTDMA_HAS_MPI
    if (comm.size() > 1) MPI_Abort(MPI_COMM_WORLD, 1);
#endif
  }
  return 1;
}
