#pragma once

#include <PascalTDMA/detail/runtime/Instance.hpp>

#include <algorithm>
#include <memory>
#include <mutex>
#include <vector>

namespace PascalTDMA::detail {

/// Orders the writing and reading of one buffer by several execution space instances. Work on one
/// instance is in order already, and costs no fence.
///
/// An instance that has expired has no work left: its plan has freed Views, which waits for all.
class InstanceOrder {
 public:
  void before_write(const std::shared_ptr<const Instance>& writer) {
    const std::scoped_lock lock(mutex_);
    for (const auto& user : users_) wait_for(user, *writer);
    users_.assign(1, writer);
  }

  void before_read(const std::shared_ptr<const Instance>& reader) {
    const std::scoped_lock lock(mutex_);
    if (std::ranges::any_of(users_, [&](const auto& user) { return user.lock() == reader; }))
      return;
    wait_for(users_.front(), *reader);
    users_.erase(std::remove_if(users_.begin() + 1, users_.end(),
                                [](const auto& user) { return user.expired(); }),
                 users_.end());
    users_.push_back(reader);
  }

 private:
  static void wait_for(const std::weak_ptr<const Instance>& user, const Instance& waiting) {
    const auto other = user.lock();
    if (other && *other != waiting) other->fence("PascalTDMA::factors change instance");
  }

  std::mutex mutex_;
  std::vector<std::weak_ptr<const Instance>> users_;  // the latest writer, then its readers
};

}  // namespace PascalTDMA::detail
