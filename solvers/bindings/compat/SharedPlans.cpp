// PaScaL_TDMA's Fortran plans are values, so their copies count the owners of one handle. They know
// it by a number: a copy that the compiler has made unseen then meets an error, and not freed
// memory.

#include <cstdint>
#include <map>
#include <mutex>

namespace PascalTDMA::detail {
namespace {

struct SharedPlan {
  void* handle;
  void (*destroy)(void*);
  int owners;
};

struct SharedPlans {
  std::mutex mutex;
  std::map<std::int64_t, SharedPlan> by_number;
  std::int64_t latest = 0;
};

SharedPlans& shared_plans() {
  static SharedPlans plans;
  return plans;
}

}  // namespace

extern "C" {

std::int64_t pascal_tdma_detail_share(void* handle, void (*destroy)(void*)) {
  auto& [mutex, plans, latest] = shared_plans();
  const std::scoped_lock lock(mutex);
  plans[++latest] = {handle, destroy, 1};
  return latest;
}

/// Returns the handle, or null once it has no owner.
void* pascal_tdma_detail_add_owners(std::int64_t number, int change) {
  auto& [mutex, plans, latest] = shared_plans();
  std::unique_lock lock(mutex);
  const auto place = plans.find(number);
  if (place == plans.end()) return nullptr;
  place->second.owners += change;
  const SharedPlan plan = place->second;
  if (plan.owners > 0) return plan.handle;
  plans.erase(place);
  lock.unlock();
  plan.destroy(plan.handle);
  return nullptr;
}

}  // extern "C"

}  // namespace PascalTDMA::detail
