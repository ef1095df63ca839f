#include <PascalTDMA/detail/input/ArgumentReader.hpp>

namespace PascalTDMA::detail {

Bounds ArgumentReader::bounds(const Bound& begin, const Bound& end) const {
  const Index rows = distribution_.all_rows;
  const auto require_inside = [&](std::string_view what, const Bound& bound) {
    if (bound.bytes > 0 || (bound.number >= 0 && bound.number <= rows)) return;
    fail("ragged: ", what, " is ", bound.number, " but a line has ", rows,
         " rows, so it must be from 0 to ", rows);
  };
  require_inside("begin", begin);
  require_inside("end", end);
  if (begin.bytes == 0 && end.bytes == 0 && begin.number > end.number) {
    fail("ragged: begin is ", begin.number, " but must not be above end, which is ", end.number);
  }
  return {true, begin, end};
}

void ArgumentReader::require_blocks(std::string_view what, const ArrayLayout& column,
                                    Index unknowns) const {
  if (column.rank != shape().rank()) {
    fail(what, " has rank ", column.rank + 1, " but must have x's indices and one more: rank ",
         shape().rank() + 1);
  }
  const Index equations = column.extents[column.rank - 1];
  const int components = distribution_.components();
  if (equations == components && unknowns == components) return;
  fail(what, " has blocks of ", equations, " x ", unknowns, " but x has ", components,
       " components, so its last two extents must be ", components);
}

void ArgumentReader::require_possible(bool is_diffusion, bool is_transposed, Pin pin) const {
  if (pin != Pin::first_row && pin != Pin::last_row) {
    fail("pinned: the row is ", static_cast<int>(pin),
         " but must be Pin::first_row or Pin::last_row");
  }
  if (is_diffusion && is_transposed) {
    fail("a Diffusion cannot be transposed. If above(i) equals below(i + 1) it is its own ",
         "transpose; otherwise pass its diagonals as a Tridiagonal");
  }
  if (is_diffusion && distribution_.options.pivoting == Pivoting::partial) {
    fail("a Diffusion needs a plan without pivoting, since row swaps would form its diagonal");
  }
}

}  // namespace PascalTDMA::detail
