#include "tuning/BlockWords.hpp"

#include <PascalTDMA/detail/input/Slabs.hpp>
#include <PascalTDMA/detail/kernels/gpu/TeamLinks.hpp>
#include <PascalTDMA/detail/pivoting/BandLU.hpp>
#include <PascalTDMA/detail/pivoting/BandLayout.hpp>

#include <algorithm>

namespace PascalTDMA::detail {
namespace {

void fit_sweep(StructuredSizes& sizes, const StructuredProblem& problem, const DeviceTraits& device,
               const Tuning& tuning) {
  const KernelChoice choice = choose_structured(problem, device, tuning);
  const BlockWords words{problem.block_size()};
  const Index word = problem.bytes.word;
  sizes.kernels = std::max(sizes.kernels, choice.workspace_bytes);
  if (choice.linked) {
    sizes.link_states = std::max(sizes.link_states,
                                 divide_up(problem.lines, choice.lanes) * Index{sizeof(LinkState)});
  }
  if (choice.operation == Operation::substitute) {
    const Index run_length = table_run_length(choice);
    const Index runs = round_up(divide_up(problem.rows, run_length), five_table_runs);
    sizes.table =
        std::max(sizes.table, runs * (run_length * five_table_words + words.segment() + 4) * word);
  }
  if (choice.is_one_launch() && problem.one_pass) return;
  const Index segments = problem.lines * (choice.linked ? 1 : choice.chunks);
  sizes.segments = std::max(sizes.segments, segments * (sizes.request + sizes.reply));
}

/// With the right-hand sides. Each part has the size that Bands gives it for such words.
Index band_bytes(const BandShape& shape, Index lines, const NumberBytes& bytes) {
  const auto of = [&]<class T>(T /*word*/) {
    return Bands<T>::bytes(shape, lines) +
           Arena::bytes_for<T>(Interleaved(lines, shape.rows, shape.lanes).size());
  };
  if (bytes.word == bytes.real) return bytes.real == 4 ? of(0.0F) : of(0.0);
  return bytes.real == 4 ? of(Kokkos::complex<float>()) : of(Kokkos::complex<double>());
}

}  // namespace

StructuredSizes::StructuredSizes(const Distribution& distribution, const NumberBytes& bytes,
                                 const DeviceTraits& device, const Tuning& tuning, bool on_host) {
  const Options& options = distribution.options;
  const Shape& shape = distribution.shape;
  StructuredProblem problem{
      options.structure, distribution.components(), bytes, shape.lines(), shape.rows(),
      options.cyclic,    !distribution.exchanges,   false};
  const BlockWords words{problem.block_size()};
  request = words.segment() * bytes.word;
  reply = 2 * words.m * bytes.word;

  const bool pivots = options.pivoting == Pivoting::partial;
  const std::vector<Index>& rows = distribution.rows_by_rank;
  gathers = distribution.exchanges && !distribution.has_blocks() &&
            (pivots || std::ranges::count(rows, 1) > 0);
  if (gathers) {
    problem.bytes.cell = bytes.word;
    problem.lines = share_of(shape.lines(), std::ssize(rows), distribution.rank).count;
    problem.rows = distribution.all_rows;
    problem.one_pass = true;
    gathered_cell = bytes.word;
    gathered_row = 6 * gathered_cell;
    solution = problem.lines * problem.rows * bytes.word;
  }
  if (pivots) {
    require_band_lu();
    bands = band_bytes(band_shape(distribution, on_host), problem.lines, bytes);
    return;
  }

  // A product for each worker that merges Segments.
  const Index product = round_up(words.product() * bytes.word, Arena::alignment);
  if (!fits_scratch(device, product))
    kernels = std::min<Index>({shape.lines(), device.concurrency, 256}) * product;
  if (problem.lines == 0 || problem.rows == 0) return;
  const Index all = problem.lines;
  const Index slab = slab_lines(all);
  const bool may_have_table = table_pays(problem, device, tuning);
  for (const Index lines : {all, slab, (all - 1) % slab + 1}) {
    for (const int form : {0, 1, 2, 3}) {
      problem.lines = problem.even_lines = lines;
      problem.rows_are_fastest = form % 2 == 1;
      problem.has_table = form > 1 && may_have_table;
      fit_sweep(*this, problem, device, tuning);
    }
  }
}

}  // namespace PascalTDMA::detail
