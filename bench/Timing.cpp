#include "Timing.hpp"

#include "Problem.hpp"
#include "Ranks.hpp"

#include <PascalTDMA/Error.hpp>

#include <Kokkos_Core.hpp>

#include <algorithm>
#include <memory>
#include <stdexcept>
#include <string>
#include <vector>

namespace bench {
namespace {

void line_up(const Work& prepare) {
  prepare();
  Exec().fence("bench::inputs restored");
  MPI_Barrier(MPI_COMM_WORLD);
}

// Kokkos' hooks are plain functions, so their state is global.
struct PhaseClock {
  Kokkos::Timer timer;
  std::size_t phase = 0;
  PhaseSeconds seconds{};
};

PhaseClock& phase_clock() {
  static PhaseClock clock;
  return clock;
}

void enter_phase(const char* region) {
  PhaseClock& clock = phase_clock();
  const std::string_view name = std::string_view(region).substr(sizeof("PascalTDMA::") - 1);
  clock.phase = std::ranges::find(phase_names, name) - phase_names.begin();
  clock.timer.reset();
}

void leave_phase() {
  Exec().fence("bench::phase ended");
  PhaseClock& clock = phase_clock();
  clock.seconds.at(clock.phase) += clock.timer.seconds();
}

}  // namespace

Timing summarise(std::vector<double> samples) {
  largest_over_ranks(samples);
  std::ranges::sort(samples);
  const double median = (samples[(samples.size() - 1) / 2] + samples[samples.size() / 2]) / 2;
  return {median, samples.front(), samples.back()};
}

Seconds time_with_host(const Work& prepare, const Work& work) {
  const Exec exec;
  line_up(prepare);
  const Kokkos::Timer timer;
  work();
  const double on_host = timer.seconds();
  exec.fence("bench::work ended");
  return {timer.seconds(), on_host};
}

double time_once(const Work& prepare, const Work& work) {
  return time_with_host(prepare, work).whole;
}

Work as_graph([[maybe_unused]] const Work& work) {
#ifdef KOKKOS_ENABLE_CUDA
  const auto require = [](cudaError_t code) {
    if (code != cudaSuccess)
      throw std::runtime_error(std::string("--graph: ") + cudaGetErrorString(code));
  };
  cudaStream_t stream = Exec().cuda_stream();
  cudaGraph_t graph = nullptr;
  cudaGraphExec_t replay = nullptr;
  require(cudaStreamBeginCapture(stream, cudaStreamCaptureModeGlobal));
  work();
  require(cudaStreamEndCapture(stream, &graph));
  require(cudaGraphInstantiateWithFlags(&replay, graph, 0));
  require(cudaGraphDestroy(graph));
  return [=, owned = std::shared_ptr<CUgraphExec_st>(replay, cudaGraphExecDestroy)] {
    require(cudaGraphLaunch(owned.get(), stream));
  };
#else
  throw PascalTDMA::Error("--graph needs a build with Cuda");
#endif
}

void launch_empty_kernel() {
  Kokkos::parallel_for("bench::empty", Range(0, 1), KOKKOS_LAMBDA(Index){});
}

PhaseSeconds time_phases(int repeats, const Work& prepare, const Work& work) {
  namespace tools = Kokkos::Tools::Experimental;
  PhaseSeconds medians{};
  if (Kokkos::Tools::profileLibraryLoaded()) return medians;
  std::array<std::vector<double>, phase_names.size()> samples;
  tools::set_push_region_callback(enter_phase);
  tools::set_pop_region_callback(leave_phase);
  for (int run = 0; run < repeats; ++run) {
    line_up(prepare);
    phase_clock().seconds = {};
    work();
    for (std::size_t phase = 0; phase < samples.size(); ++phase) {
      samples[phase].push_back(phase_clock().seconds[phase]);
    }
  }
  tools::set_push_region_callback(nullptr);
  tools::set_pop_region_callback(nullptr);
  std::ranges::transform(samples, medians.begin(),
                         [](const auto& seconds) { return summarise(seconds).median; });
  return medians;
}

std::string main_kernel(const Work& prepare, const Work& work) {
  namespace tools = Kokkos::Tools::Experimental;
  if (Kokkos::Tools::profileLibraryLoaded()) return "";
  static std::string name;
  static bool is_named;
  name.clear();
  is_named = false;
  line_up(prepare);
  tools::set_begin_parallel_for_callback([](const char* text, std::uint32_t, std::uint64_t*) {
    const std::string_view label = text;
    const std::size_t colon = label.find(": ");
    if (colon == std::string_view::npos) {
      if (name.empty()) name = label.substr(sizeof("PascalTDMA::") - 1);
    } else if (!is_named && label.find(": merge") == std::string_view::npos) {
      is_named = label.starts_with("PascalTDMA::quick");
      name = label.substr(colon + 2);
    }
  });
  work();
  tools::set_begin_parallel_for_callback(nullptr);
  return name;
}

}  // namespace bench
