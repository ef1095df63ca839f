#include "Runtime.hpp"

#include "Device.hpp"

#include <Kokkos_Core.hpp>

#include <algorithm>
#include <cstdlib>
#include <mutex>
#include <optional>
#include <vector>

namespace PascalTDMA::detail {
namespace {

struct Runtime {
  std::recursive_mutex mutex;
  bool started_kokkos = false;
  std::optional<ResetWitness> witness;  ///< from the first use on
  std::vector<std::shared_ptr<void>> held;

  /// After a reset, Kokkos would abort on anything that it frees.
  bool may_free() const { return witness && !witness->saw_reset(); }
};

/// Never destroyed: a static plan's destructor may run after any other's.
Runtime& runtime() {
  static Runtime& instance = *new Runtime;
  return instance;
}

void let_go_of_all() {
  const std::scoped_lock lock(runtime().mutex);
  while (!runtime().held.empty()) runtime().held.pop_back();
  runtime().witness.reset();
}

}  // namespace

void start_kokkos() {
  const std::scoped_lock lock(runtime().mutex);
  if (Kokkos::is_finalized()) fail("Kokkos is already finalised");
  if (!Kokkos::is_initialized()) {
    Kokkos::initialize(settings_for_current_device().set_disable_warnings(true));
    runtime().started_kokkos = true;
    std::atexit([] { end_kokkos(); });
  }
  require_current_device();
  if (runtime().witness) {
    if (!runtime().may_free()) fail("the device has been reset, which Kokkos cannot survive");
    return;
  }
  runtime().witness.emplace();
  Kokkos::push_finalize_hook(let_go_of_all);
}

void end_kokkos() noexcept {
  const std::scoped_lock lock(runtime().mutex);
  if (runtime().started_kokkos && runtime().may_free()) Kokkos::finalize();
}

void hold_while_kokkos_runs(std::shared_ptr<void> object) {
  const std::scoped_lock lock(runtime().mutex);
  runtime().held.push_back(std::move(object));
}

void let_go(const void* object) noexcept {
  if (object == nullptr) return;
  const std::scoped_lock lock(runtime().mutex);
  if (!runtime().may_free()) return;
  std::erase_if(runtime().held, [&](const auto& held) { return held.get() == object; });
}

}  // namespace PascalTDMA::detail
