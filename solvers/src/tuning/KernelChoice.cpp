#include "tuning/KernelRules.hpp"

namespace PascalTDMA::detail {

Operation operation_for(MatrixKind kind, bool on_teams) {
  if (kind == MatrixKind::reduced) return Operation::merge;
  if (kind == MatrixKind::shared) return Operation::substitute;
  return kind == MatrixKind::shifted && on_teams ? Operation::eliminate_shifted
                                                 : Operation::eliminate;
}

KernelChoice choose_kernel(const KernelProblem& problem, const DeviceTraits& device,
                           const Tuning& tuning) {
  if (device.largest_team > 0) return choose_teams(problem, device, tuning);
  if (problem.kind != MatrixKind::reduced) return choose_tiles(problem, device, tuning);
  return {.schedule = Schedule::serial,
          .operation = Operation::merge,
          .lanes = 1,
          .chunk_rows = serial_run,
          .chunks = divide_up(problem.rows, serial_run)};
}

}  // namespace PascalTDMA::detail
