// The members of Communicator that call MPI.

#include <PascalTDMA/detail/group/Communicator.hpp>

#include <PascalTDMA/detail/runtime/Text.hpp>

#include <algorithm>
#include <array>
#include <cstdio>

namespace PascalTDMA::detail {
namespace {

// Matters only where the user's communicator returns errors instead of aborting.
void require_success(int code, const char* call) {
  if (code == MPI_SUCCESS) return;
  std::array<char, MPI_MAX_ERROR_STRING> text{};
  int length = 0;
  MPI_Error_string(code, text.data(), &length);
  fail(call, " failed: ", text.data());
}

bool mpi_has_started() {
  int started = 0;
  MPI_Initialized(&started);
  return started != 0;
}

bool mpi_has_ended() {
  int ended = 0;
  MPI_Finalized(&ended);
  return ended != 0;
}

void require_not_ended() {
  if (mpi_has_ended()) fail("MPI is already finalised");
}

int split_directions(MPI_Comm comm) {
  int topology = MPI_UNDEFINED;
  require_success(MPI_Topo_test(comm, &topology), "MPI_Topo_test");
  if (topology != MPI_CART) return 1;
  int directions = 0;
  require_success(MPI_Cartdim_get(comm, &directions), "MPI_Cartdim_get");
  if (directions <= 1) return directions;
  std::vector<int> ranks(directions);
  std::vector<int> periods(directions);
  std::vector<int> coordinates(directions);
  require_success(MPI_Cart_get(comm, directions, ranks.data(), periods.data(), coordinates.data()),
                  "MPI_Cart_get");
  return static_cast<int>(std::ranges::count_if(ranks, [](int count) { return count > 1; }));
}

bool allows_other_threads() {
  int level = MPI_THREAD_SINGLE;
  MPI_Query_thread(&level);
  return level >= MPI_THREAD_SERIALIZED;
}

bool is_main_thread() {
  int is_main = 0;
  MPI_Is_thread_main(&is_main);
  return is_main != 0;
}

/// MPI has a limited number of communicators, and by default aborts when they run out.
MPI_Comm duplicate(MPI_Comm comm) {
  MPI_Errhandler users = MPI_ERRHANDLER_NULL;
  require_success(MPI_Comm_get_errhandler(comm, &users), "MPI_Comm_get_errhandler");
  MPI_Comm_set_errhandler(comm, MPI_ERRORS_RETURN);
  MPI_Comm copy = MPI_COMM_NULL;
  const int code = MPI_Comm_dup(comm, &copy);
  MPI_Comm_set_errhandler(comm, users);
  if (code == MPI_SUCCESS) MPI_Comm_set_errhandler(copy, users);
  MPI_Errhandler_free(&users);
  require_success(code,
                  "there may be too many plans, each of which holds a communicator: MPI_Comm_dup");
  return copy;
}

using SharedPlace = std::shared_ptr<std::shared_ptr<void>>;

/// An attribute of `comm`, which its duplicates do not inherit. It is set to `fresh` at first.
SharedPlace shared_place(MPI_Comm comm, const SharedPlace& fresh) {
  static const int key = [] {
    const auto release = [](MPI_Comm /*comm*/, int /*key*/, void* place, void* /*state*/) {
      delete static_cast<SharedPlace*>(place);
      return MPI_SUCCESS;
    };
    int made = MPI_KEYVAL_INVALID;
    MPI_Comm_create_keyval(MPI_COMM_NULL_COPY_FN, release, &made, nullptr);
    return made;
  }();
  void* place = nullptr;
  int is_set = 0;
  require_success(MPI_Comm_get_attr(comm, key, static_cast<void*>(&place), &is_set),
                  "MPI_Comm_get_attr");
  if (is_set != 0) return *static_cast<SharedPlace*>(place);
  require_success(MPI_Comm_set_attr(comm, key, new SharedPlace(fresh)), "MPI_Comm_set_attr");
  return fresh;
}

// Every rank of a communicator reaches the same verdict without a message.
void require_usable(MPI_Comm comm) {
  if (comm == MPI_COMM_NULL) fail("comm is MPI_COMM_NULL; for one rank, pass no communicator");
  int is_inter = 0;
  require_success(MPI_Comm_test_inter(comm, &is_inter), "MPI_Comm_test_inter");
  if (is_inter != 0) fail("comm is an intercommunicator but must be an intracommunicator");
  if (const int directions = split_directions(comm); directions > 1) {
    fail("comm is a Cartesian communicator split in ", directions,
         " directions but lines run along 1; pass the ranks of that one, from MPI_Cart_sub");
  }
}

int words_in(Index records, std::size_t record_bytes) {
  return static_cast<int>(records * (record_bytes / Communicator::word_bytes(record_bytes)));
}

MPI_Datatype word_type(std::size_t record_bytes) {
  return Communicator::word_bytes(record_bytes) == 8 ? MPI_INT64_T : MPI_INT32_T;
}

/// A MessageBuffer as MPI_Alltoallv takes it.
struct Blocks {
  Blocks(const MessageBuffer& buffer, int ranks, std::size_t record_bytes)
      : counts(ranks), offsets(ranks) {
    for (const Message& message : buffer.messages) {
      counts[message.rank] = words_in(message.records.count, record_bytes);
      offsets[message.rank] = words_in(message.records.first, record_bytes);
    }
  }

  std::vector<int> counts, offsets;
};

}  // namespace

MpiComm from_fortran(int handle) {
  return mpi_has_started() && !mpi_has_ended() ? MPI_Comm_f2c(handle) : MPI_COMM_NULL;
}

Communicator::Communicator(const Ranks& ranks) {
  if (!ranks) return;
  const MPI_Comm& comm = *ranks;
  if (!mpi_has_started())
    fail("MPI is not initialised; call MPI_Init first, or pass no communicator");
  require_not_ended();
  if (!allows_other_threads()) {
    if (!is_main_thread()) fail(other_thread_message);
    only_thread_ = std::this_thread::get_id();
  }
  require_usable(comm);
  require_success(MPI_Comm_rank(comm, &rank_), "MPI_Comm_rank");
  require_success(MPI_Comm_size(comm, &size_), "MPI_Comm_size");
  shared_ = shared_place(comm, std::make_shared<std::shared_ptr<void>>());
  comm_ = duplicate(comm);
  uses_mpi_ = true;
  shared_place(comm_, shared_);
}

Communicator::~Communicator() {
  if (uses_mpi() && !mpi_has_ended()) MPI_Comm_free(&comm_);
}

void Communicator::abort_for_memory() const {
  std::fprintf(stderr, "PascalTDMA: rank %d of %d has run out of host memory\n", rank_, size_);
  MPI_Abort(comm_, 1);
}

void Communicator::minimum(std::span<Index> values) const {
  if (size_ == 1) return;
  // Every solve and check starts its communication here.
  require_not_ended();
  require_calling_thread();
  require_success(MPI_Allreduce(MPI_IN_PLACE, values.data(), static_cast<int>(values.size()),
                                MPI_INT64_T, MPI_MIN, comm_),
                  "MPI_Allreduce");
}

void Communicator::maximum(std::span<double> values) const {
  if (size_ == 1) return;
  require_success(MPI_Allreduce(MPI_IN_PLACE, values.data(), static_cast<int>(values.size()),
                                MPI_DOUBLE, MPI_MAX, comm_),
                  "MPI_Allreduce");
}

void Communicator::sum(std::span<double> values) const {
  // In pieces, which bounds MPI's count and its buffers.
  constexpr std::size_t most = 1 << 24;
  for (std::size_t first = 0; first < values.size() && size_ > 1; first += most) {
    const auto count = static_cast<int>(std::min(most, values.size() - first));
    require_success(
        MPI_Allreduce(MPI_IN_PLACE, values.data() + first, count, MPI_DOUBLE, MPI_SUM, comm_),
        "MPI_Allreduce");
  }
}

void Communicator::bitwise_or(std::span<std::uint32_t> words) const {
  if (size_ == 1) return;
  require_success(MPI_Allreduce(MPI_IN_PLACE, words.data(), static_cast<int>(words.size()),
                                MPI_UINT32_T, MPI_BOR, comm_),
                  "MPI_Allreduce");
}

std::vector<Index> Communicator::gather_from_all(Index value) const {
  std::vector<Index> values(size_, value);
  if (size_ == 1) return values;
  require_success(MPI_Allgather(&value, 1, MPI_INT64_T, values.data(), 1, MPI_INT64_T, comm_),
                  "MPI_Allgather");
  return values;
}

std::string Communicator::broadcast(std::string text, int root) const {
  if (size_ == 1) return text;
  int length = static_cast<int>(text.size());
  require_success(MPI_Bcast(&length, 1, MPI_INT, root, comm_), "MPI_Bcast");
  text.resize(length);
  require_success(MPI_Bcast(text.data(), length, MPI_CHAR, root, comm_), "MPI_Bcast");
  return text;
}

void Communicator::move_collectively(const MessageBuffer& out, const MessageBuffer& in,
                                     std::size_t record_bytes) const {
  const Blocks sent(out, size_, record_bytes);
  const Blocks received(in, size_, record_bytes);
  require_success(MPI_Alltoallv(out.buffer, sent.counts.data(), sent.offsets.data(),
                                word_type(record_bytes), in.buffer, received.counts.data(),
                                received.offsets.data(), word_type(record_bytes), comm_),
                  "MPI_Alltoallv");
}

void Communicator::move_pairwise(const MessageBuffer& out, const MessageBuffer& in,
                                 std::size_t record_bytes) const {
  if (size_ == 1) return;
  std::vector<MPI_Request> requests;
  const auto start = [&](const MessageBuffer& buffer, auto call, const char* name) {
    for (const Message& message : buffer.messages) {
      if (!travels(message)) continue;
      require_success(
          call(buffer.at(message, record_bytes), words_in(message.records.count, record_bytes),
               word_type(record_bytes), message.rank, 0, comm_, &requests.emplace_back()),
          name);
    }
  };
  start(in, MPI_Irecv, "MPI_Irecv");
  start(out, MPI_Isend, "MPI_Isend");
  std::vector<MPI_Status> statuses(requests.size());
  require_success(MPI_Waitall(static_cast<int>(requests.size()), requests.data(), statuses.data()),
                  "MPI_Waitall");
}

}  // namespace PascalTDMA::detail
