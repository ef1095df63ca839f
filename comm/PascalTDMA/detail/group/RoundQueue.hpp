#pragma once

// A transport that the host never waits for. Its rounds are queued on an execution space instance,
// as kernels are.

#include <pascal_tdma_config.h>
#include <PascalTDMA/detail/runtime/Instance.hpp>
#include <PascalTDMA/detail/schedule/Message.hpp>

#include <Kokkos_Core.hpp>

#include <cstddef>
#include <memory>
#include <span>

namespace PascalTDMA::detail {

class Communicator;

/// All ranks must queue the same rounds in the same order, and each Message must have the same size
/// at both its ends. Anything else hangs.
struct QueuedRound {
  MessageBuffer out{}, in{};
  std::size_t record_bytes = 0;
  std::span<Index> least{};  ///< words in the device's memory, which become the minima of all ranks
};

class RoundQueue {
 public:
  RoundQueue() = default;
  RoundQueue(const RoundQueue&) = delete;
  RoundQueue& operator=(const RoundQueue&) = delete;
  virtual ~RoundQueue() = default;

  /// After the kernels that are queued so far, and before all later ones.
  virtual void enqueue(const QueuedRound& round) = 0;

  /// The same, but the kernels up to the next `join` run beside it.
  virtual void enqueue_beside(const QueuedRound& round) = 0;
  virtual void join() = 0;

  /// Whether the instance has no work left. Throws if the transport has failed on this rank.
  virtual bool is_idle() = 0;

  /// Ends this rank's rounds, whose partners will never come.
  virtual void abort() = 0;
};

/// The RoundQueue of an execution space, which Transport::nccl asks for.
template <class Exec>
struct Queues {
  static constexpr bool exist = false;
};

#ifdef PASCALTDMA_HAS_NCCL
/// Collective. `stream` is a cudaStream_t or a hipStream_t of `device`.
std::unique_ptr<RoundQueue> make_nccl_queue(const Communicator& comm, int device, void* stream);

template <>
struct Queues<Kokkos::DefaultExecutionSpace> {
  static constexpr bool exist = true;

  static std::unique_ptr<RoundQueue> make(const Instance& instance, const Communicator& comm) {
    const auto& exec = instance.as<Kokkos::DefaultExecutionSpace>();
#ifdef KOKKOS_ENABLE_CUDA
    return make_nccl_queue(comm, exec.cuda_device(), exec.cuda_stream());
#else
    return make_nccl_queue(comm, exec.hip_device(), exec.hip_stream());
#endif
  }
};
#endif

}  // namespace PascalTDMA::detail
