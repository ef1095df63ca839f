// The members of Communicator that would call MPI. One rank has nothing to tell itself.

#include <PascalTDMA/detail/group/Communicator.hpp>

#include <PascalTDMA/detail/runtime/Text.hpp>

namespace PascalTDMA::detail {

MpiComm from_fortran(int /*handle*/) { return {}; }

Communicator::Communicator(const Ranks& ranks) {
  if (ranks) fail("a communicator was given but PascalTDMA was built without MPI");
}

Communicator::~Communicator() = default;

void Communicator::abort_for_memory() const {}

void Communicator::minimum(std::span<Index> /*values*/) const {}
void Communicator::maximum(std::span<double> /*values*/) const {}
void Communicator::sum(std::span<double> /*values*/) const {}
void Communicator::bitwise_or(std::span<std::uint32_t> /*words*/) const {}

std::vector<Index> Communicator::gather_from_all(Index value) const {
  return std::vector<Index>(size_, value);
}

// NOLINTNEXTLINE(readability-convert-member-functions-to-static): it has a twin
std::string Communicator::broadcast(std::string text, int /*root*/) const { return text; }

void Communicator::move_collectively(const MessageBuffer& /*out*/, const MessageBuffer& /*in*/,
                                     std::size_t /*record_bytes*/) const {}
void Communicator::move_pairwise(const MessageBuffer& /*out*/, const MessageBuffer& /*in*/,
                                 std::size_t /*record_bytes*/) const {}

}  // namespace PascalTDMA::detail
