#include <PascalTDMA/detail/array/MemoryRegion.hpp>

#include <algorithm>
#include <bit>
#include <cstring>
#include <functional>
#include <numeric>
#include <span>
#include <vector>

#ifdef __ELF__
// They are null unless the user's program has AddressSanitizer.
// NOLINTBEGIN(bugprone-reserved-identifier, readability-identifier-naming)
extern "C" [[gnu::weak]] void* __asan_get_current_fake_stack();
extern "C" [[gnu::weak]] void* __asan_addr_is_in_fake_stack(void* stack, void* address,
                                                            void** first, void** end);
// NOLINTEND(bugprone-reserved-identifier, readability-identifier-naming)
#endif

namespace PascalTDMA::detail {
namespace {

/// Any multiple of `stride` from 0 to `most` times.
struct Term {
  Index stride, most;
};

/// The same bytes without a negative stride, which a C or Fortran array can have.
MemoryRegion ascending(MemoryRegion view) {
  for (int dimension = 0; dimension < view.layout.rank; ++dimension) {
    Index& stride = view.layout.strides[dimension];
    if (stride >= 0) continue;
    view.address += (view.layout.extents[dimension] - 1) * stride * view.cell_bytes;
    stride = -stride;
  }
  return view;
}

/// From the first byte to the last; negative without cells.
Index span_of(const MemoryRegion& view) {
  Index reach = view.cell_bytes - 1;
  for (int dimension = 0; dimension < view.layout.rank; ++dimension) {
    const Index extent = view.layout.extents[dimension];
    if (extent == 0) return -1;
    reach += (extent - 1) * view.layout.strides[dimension] * view.cell_bytes;
  }
  return reach;
}

void add_terms(const MemoryRegion& view, std::vector<Term>& terms) {
  const auto add = [&](Index stride, Index most) {
    if (stride == 0 || most == 0) return;
    const auto same = std::ranges::find(terms, stride, &Term::stride);
    (same == terms.end() ? terms.emplace_back(Term{stride, 0}) : *same).most += most;
  };
  add(1, view.cell_bytes - 1);
  for (int dimension = 0; dimension < view.layout.rank; ++dimension) {
    add(view.layout.strides[dimension] * view.cell_bytes, view.layout.extents[dimension] - 1);
  }
}

/// Whether terms in falling order of stride can add up to `sum`. The last, of stride 1, is a byte
/// within the cells.
bool can_reach(std::span<const Term> terms, Index sum, Index& tries) {
  if (terms.size() <= 1) return sum <= (terms.empty() ? 0 : terms.front().most);
  Index divisor = 0;
  Index reach = 0;
  for (const Term& term : terms) {
    if (term.stride > 1) divisor = std::gcd(divisor, term.stride);
    reach += term.stride * term.most;
  }
  if (sum % divisor > terms.back().most) return false;

  const auto [stride, most] = terms.front();
  const Index rest = reach - stride * most;
  const Index fewest = divide_up(std::max<Index>(sum - rest, 0), stride);
  for (Index count = std::min(most, sum / stride); count >= fewest && tries > 0; --count) {
    if (can_reach(terms.subspan(1), sum - count * stride, --tries)) return true;
  }
  return false;
}

bool is_local_variable(std::intptr_t address) {
  constexpr std::intptr_t stack_bytes = 8 << 20;
  const auto here = reinterpret_cast<std::intptr_t>(__builtin_frame_address(0));
#ifdef __ELF__
  // The sanitizer keeps local variables apart from the stack.
  if (&__asan_get_current_fake_stack != nullptr &&
      __asan_addr_is_in_fake_stack(__asan_get_current_fake_stack(), std::bit_cast<void*>(address),
                                   nullptr, nullptr) != nullptr)
    return true;
#endif
  return address >= here && address < here + stack_bytes;
}

}  // namespace

bool coincide(const MemoryRegion& a, const MemoryRegion& b) {
  for (int dimension = 0; dimension < a.layout.rank; ++dimension) {
    const bool steps = a.layout.extents[dimension] > 1;
    if (steps && a.layout.strides[dimension] != b.layout.strides[dimension]) return false;
  }
  return a.address == b.address;
}

bool overlap(const MemoryRegion& one, const MemoryRegion& other) {
  const MemoryRegion a = ascending(one);
  const MemoryRegion b = ascending(other);
  const Index a_reach = span_of(a);
  const Index b_reach = span_of(b);
  // A common byte lies some way after a's first and some way before b's last.
  const Index distance = b.address + b_reach - a.address;
  if (a_reach < 0 || b_reach < 0 || distance < 0 || distance > a_reach + b_reach) return false;

  std::vector<Term> terms{{1, 0}};
  add_terms(a, terms);
  add_terms(b, terms);
  std::ranges::sort(terms, std::greater(), &Term::stride);
  Index tries = 100000;
  return can_reach(terms, distance, tries);
}

bool may_lead_to(const MemoryRegion& region, std::span<const std::byte> object) {
  const MemoryRegion cells = ascending(region);
  const Index reach = span_of(cells);
  // A halo is a few cells deep. Another array of this size starts further away.
  Index halo = 0;
  for (int dimension = 0; dimension < cells.layout.rank; ++dimension)
    halo += 8 * cells.layout.strides[dimension] * cells.cell_bytes;
  const std::intptr_t first = cells.address - std::min(halo, reach);
  for (std::intptr_t word = 0; object.size() >= sizeof(word) && reach >= 0;
       object = object.subspan(sizeof(word))) {
    std::memcpy(&word, object.data(), sizeof(word));
    if ((word >= first && word <= cells.address + reach) || is_local_variable(word)) return true;
  }
  return false;
}

}  // namespace PascalTDMA::detail
