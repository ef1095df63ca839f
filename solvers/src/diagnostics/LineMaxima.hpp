#pragma once

#include <PascalTDMA/detail/diagnostics/SolveContext.hpp>

namespace PascalTDMA::detail {

/// For each line number, a struct of doubles that kernels raise with atomic_max.
template <class Maxima>
class LineMaxima {
 public:
  LineMaxima(const SolveContext& context, Workspace& workspace)
      : context_(context),
        own_(workspace.take_zeros("line maxima",
                                  context.distribution.shape.lines() * sizeof(Maxima))),
        copy_(workspace.take("copy of line maxima", own_.bytes, Memory::host)) {}

  Maxima* on_device() const { return reinterpret_cast<Maxima*>(own_.data); }

  /// Collective. Waits for the kernels, and gives those of all ranks.
  std::span<const Maxima> combine() const {
    context_.exec().copy_to_host(copy_.data, own_.data, own_.bytes);
    context_.exec().fence("PascalTDMA::line maxima measured");
    context_.comm.maximum({reinterpret_cast<double*>(copy_.data), copy_.bytes / sizeof(double)});
    return {reinterpret_cast<const Maxima*>(copy_.data), copy_.bytes / sizeof(Maxima)};
  }

  /// After `combine`: lets kernels read its result.
  void publish() const { context_.exec().copy_from_host(own_.data, copy_.data, own_.bytes); }

  void clear() const { context_.exec().clear(own_.data, own_.bytes); }

 private:
  const SolveContext& context_;
  Buffer own_, copy_;
};

}  // namespace PascalTDMA::detail
