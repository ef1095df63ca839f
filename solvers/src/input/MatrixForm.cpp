#include <PascalTDMA/detail/input/MatrixForm.hpp>

#include <PascalTDMA/detail/runtime/Text.hpp>

#include <array>
#include <bit>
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

Adaptors Adaptors::of(const MatrixDescription& matrix) {
  const Bounds& bounds = matrix.bounds;
  const auto number = [&](const Bound& bound) {
    return bounds.exist && bound.bytes == 0 ? std::optional(bound.number) : std::nullopt;
  };
  return {matrix.is_diffusion,   matrix.is_transposed, bounds.exist,
          matrix.ends.pins_last, number(bounds.begin), number(bounds.end)};
}

void Adaptors::encode(std::span<Index, words> own) const {
  const Index flags =
      (diffusion ? 1 : 0) + (transposed ? 2 : 0) + (ragged ? 4 : 0) + (pins_last ? 8 : 0);
  auto word = own.begin();
  for (const std::optional<Index>& value : {std::optional(flags), begin, end, checksum}) {
    *word++ = value ? *value : no_opinion;
    *word++ = value ? -*value : no_opinion;
  }
}

std::string Adaptors::difference(std::span<const Index, words> least) {
  constexpr std::array names{"a Diffusion", "transposed", "ragged", "pinned in its last row"};
  if (const auto differing = static_cast<unsigned>(least[0] ^ -least[1]); differing != 0) {
    return join("the matrix is ", names.at(std::countr_zero(differing)),
                " on some ranks but not on others");
  }
  for (const std::size_t word : {2, 4}) {
    if (least[word] == no_opinion || least[word] == -least[word + 1]) continue;
    return join("ragged: ", word == 2 ? "begin" : "end", " is ", least[word], " on some ranks but ",
                -least[word + 1], " on others; it counts the rows of whole lines");
  }
  if (least[6] != no_opinion && least[6] != -least[7]) {
    return "ragged: the bounds differ between ranks; they count the rows of whole lines, so every "
           "rank must pass the same";
  }
  return "";
}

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

MatrixForm form_of(const LineMap& lines, const Traversal& traversal) {
  const Shape& shape = traversal.shape();
  MatrixForm form;
  for (int dimension = 0; dimension < shape.rank(); ++dimension) {
    if (dimension == shape.axis() || shape.extent(dimension) <= 1) continue;
    form.varies[dimension] = lines(traversal.place_strides()[dimension]) != 0;
  }
  return form;
}

MatrixForm form_of(const Call& call) {
  const MatrixDescription& matrix = call.matrix;
  MatrixForm form{{}, matrix.type.is_complex, Adaptors::of(matrix)};
  const auto add = [&](const LineMap& lines) {
    form.varies |= form_of(lines, call.traversal).varies;
  };
  for (int k = -matrix.reach; k <= matrix.reach; ++k) add(matrix.diagonal(k).line_offset);
  add(matrix.shift.line_offset);
  add(matrix.pinned.cells.line_offset);
  add(matrix.bounds.begin.cells.line_offset);
  add(matrix.bounds.end.cells.line_offset);
  return form;
}

MatrixForm agree_on(MatrixForm form, const Shape& shape, const Communicator& comm) {
  const bool has_cells = shape.lines() > 0 && shape.rows() > 0;
  const auto bits = static_cast<Index>(form.varies.to_ulong());
  std::array<Index, 4 + Adaptors::words> least{has_cells ? bits : no_opinion,
                                               has_cells ? -bits : no_opinion, form.complex ? 1 : 0,
                                               form.complex ? 0 : 1};
  const auto adaptors = std::span(least).last<Adaptors::words>();
  form.adaptors.encode(adaptors);
  comm.minimum(least);
  if (const std::string text = Adaptors::difference(adaptors); !text.empty()) fail(text);
  if (least[2] + least[3] == 0) fail("the matrix is complex on some ranks but real on others");
  if (least[0] == no_opinion) return {{}, form.complex, form.adaptors};
  if (least[0] != -least[1]) {
    fail("ranks disagree on the form of the matrix: it ", describe(least[0]), " on some but ",
         describe(-least[1]), " on others");
  }
  return {Dimensions(least[0]), form.complex, form.adaptors};
}

}  // namespace PascalTDMA::detail
