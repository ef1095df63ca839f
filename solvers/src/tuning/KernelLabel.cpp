#include <PascalTDMA/detail/tuning/KernelChoice.hpp>

#include <array>
#include <vector>

namespace PascalTDMA::detail {
namespace {

constexpr std::array step_names{"solve lines", "inspect lines", "reduce chunks",
                                "reconstruct chunks"};
constexpr std::array operation_names{"eliminate",  "eliminate once", "eliminate shifted",
                                     "substitute", "rotate",         "merge"};
constexpr std::array schedule_names{
    "teams",      "teams along rows", "interleaved lanes", "transposed lanes",
    "one thread", "threads",          "block teams"};
constexpr std::array structure_names{"", " bands", " blocks"};

std::vector<std::string> all_labels(const char* structure) {
  std::vector<std::string> labels;
  for (const std::string step : step_names) {
    for (const char* operation : operation_names) {
      for (const char* schedule : schedule_names) {
        for (const char* linked : {"", "linked "}) {
          labels.push_back("PascalTDMA::" + step + ": " + operation + structure + " on " + linked +
                           schedule);
        }
      }
    }
  }
  return labels;
}

}  // namespace

const std::string& quick_label(const KernelChoice& choice) {
  static const std::array<std::string, 2> labels{
      "PascalTDMA::quick sweep: eliminate blocks without swaps",
      "PascalTDMA::quick sweep: substitute shared blocks"};
  return labels[choice.problem.kind == MatrixKind::shared ? 1 : 0];
}

const std::string& kernel_label(Step step, const KernelChoice& choice) {
  // Made once, since a small solve takes only a few times as long as joining a label.
  static const std::array by_structure{all_labels(structure_names[0]),
                                       all_labels(structure_names[1]),
                                       all_labels(structure_names[2])};
  const SystemType& type = choice.problem.type;
  const std::vector<std::string>& labels =
      by_structure.at(type.block > 1 ? 2 : std::min(type.reach - 1, 1));
  const std::size_t work = static_cast<std::size_t>(step) * operation_names.size() +
                           static_cast<std::size_t>(choice.operation);
  return labels[(work * schedule_names.size() + static_cast<std::size_t>(choice.schedule)) * 2 +
                (choice.linked ? 1 : 0)];
}

}  // namespace PascalTDMA::detail
