// The RoundQueue of NCCL. RCCL has the same calls, on HIP's streams.

#include <PascalTDMA/detail/group/Communicator.hpp>
#include <PascalTDMA/detail/group/RoundQueue.hpp>
#include <PascalTDMA/detail/runtime/Text.hpp>

#ifdef KOKKOS_ENABLE_HIP
#include <rccl/rccl.h>
#define PASCALTDMA_GPU(name) hip##name
#define PASCALTDMA_GPU_PROPERTIES hipDeviceProp_t
#else
#include <nccl.h>
#define PASCALTDMA_GPU(name) cuda##name
#define PASCALTDMA_GPU_PROPERTIES cudaDeviceProp
#endif

#include <algorithm>
#include <chrono>
#include <cstdlib>
#include <cstring>
#include <future>
#include <map>
#include <thread>
#include <utility>

namespace PascalTDMA::detail {
namespace {

using Stream = PASCALTDMA_GPU(Stream_t);
using Event = PASCALTDMA_GPU(Event_t);

void require_gpu(PASCALTDMA_GPU(Error_t) code) {
  if (code != PASCALTDMA_GPU(Success))
    fail("the GPU failed in the nccl transport: ", PASCALTDMA_GPU(GetErrorString)(code));
}

void require_nccl(ncclResult_t code, const char* call) {
  if (code == ncclSuccess) return;
  fail(call, " failed: ", ncclGetErrorString(code), ": ", ncclGetLastError(nullptr));
}

/// Collective. NCCL would refuse only the ranks that share, and leave the others waiting.
void require_own_gpus(const Communicator& comm, int device) {
  PASCALTDMA_GPU_PROPERTIES properties{};
  comm.together([&] { require_gpu(PASCALTDMA_GPU(GetDeviceProperties)(&properties, device)); });
  // NCCL takes ranks with different host ids for different machines.
  const char* const host = std::getenv("NCCL_HOSTID");
  const std::string name = std::string(properties.uuid.bytes, sizeof(properties.uuid.bytes)) +
                           (host != nullptr ? host : "");
  const std::vector<Index> gpus =
      comm.gather_from_all(static_cast<Index>(std::hash<std::string>()(name)));
  std::map<Index, int> users;
  for (int rank = 0; rank < comm.size(); ++rank) {
    const auto [user, is_first] = users.emplace(gpus[rank], rank);
    if (!is_first)
      fail("the transport nccl needs a GPU for each rank, but the ranks ", user->second, " and ",
           rank, " share one");
  }
}

/// NCCL's communicator and buffers, which all plans of one MPI communicator share.
class NcclComm {
 public:
  /// Collective.
  NcclComm(const Communicator& comm, int device) {
    require_own_gpus(comm, device);
    ncclUniqueId id{};
    comm.together([&] {
      require_gpu(PASCALTDMA_GPU(SetDevice)(device));
      if (comm.rank() == 0) require_nccl(ncclGetUniqueId(&id), "ncclGetUniqueId");
    });
    std::memcpy(id.internal, comm.broadcast({id.internal, sizeof(id.internal)}, 0).data(),
                sizeof(id.internal));
    // It blocks until all ranks have come. On a thread of its own, this one can hear of their
    // failures.
    std::packaged_task<ncclComm_t()> start([device, id, ranks = comm.size(), rank = comm.rank()] {
      ncclComm_t handle = nullptr;
      require_gpu(PASCALTDMA_GPU(SetDevice)(device));
      require_nccl(ncclCommInitRank(&handle, ranks, id, rank), "ncclCommInitRank");
      return handle;
    });
    std::future<ncclComm_t> started = start.get_future();
    try {
      comm.together([&] { std::thread(std::move(start)).detach(); });
      comm.wait_together([&] {
        if (started.valid() &&
            started.wait_for(std::chrono::milliseconds(1)) == std::future_status::ready)
          handle_ = started.get();
        return handle_ != nullptr;
      });
    } catch (const Error&) {
      abort();
      throw;
    }
  }

  NcclComm(const NcclComm&) = delete;
  NcclComm& operator=(const NcclComm&) = delete;

  ~NcclComm() { end(); }

  void end() {
    // NCCL would wait for ever for a graph that its user has not destroyed.
    if (handle_ != nullptr && !is_in_graph_) ncclCommDestroy(handle_);
    handle_ = nullptr;
  }

  /// After an error, only this ends NCCL's kernels.
  void abort() {
    has_failed_ = true;
    if (handle_ == nullptr) return;
    // It ends the kernels at once, but then waits for graphs as `end` would.
    std::thread thread(ncclCommAbort, std::exchange(handle_, nullptr));
    is_in_graph_ ? thread.detach() : thread.join();
  }

  bool has_failed() const { return has_failed_; }

  void enqueue(const QueuedRound& round, Stream stream) {
    require_healthy();
    PASCALTDMA_GPU(StreamCaptureStatus) capture{};
    require_gpu(PASCALTDMA_GPU(StreamIsCapturing)(stream, &capture));
    is_in_graph_ = is_in_graph_ || capture != PASCALTDMA_GPU(StreamCaptureStatusNone);

    // A group keeps the first error of its calls, and returns it at its end.
    ncclGroupStart();
    if (Index* const words = round.least.data())
      ncclAllReduce(words, words, round.least.size(), ncclInt64, ncclMin, handle_, stream);
    const auto add = [&](const MessageBuffer& buffer, auto call) {
      for (const Message& message : buffer.messages) {
        const std::size_t bytes = message.records.count * round.record_bytes;
        if (bytes > 0)
          call(buffer.at(message, round.record_bytes), bytes, ncclInt8, message.rank, handle_,
               stream);
      }
    };
    add(round.out, ncclSend);
    add(round.in, ncclRecv);
    abort_unless_success(ncclGroupEnd());
  }

  void require_healthy() {
    if (has_failed_) fail("NCCL has failed before on this communicator");
    ncclResult_t code = ncclSuccess;
    if (handle_ != nullptr) abort_unless_success(ncclCommGetAsyncError(handle_, &code));
    abort_unless_success(code);
  }

 private:
  void abort_unless_success(ncclResult_t code) {
    if (code != ncclSuccess) abort();
    require_nccl(code, "an exchange through NCCL");
  }

  ncclComm_t handle_ = nullptr;
  bool is_in_graph_ = false, has_failed_ = false;
};

/// Collective.
std::shared_ptr<NcclComm> shared_nccl(const Communicator& comm, int device) {
  using ByDevice = std::map<int, std::shared_ptr<NcclComm>>;
  std::shared_ptr<void>& shared = comm.shared();
  if (!shared) shared = std::make_shared<ByDevice>();
  std::shared_ptr<NcclComm>& own = (*static_cast<ByDevice*>(shared.get()))[device];
  if (comm.minimum(own && !own->has_failed() ? 1 : 0) == 1) return own;
  own = std::make_shared<NcclComm>(comm, device);
  // MPI's communicator may outlive Kokkos, and with it the device's context.
  Kokkos::push_finalize_hook([weak = std::weak_ptr(own)] {
    if (const auto nccl = weak.lock()) nccl->end();
  });
  return own;
}

class NcclQueue final : public RoundQueue {
 public:
  NcclQueue(std::shared_ptr<NcclComm> nccl, int device, Stream stream)
      : nccl_(std::move(nccl)), stream_(stream) {
    require_gpu(PASCALTDMA_GPU(SetDevice)(device));
    // At the same priority, NCCL's kernel would wait until all teams of a sweep have started.
    int highest = 0;
    require_gpu(PASCALTDMA_GPU(DeviceGetStreamPriorityRange)(nullptr, &highest));
    require_gpu(PASCALTDMA_GPU(StreamCreateWithPriority)(
        &beside_, PASCALTDMA_GPU(StreamNonBlocking), highest));
    require_gpu(PASCALTDMA_GPU(EventCreateWithFlags)(&event_, PASCALTDMA_GPU(EventDisableTiming)));
  }

  NcclQueue(const NcclQueue&) = delete;
  NcclQueue& operator=(const NcclQueue&) = delete;

  ~NcclQueue() override {
    static_cast<void>(PASCALTDMA_GPU(EventDestroy)(event_));
    static_cast<void>(PASCALTDMA_GPU(StreamDestroy)(beside_));
  }

  void enqueue(const QueuedRound& round) override { nccl_->enqueue(round, stream_); }

  void enqueue_beside(const QueuedRound& round) override {
    order(stream_, beside_);
    nccl_->enqueue(round, beside_);
    is_forked_ = true;
  }

  void join() override {
    if (std::exchange(is_forked_, false)) order(beside_, stream_);
  }

  bool is_idle() override {
    const auto state = PASCALTDMA_GPU(StreamQuery)(stream_);
    nccl_->require_healthy();
    if (state == PASCALTDMA_GPU(ErrorNotReady)) return false;
    require_gpu(state);
    return true;
  }

  void abort() override { nccl_->abort(); }

 private:
  void order(Stream earlier, Stream later) const {
    require_gpu(PASCALTDMA_GPU(EventRecord)(event_, earlier));
    require_gpu(PASCALTDMA_GPU(StreamWaitEvent)(later, event_, 0));
  }

  std::shared_ptr<NcclComm> nccl_;
  Stream stream_, beside_ = nullptr;
  Event event_ = nullptr;
  bool is_forked_ = false;
};

}  // namespace

std::unique_ptr<RoundQueue> make_nccl_queue(const Communicator& comm, int device, void* stream) {
  const std::shared_ptr<NcclComm> nccl = shared_nccl(comm, device);
  std::unique_ptr<RoundQueue> queue;
  comm.together(
      [&] { queue = std::make_unique<NcclQueue>(nccl, device, static_cast<Stream>(stream)); });
  return queue;
}

}  // namespace PascalTDMA::detail
