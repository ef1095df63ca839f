#include <PascalTDMA/detail/channel/Objection.hpp>

#include <algorithm>
#include <cstring>

namespace PascalTDMA::detail {
namespace {

/// A NaN as a double and as two floats, and still so with another last bit.
constexpr std::uint64_t objection = 0x7ffa5a5a7ffa5a5a;

std::uint64_t word_at(const std::byte* place) {
  std::uint64_t word = 0;
  std::memcpy(&word, place, sizeof(word));
  return word;
}

void set_word(std::byte* place, std::uint64_t word) { std::memcpy(place, &word, sizeof(word)); }

}  // namespace

bool move_unless_objected(const Communicator& comm, const MessageBuffer& out,
                          const MessageBuffer& in, std::size_t record_bytes, bool objects) {
  // An objector's own records may be sent yet.
  std::vector<std::uint64_t> replaced;
  for (const Message& message : out.messages) {
    std::byte* const first = out.at(message, record_bytes);
    const std::uint64_t word = word_at(first);
    if (objects) replaced.push_back(word);
    if (objects != (word == objection)) set_word(first, objects ? objection : objection + 1);
  }
  comm.move(Pattern::alltoallv, out, in, record_bytes);
  for (std::size_t k = 0; k < replaced.size(); ++k)
    set_word(out.at(out.messages[k], record_bytes), replaced[k]);
  return std::ranges::none_of(in.messages, [&](const Message& message) {
    return word_at(in.at(message, record_bytes)) == objection;
  });
}

}  // namespace PascalTDMA::detail
