#include <PascalTDMA/detail/input/OutsideRows.hpp>

#include <PascalTDMA/detail/input/ArrayCopy.hpp>

namespace PascalTDMA::detail {
namespace {

Index halo_bytes(const Distribution& distribution, Index record_bytes) {
  return 2 * distribution.shape.lines() * distribution.reach * record_bytes;
}

}  // namespace

OutsideRows::OutsideRows(Workspace& workspace, const Distribution& distribution,
                         const Communicator& comm, int entries)
    : exec_(workspace.exec()),
      distribution_(distribution),
      most_record_bytes_(Index{entries} * distribution.scalar.bytes()),
      channel_(workspace, comm, distribution.options.transport,
               halo_bytes(distribution, most_record_bytes_)),
      halo_(workspace,
            halo_messages(comm.rank(), distribution.rows_by_rank, distribution.options.cyclic,
                          distribution.reach, distribution.shape.lines()),
            halo_bytes(distribution, most_record_bytes_),
            halo_bytes(distribution, most_record_bytes_)) {}

void OutsideRows::offer(const Call& call, const Operand& operand, ScalarType type, int side,
                        int place, Index record_bytes) const {
  const int reach = distribution_.reach;
  ArrayCopy copy{{0, call.lines},
                 {0, 1},
                 call.lines,
                 operand.equations,
                 operand.unknowns,
                 false,
                 by_number(distribution_.shape).map(call.traversal.place_strides())};
  for (int k = 0; k < reach; ++k) {
    copy.rows.first = side == 0 ? k : call.rows() - reach + k;
    if (copy.rows.first < 0 || copy.rows.first >= call.rows()) continue;
    copy_operand(exec_, operand, copy, type,
                 halo_.own() + (side * reach + k) * call.lines * record_bytes +
                     place * copy.cells() * type.bytes());
  }
}

Kokkos::Array<Operand, 2> OutsideRows::facing(const Call& call, ScalarType type, int unknowns,
                                              Index record_bytes) const {
  const int block = distribution_.block;
  const Index row_bytes = call.lines * record_bytes;
  const Operand before{halo_.facing(),
                       call.line_number,
                       row_bytes / type.bytes(),
                       call.lines,
                       call.lines * block,
                       block,
                       unknowns,
                       type};
  Operand after = before;
  after.data = halo_.facing() + distribution_.reach * row_bytes;
  return {before, after};
}

Kokkos::Array<Operand, 2> OutsideRows::fetch(const Call& call, const Operand& field) const {
  if (!call.has_cells()) return {};
  for (const int side : {0, 1}) offer(call, field, field.type, side, 0, most_record_bytes_);
  halo_.fetch(channel_, most_record_bytes_);
  return facing(call, field.type, 1, most_record_bytes_);
}

void OutsideRows::offer_diagonals(Call& call, Index record_bytes) const {
  MatrixDescription& matrix = call.matrix;
  for (int k = 1; k <= matrix.reach; ++k) {
    offer(call, matrix.diagonal(-k), matrix.type, 0, k - 1, record_bytes);
    offer(call, matrix.diagonal(k), matrix.type, 1, k - 1, record_bytes);
  }
  matrix.outside = facing(call, matrix.type, matrix.reach * matrix.block, record_bytes);
}

void OutsideRows::offer_for_transpose(Call& call) const {
  if (call.has_cells()) offer_diagonals(call, most_record_bytes_);
}

void OutsideRows::fetch_for_transpose(Call& call) const {
  if (!call.has_cells()) return;
  const Index record_bytes =
      most_record_bytes_ / distribution_.scalar.bytes() * call.matrix.type.bytes();
  offer_diagonals(call, record_bytes);
  halo_.fetch(channel_, record_bytes);
}

}  // namespace PascalTDMA::detail
