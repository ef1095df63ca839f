#pragma once

#include <memory>
#include <utility>

namespace PascalTDMA::detail {

/// The one owner of an object. After a move it can still reach the object while that lives.
template <class T>
class Handle {
 public:
  Handle() = default;
  explicit Handle(std::shared_ptr<T> object) : owned_(std::move(object)), known_(owned_) {}
  Handle(Handle&& other) noexcept : owned_(std::move(other.owned_)), known_(owned_) {}
  Handle& operator=(Handle&& other) noexcept {
    owned_ = std::move(other.owned_);
    known_ = owned_;
    return *this;
  }

  bool owns() const { return owned_ != nullptr; }

  /// Null once the object is gone.
  T* get() const { return owns() ? owned_.get() : known_.lock().get(); }

 private:
  std::shared_ptr<T> owned_;
  std::weak_ptr<T> known_;
};

}  // namespace PascalTDMA::detail
