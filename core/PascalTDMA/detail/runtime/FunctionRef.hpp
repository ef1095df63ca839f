#pragma once

#include <utility>

namespace PascalTDMA::detail {

template <class Signature>
class FunctionRef;

/// Refers to a callable that outlives it. A std::function would allocate, and add eight functions
/// to the user's file for each call.
template <class Result, class... Arguments>
class FunctionRef<Result(Arguments...)> {
 public:
  template <class Function>
  FunctionRef(const Function& function)
      : function_(&function), call_([](const void* own, Arguments... arguments) -> Result {
          return (*static_cast<const Function*>(own))(std::forward<Arguments>(arguments)...);
        }) {}

  Result operator()(Arguments... arguments) const {
    return call_(function_, std::forward<Arguments>(arguments)...);
  }

 private:
  const void* function_;
  Result (*call_)(const void*, Arguments...);
};

}  // namespace PascalTDMA::detail
