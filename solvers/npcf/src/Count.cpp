#include "Count.hpp"

#include "Counter.hpp"

namespace PascalTDMA::npcf::detail {

Counts count_on(const Exec& exec, const Communicator& comm, Mode mode, const Catalogue& galaxies,
                const Catalogue& randoms, const Settings& settings) {
  constexpr bool on_host = PascalTDMA::detail::runs_on_host<Exec>;
  // A GPU's copies only spread its atomics, and should stay in its cache. A launch meets only some
  // of a jackknife's regions at a time.
  const Budget budget =
      on_host ? Budget() : Budget{.histogram_bytes = (settings.regions > 0 ? 64 : 16) << 20};
  return Counter<std::conditional_t<on_host, OnThreads, OnWarps<8, 32>>>(exec, comm, mode, settings,
                                                                         budget)
      .count(galaxies, randoms);
}

Counts count(const Exec& exec, const PascalTDMA::detail::Ranks& ranks, Mode mode,
             const Catalogue& galaxies, const Catalogue& randoms, const Settings& settings) {
  PascalTDMA::detail::require_kokkos();
  const Communicator comm(ranks);

  comm.together([&] { require_countable(mode, settings); });
  return count_on(exec, comm, mode, galaxies, randoms, settings);
}

}  // namespace PascalTDMA::npcf::detail
