#include "Runtime.hpp"

#include "Device.hpp"

#include <PascalTDMA/detail/group/DefaultThreads.hpp>
#include <PascalTDMA/detail/runtime/Spaces.hpp>

#include <Kokkos_Core.hpp>
#ifdef KOKKOS_ENABLE_OPENMP
#include <omp.h>
#endif

#include <algorithm>
#include <cstdlib>
#include <functional>
#include <list>
#include <mutex>
#include <optional>
#include <unordered_map>

namespace PascalTDMA::detail {
namespace {

struct Runtime {
  std::recursive_mutex mutex;
  bool started_kokkos = false;
  std::optional<ResetDetector> detector;  ///< from the first use on
  /// In the order of their making. All ranks free their communicators in the reverse of that.
  std::list<std::shared_ptr<void>> held;
  std::unordered_map<const void*, decltype(held)::iterator> places;

  /// After a reset, Kokkos would abort on anything that it frees.
  bool may_free() const { return detector && !detector->saw_reset(); }
};

/// Never destroyed: a static plan's destructor may run after any other's.
Runtime& runtime() {
  static Runtime& instance = *new Runtime;
  return instance;
}

void let_go_of_all() {
  const std::scoped_lock lock(runtime().mutex);
  runtime().places.clear();
  while (!runtime().held.empty()) runtime().held.pop_back();
  runtime().detector.reset();
}

bool in_parallel_region() {
#ifdef KOKKOS_ENABLE_OPENMP
  return omp_in_parallel() != 0;
#else
  return false;
#endif
}

void initialize_quietly() {
  Kokkos::InitializationSettings settings = settings_for_current_device();
  settings.set_disable_warnings(true);
  if (const std::optional<int> threads = default_threads()) settings.set_num_threads(*threads);
#ifdef KOKKOS_ENABLE_OPENMP
  // Kokkos would also set the threads of the caller's own regions.
  const int callers_threads = omp_get_max_threads();
  Kokkos::initialize(settings);
  omp_set_num_threads(callers_threads);
#else
  Kokkos::initialize(settings);
#endif
}

}  // namespace

void on_device_together(const Communicator& comm, const std::function<void()>& work) {
  try {
    comm.together(work);
  } catch (const Error& error) {
    throw DeviceError(error.what());
  }
}

void require_one_thread() {
  if (!runs_on_host<DefaultSpace> || !in_parallel_region()) return;
  fail("the call is inside an OpenMP parallel region but must be outside, to start its own");
}

void start_kokkos() {
  const std::scoped_lock lock(runtime().mutex);
  if (Kokkos::is_finalized()) throw DeviceError("Kokkos is already finalised");
  if (!Kokkos::is_initialized()) {
    initialize_quietly();
    runtime().started_kokkos = true;
    std::atexit([] { end_kokkos(); });
  }
  require_current_device();
  if (runtime().detector) {
    if (runtime().may_free()) return;
    throw DeviceError("the device has been reset, which Kokkos cannot survive");
  }
  runtime().detector.emplace();
  Kokkos::push_finalize_hook(let_go_of_all);
}

void end_kokkos() noexcept {
  const std::scoped_lock lock(runtime().mutex);
  // Kokkos refuses to end in a parallel region, from which a program may well exit.
  if (runtime().started_kokkos && runtime().may_free() && !in_parallel_region()) Kokkos::finalize();
}

void hold_while_kokkos_runs(std::shared_ptr<void> object) {
  const std::scoped_lock lock(runtime().mutex);
  const void* const address = object.get();
  runtime().places[address] = runtime().held.insert(runtime().held.end(), std::move(object));
}

void let_go(const void* object) noexcept {
  if (object == nullptr) return;
  const std::scoped_lock lock(runtime().mutex);
  if (!runtime().may_free()) return;
  if (const auto place = runtime().places.extract(object)) runtime().held.erase(place.mapped());
}

}  // namespace PascalTDMA::detail
