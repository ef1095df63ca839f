#include <PascalTDMA/detail/diagnostics/FaultLog.hpp>

#include "diagnostics/CheckBounds.hpp"
#include "diagnostics/FaultMessages.hpp"
#include "diagnostics/Spoil.hpp"

#include <PascalTDMA/detail/runtime/Text.hpp>

namespace PascalTDMA::detail {
namespace {

constexpr std::string_view refused = "a solve was refused and left x unchanged on every rank: ";

struct StartSolve {
  KOKKOS_FUNCTION void operator()(Index /*only*/) const {
    head->is_stopped = false;
    head->least = own;
    head->least.replace_checksum(head->bounds_word());
  }

  LogHead* head;
  KindWords own;
};

struct StopUnlessAgreed {
  KOKKOS_FUNCTION void operator()(Index /*only*/) const {
    if (head->least.is_agreed()) return;
    if (!head->has_stop) head->first_stop = head->least;
    head->is_stopped = head->has_stop = true;
  }

  LogHead* head;
};

}  // namespace

FaultLog::FaultLog(Workspace& workspace, const Distribution& distribution)
    : exec_(&workspace.exec()),
      distribution_(&distribution),
      storage_(
          workspace.take_zeros("fault flags", sizeof(LogHead) + words() * sizeof(std::uint32_t))) {}

FaultFlags FaultLog::flags(const LineMap& line_number) const {
  return {.head = head(),
          .lines = {reinterpret_cast<std::uint32_t*>(head() + 1)},
          .all_rows = distribution_->all_rows,
          .line_number = line_number,
          .first_row = distribution_->first_row};
}

FaultFlags FaultLog::owner_flags(Index first_number) const {
  FaultFlags result = flags({.inner_stride = 1}).inherited();
  result.first_number = first_number;
  result.first_row = 0;
  return result;
}

// NOLINTNEXTLINE(readability-non-const-parameter): the kernel adds to it
void FaultLog::visit_bounds(const LineSystem& system, std::uint64_t* checksum) const {
  for_each_index("PascalTDMA::check bounds", *exec_,
                 divide_up(system.lines, CheckBounds::lines_per_thread),
                 CheckBounds{system.matrix.bounds, system.matrix.ends, system.lines,
                             !exec_->is_host(), flags(system.line_number), checksum});
}

void FaultLog::check_bounds(const LineSystem& system) const {
  if (system.matrix.bounds.exist && system.rows() > 0) visit_bounds(system, nullptr);
}

Adaptors FaultLog::adaptors_of(const LineSystem& system, bool is_queued) const {
  Adaptors adaptors = Adaptors::of(system.matrix);
  if (adaptors.ragged && distribution_->exchanges && system.rows() > 0) {
    exec_->clear(&head()->checksum, sizeof(std::uint64_t));
    visit_bounds(system, &head()->checksum);
    adaptors.checksum = is_queued ? 0 : read_head().bounds_word();
  }
  return adaptors;
}

void FaultLog::spoil(const SentRecords& records) const {
  if (may_have_bits() && records.lines.count * records.holders > 0)
    for_each_index("PascalTDMA::spoil failed records", *exec_, records.lines.count,
                   SpoilRecords{flags({}), records});
}

void FaultLog::end_solve(const LineSystem& system, bool is_shared) const {
  if (!may_have_bits()) return;
  const auto spoil_as = [&]<class Real>(Real /*part*/) {
    for_each_index("PascalTDMA::spoil failed lines", *exec_,
                   std::min(system.lines, +SpoilLines<Real>::most_threads),
                   SpoilLines<Real>{flags(system.line_number), system.x, system.lines,
                                    system.matrix.ends, system.matrix.bounds, is_shared});
  };
  system.x.cells.type.is_single ? spoil_as(0.0F) : spoil_as(0.0);
}

void FaultLog::forget_solve() const {
  if (may_have_bits())
    for_each_index("PascalTDMA::forget solve", *exec_, words(), ForgetSolve{flags({}).lines});
}

void FaultLog::share_failures(const Communicator& comm) const {
  LogHead own = read_head();
  if (comm.minimum(own.has_bits == 0 ? 1 : 0) == 1) return;
  std::vector<std::uint32_t> lines = read_lines();
  comm.bitwise_or(lines);
  own.has_bits = 1;
  write(head(), &own, sizeof(own));
  write(head() + 1, lines.data(), std::span(lines).size_bytes());
}

std::span<Index> FaultLog::start_solve(const KindWords& own) const {
  for_each_index("PascalTDMA::start solve", *exec_, 1, StartSolve{head(), own});
  return head()->least.words;
}

void FaultLog::stop_unless_agreed() const {
  for_each_index("PascalTDMA::stop unless agreed", *exec_, 1, StopUnlessAgreed{head()});
}

void FaultLog::require_no_stop(const Communicator& comm) {
  if (!comm.has_queue()) return;
  comm.wait_for_queue();
  LogHead own = read_head();
  if (!own.has_stop) return;
  refusal_ = refusal_in(own, comm);
  own.has_stop = false;
  write(head(), &own, sizeof(own));
  fail(refused, refusal_);
}

Status FaultLog::take(const Communicator& comm) {
  if (comm.has_queue()) comm.wait_for_queue();
  const LogHead own = read_head();
  if (comm.minimum(own.has_bits != 0 || own.has_stop || !refusal_.empty() ? 0 : 1) == 1) return {};
  std::vector<std::uint32_t> lines;
  comm.together([&] { lines = read_lines(); });
  exec_->clear(storage_.data, storage_.bytes);
  const std::string refusal = refusal_in(own, comm);
  refusal_.clear();
  const std::string faults = describe_faults(own.first, lines, *distribution_, comm);
  if (refusal.empty()) return Status(faults);
  return Status(join(refused, refusal, faults.empty() ? "" : "; also, ", faults));
}

std::string FaultLog::take_unchecked() const {
  const LogHead own = read_head();
  if (own.has_bits == 0 && !own.has_stop) return "";
  const std::vector<std::uint32_t> lines = read_lines();
  exec_->clear(storage_.data, storage_.bytes);
  if (own.has_stop)
    return distribution_->rank == 0 ? "a solve was refused and left x unchanged" : "";
  const bool tells =
      own.is_alone != 0 || (distribution_->first_row == 0 && distribution_->shape.rows() > 0);
  return tells ? describe_unchecked(lines, distribution_->shape) : "";
}

/// Collective. Why the first refused solve was; empty if none.
std::string FaultLog::refusal_in(const LogHead& own, const Communicator& comm) const {
  const std::string first = comm.first_message(refusal_);
  if (own.has_stop && !own.first_stop.is_refused()) return "solve: " + own.first_stop.difference();
  return own.has_stop && first.empty() ? "a rank had a wrong argument when its graph was captured"
                                       : first;
}

LogHead FaultLog::read_head() const {
  LogHead own{};
  exec_->copy_to_host(&own, head(), sizeof(own));
  exec_->fence("PascalTDMA::fault flags read");
  return own;
}

std::vector<std::uint32_t> FaultLog::read_lines() const {
  std::vector<std::uint32_t> lines(words());
  exec_->copy_to_host(lines.data(), head() + 1, std::span(lines).size_bytes());
  exec_->fence("PascalTDMA::fault flags read");
  return lines;
}

void FaultLog::write(void* to, const void* from, std::size_t bytes) const {
  exec_->copy_from_host(to, from, bytes);
  exec_->fence("PascalTDMA::fault flags written");
}

}  // namespace PascalTDMA::detail
