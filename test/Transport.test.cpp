#include "support/Fields.hpp"

#include <PascalTDMA/detail/channel/TransportChoice.hpp>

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

TEST_CASE("The transport is direct unless MPI cannot reach the memory", "[ranks]") {
  const bool direct = tdma::detail::runs_on_host<Exec> || tdma::detail::mpi_takes_gpu_memory();
  CHECK(chosen("") == (direct ? Transport::device : Transport::host));
}

TEST_CASE("The environment sets the transport, and Options overrides it", "[ranks]") {
  CHECK(chosen("host") == Transport::host);
  CHECK(chosen("HoSt") == Transport::host);
  CHECK(chosen("DEVICE") == Transport::device);
  CHECK(chosen("", Transport::host) == Transport::host);
  CHECK(chosen("host", Transport::device) == Transport::device);
}

TEST_CASE("A wrong PASCAL_TDMA_MPI_MODE on one rank is an error on all", "[ranks]") {
  CHECK(error_of([] { chosen(is_last_rank() ? "gpu" : ""); }) ==
        "Plan: PASCAL_TDMA_MPI_MODE is 'gpu' but must be 'host' or 'device' " + last_rank_text());
}

}  // namespace
}  // namespace test::transport_tests
