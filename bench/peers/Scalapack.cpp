#include "Peer.hpp"

#include <mpi.h>

#include <array>
#include <memory>
#include <type_traits>
#include <vector>

// NOLINTBEGIN(readability-identifier-naming): the names of BLACS and of Fortran
extern "C" {
int Csys2blacs_handle(MPI_Comm);
void Cblacs_gridinit(int*, const char*, int, int);
void Cblacs_gridexit(int);
void pddtsv_(const int*, const int*, double*, double*, double*, const int*, const int*, double*,
             const int*, const int*, double*, const int*, int*);
}
// NOLINTEND(readability-identifier-naming)

namespace bench {
namespace {

#ifdef BENCH_HAS_SCALAPACK
constexpr bool has_scalapack = true;
#else
constexpr bool has_scalapack = false;
#endif

/// A template, so that a build without ScaLAPACK never refers to it.
template <class T>
class Pddtsv {
 public:
  /// One call per matrix: for each line, or for all lines as its right-hand sides.
  explicit Pddtsv(const Problem<T, T>& problem)
      : problem_(problem),
        context_(Csys2blacs_handle(MPI_COMM_WORLD)),
        columns_(problem.formulas.per_line ? 1 : static_cast<int>(problem.lines)),
        work_(Index{30} * rank_count() + 3 * problem.rows + Index{4} * columns_) {
    Cblacs_gridinit(&context_, "R", 1, rank_count());
  }
  Pddtsv(const Pddtsv&) = delete;
  Pddtsv& operator=(const Pddtsv&) = delete;
  ~Pddtsv() { Cblacs_gridexit(context_); }

  std::size_t bytes() const { return work_.size() * sizeof(T); }

  void solve() {
    const auto block = static_cast<int>(problem_.rows);
    const int rows = block * rank_count();
    const auto words = static_cast<int>(work_.size());
    const int first = 1;
    const std::array<int, 7> matrix{501, context_, rows, block, 0, block, 0};
    const std::array<int, 7> sides{502, context_, rows, block, 0, block, 0};
    for (Index line = 0; line < problem_.lines; line += columns_) {
      const Index at = line * block;
      int info = 0;
      pddtsv_(&rows, &columns_, problem_.a.data() + at, problem_.b.data() + at,
              problem_.c.data() + at, &first, matrix.data(), problem_.x.data() + at, &first,
              sides.data(), work_.data(), &words, &info);
    }
  }

 private:
  const Problem<T, T>& problem_;
  int context_;
  int columns_;
  std::vector<T> work_;
};

}  // namespace

template <class T>
Peers scalapack_peers(const Problem<T, T>& problem) {
  if constexpr (has_scalapack && std::is_same_v<T, double>) {
    // It takes contiguous rows, in equal blocks of two or more.
    if (!problem.rows_fastest || problem.formulas.rows % rank_count() != 0 || problem.rows < 2)
      return {};
    const auto solver = std::make_shared<Pddtsv<T>>(problem);
    return {{"scalapack-pddtsv", [solver] { solver->solve(); }, solver->bytes()}};
  } else {
    return {};
  }
}

template Peers scalapack_peers(const Problem<float, float>&);
template Peers scalapack_peers(const Problem<double, double>&);

}  // namespace bench
