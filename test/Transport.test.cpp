#include "support/Fields.hpp"

#include <PascalTDMA/detail/channel/TransportChoice.hpp>

#if defined(OPEN_MPI) && __has_include(<mpi-ext.h>)
#include <mpi-ext.h>
#endif

#include <cstdlib>

namespace test::transport_tests {
namespace {

using tdma::Transport;

/// Sets PASCAL_TDMA_MPI_MODE for a scope.
class Mode {
 public:
  explicit Mode(const char* value) {
    if (const char* old = std::getenv(variable)) saved_ = old;
    setenv(variable, value, 1);
  }
  Mode(const Mode&) = delete;
  Mode& operator=(const Mode&) = delete;
  ~Mode() { setenv(variable, saved_.c_str(), 1); }

 private:
  static constexpr const char* variable = "PASCAL_TDMA_MPI_MODE";
  std::string saved_;
};

Transport chosen(const char* mode, Transport option = Transport::automatic) {
  const Mode scope(mode);
  return tdma::Plan(Exec(), MPI_COMM_WORLD, filled(3, 4, 0), {.transport = option}).transport();
}

/// Asks MPI itself.
bool reads_plan_memory() {
#if defined(KOKKOS_ENABLE_CUDA) && defined(OMPI_HAVE_MPI_EXT_CUDA)
  return MPIX_Query_cuda_support() == 1;
#else
  if (!tdma::detail::runs_on_host<Exec>) SKIP("knows only how to ask Open MPI about Cuda");
  return true;
#endif
}

TEST_CASE("The transport is direct unless MPI cannot reach the memory", "[ranks]") {
  const bool direct = reads_plan_memory();
  CHECK(chosen("") == (direct ? Transport::device : Transport::host));
  if (direct || rank_count() == 1) {
    CHECK(chosen("DEVICE") == Transport::device);
    CHECK(chosen("host", Transport::device) == Transport::device);
  } else {
    CHECK_THAT(error_of([] { chosen("device"); }), ContainsSubstring("cannot read GPU memory"));
  }
}

TEST_CASE("device is taken if MPI says yes, trusted if it says nothing, and refused if it says no",
          "[serial]") {
  using tdma::detail::usable_transport;
  CHECK(usable_transport(Transport::automatic, true) == Transport::device);
  CHECK(usable_transport(Transport::automatic, false) == Transport::host);
  CHECK(usable_transport(Transport::automatic, std::nullopt) == Transport::host);
  CHECK(usable_transport(Transport::host, true) == Transport::host);
  CHECK(usable_transport(Transport::device, std::nullopt) == Transport::device);
  CHECK_THAT(error_of([] { return usable_transport(Transport::device, false); }),
             ContainsSubstring("cannot read GPU memory"));
}

TEST_CASE("The environment sets the transport, and Options overrides it", "[ranks]") {
  CHECK(chosen("host") == Transport::host);
  CHECK(chosen("HoSt") == Transport::host);
  CHECK(chosen("", Transport::host) == Transport::host);
  CHECK(chosen("device", Transport::host) == Transport::host);
}

TEST_CASE("nccl is taken where there is one, and refused on every rank elsewhere", "[ranks]") {
  if (tdma::detail::Queues<Exec>::exist) {
    CHECK(chosen("NCCL") == Transport::nccl);
  } else {
    const std::string reason = tdma::detail::runs_on_host<Exec> ? "runs on a CPU" : "has no NCCL";
    CHECK_THAT(error_of([] { chosen("nccl"); }), ContainsSubstring(reason));
    CHECK_THAT(error_of([] { chosen("", Transport::nccl); }), ContainsSubstring(reason));
  }
}

TEST_CASE("A wrong PASCAL_TDMA_MPI_MODE on one rank is an error on all", "[ranks]") {
  CHECK(error_of([] { chosen(is_last_rank() ? "gpu" : ""); }) ==
        "Plan: PASCAL_TDMA_MPI_MODE is 'gpu' but must be 'host', 'device' or 'nccl' " +
            last_rank_text());
}

}  // namespace
TEST_CASE("Memory from a pool is staged unless the user insists", "[serial]") {
  using enum tdma::Transport;
  CHECK(tdma::detail::usable_transport(automatic, true, true) == host);
  CHECK(tdma::detail::usable_transport(device, true, true) == device);
}

}  // namespace test::transport_tests
