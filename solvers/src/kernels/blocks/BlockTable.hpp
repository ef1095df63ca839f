#pragma once

#include <PascalTDMA/detail/kernels/Table.hpp>

namespace PascalTDMA::detail {

/// The parts of Table::carve and Table::fill for blocks.
void carve_block_table(Arena& arena, Table& table, const SystemType& type);
void fill_block_table(const Instance& exec, const Table& table, const LineSystem& system);

}  // namespace PascalTDMA::detail
