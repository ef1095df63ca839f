#include <PascalTDMA/detail/input/MatrixForm.hpp>

#include <PascalTDMA/detail/runtime/Text.hpp>

#include <array>
#include <limits>
#include <string>

namespace PascalTDMA::detail {
namespace {

using Dimensions = std::bitset<max_rank>;

std::string describe(Index bits) {
  const Dimensions varies(bits);
  if (varies.none()) return "is shared by all lines";
  std::string text = "varies with index";
  for (int dimension = 0; dimension < max_rank; ++dimension) {
    if (varies[dimension]) text += join(text.back() == 'x' ? " " : " and ", dimension);
  }
  return text;
}

}  // namespace

Shape MatrixForm::distinct_lines(const Shape& shape) const {
  ArrayLayout field{.rank = shape.rank()};
  for (int dimension = 0; dimension < shape.rank(); ++dimension) {
    if (varies[dimension] || dimension == shape.axis()) {
      field.extents[dimension] = shape.extent(dimension);
    }
  }
  return {field, shape.axis()};
}

PerDimension MatrixForm::where_varying(PerDimension strides) const {
  for (int dimension = 0; dimension < max_rank; ++dimension) {
    if (!varies[dimension]) strides[dimension] = 0;
  }
  return strides;
}

MatrixForm agree_on(MatrixForm form, const Shape& shape, const Communicator& comm) {
  constexpr Index no_opinion = std::numeric_limits<Index>::max();
  const bool has_cells = shape.lines() > 0 && shape.rows() > 0;
  const auto bits = static_cast<Index>(form.varies.to_ulong());
  std::array<Index, 4> least{has_cells ? bits : no_opinion, has_cells ? -bits : no_opinion,
                             form.complex ? 1 : 0, form.complex ? 0 : 1};
  comm.minimum(least);
  if (least[2] + least[3] == 0) fail("the matrix is complex on some ranks but real on others");
  if (least[0] == no_opinion) return {{}, form.complex};
  if (least[0] != -least[1]) {
    fail("ranks disagree on the form of the matrix: it ", describe(least[0]), " on some but ",
         describe(-least[1]), " on others");
  }
  return {Dimensions(least[0]), form.complex};
}

}  // namespace PascalTDMA::detail
