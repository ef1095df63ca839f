#pragma once

#include <array>
#include <functional>
#include <string>
#include <string_view>
#include <vector>

namespace bench {

using Work = std::function<void()>;

/// Seconds, each sample being that of the slowest rank.
struct Timing {
  double median = 0;
  double fastest = 0;
  double slowest = 0;
};

/// The library's profiling regions, less their prefix.
inline constexpr std::array<std::string_view, 6> phase_names{
    "local solve", "reduce", "exchange", "reduced solve", "exchange back", "reconstruct"};

using PhaseSeconds = std::array<double, phase_names.size()>;

/// Collective, on each rank's samples.
Timing summarise(std::vector<double> samples);

/// Times `work` to its end on the device, starting all ranks together. `prepare` is not timed.
double time_once(const Work& prepare, const Work& work);

/// The same, and the part until `work` returns.
struct Seconds {
  double whole, on_host;
};
Seconds time_with_host(const Work& prepare, const Work& work);

/// Launches what `work` queues as a CUDA graph. Throws in other builds.
Work as_graph(const Work& work);

/// The least that any solve costs.
void launch_empty_kernel();

/// The median of each phase's largest time over the ranks. This fences around every phase, so it
/// takes runs of its own. All zero while a Kokkos tool is loaded, whose hooks it would replace.
PhaseSeconds time_phases(int repeats, const Work& prepare, const Work& work);

/// Collective. The kernel that sweeps the rows in `work`, as the library's label names it, such as
/// "eliminate on teams". Empty while a Kokkos tool is loaded.
std::string main_kernel(const Work& prepare, const Work& work);

}  // namespace bench
