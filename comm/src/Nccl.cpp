// The RoundQueue of NCCL. RCCL has the same calls, on HIP's streams.

#include <PascalTDMA/detail/channel/RoundQueue.hpp>
#include <PascalTDMA/detail/group/Communicator.hpp>
#include <PascalTDMA/detail/runtime/Text.hpp>

#ifdef KOKKOS_ENABLE_HIP
#include <rccl/rccl.h>
#define PASCALTDMA_GPU(name) hip##name
#else
#include <nccl.h>
#define PASCALTDMA_GPU(name) cuda##name
#endif

#include <cstring>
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

/// NCCL's communicator and buffers, which all plans of one MPI communicator share.
class NcclComm {
 public:
  /// Collective.
  NcclComm(const Communicator& comm, int device) {
    ncclUniqueId id{};
    comm.together([&] {
      require_gpu(PASCALTDMA_GPU(SetDevice)(device));
      if (comm.rank() == 0) require_nccl(ncclGetUniqueId(&id), "ncclGetUniqueId");
    });
    std::memcpy(id.internal, comm.broadcast({id.internal, sizeof(id.internal)}, 0).data(),
                sizeof(id.internal));
    comm.together([&] {
      require_nccl(ncclCommInitRank(&handle_, comm.size(), id, comm.rank()),
                   "each rank needs a GPU of its own: ncclCommInitRank");
    });
  }

  NcclComm(const NcclComm&) = delete;
  NcclComm& operator=(const NcclComm&) = delete;

  ~NcclComm() {
    // NCCL would wait for ever for a graph that its user has not destroyed.
    if (handle_ != nullptr && !is_in_graph_) ncclCommDestroy(handle_);
  }

  bool has_failed() const { return handle_ == nullptr; }

  void enqueue(const QueuedRound& round, Stream stream) {
    if (has_failed()) fail("NCCL has failed before on this communicator");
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
    require_nccl(ncclGroupEnd(), "an exchange through NCCL");
  }

  /// After an error in the network, only an abort ends NCCL's kernels.
  void require_healthy() {
    ncclResult_t code = ncclSuccess;
    if (!has_failed()) require_nccl(ncclCommGetAsyncError(handle_, &code), "ncclCommGetAsyncError");
    if (code == ncclSuccess) return;
    // The abort ends the kernels at once, but then waits for graphs as the destructor would.
    std::thread abort(ncclCommAbort, std::exchange(handle_, nullptr));
    is_in_graph_ ? abort.detach() : abort.join();
    require_nccl(code, "an exchange through NCCL");
  }

 private:
  ncclComm_t handle_ = nullptr;
  bool is_in_graph_ = false;
};

/// Collective.
std::shared_ptr<NcclComm> shared_nccl(const Communicator& comm, int device) {
  using ByDevice = std::map<int, std::shared_ptr<NcclComm>>;
  std::shared_ptr<void>& shared = comm.shared();
  if (!shared) shared = std::make_shared<ByDevice>();
  std::shared_ptr<NcclComm>& own = (*static_cast<ByDevice*>(shared.get()))[device];
  if (comm.minimum(own && !own->has_failed() ? 1 : 0) == 0)
    own = std::make_shared<NcclComm>(comm, device);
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

  void wait() override {
    for (;; std::this_thread::yield()) {
      const auto state = PASCALTDMA_GPU(StreamQuery)(stream_);
      nccl_->require_healthy();
      if (state != PASCALTDMA_GPU(ErrorNotReady)) return require_gpu(state);
    }
  }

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
