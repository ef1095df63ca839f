#pragma once

#include "Problem.hpp"
#include "Ranks.hpp"

#include <PascalTDMA/detail/runtime/Spaces.hpp>

#include <Kokkos_Core.hpp>

#include <algorithm>

namespace bench {

/// The memory traffic that sets the floor: a copy on a GPU, and on a CPU a loop that reads four
/// arrays and writes one of them. The arrays are far larger than any cache.
class BandwidthProbe {
 public:
  BandwidthProbe()
      : words_((Index{1} << (on_host ? 24 : 27)) / std::min(rank_count(), 4)),
        arrays_(Kokkos::view_alloc(Kokkos::WithoutInitializing, "bandwidth probe"), words_,
                on_host ? 4 : 2) {
    Kokkos::deep_copy(arrays_, 0.7);
  }

  double bytes() const { return static_cast<double>((on_host ? 5 : 2) * words_ * sizeof(double)); }

  void run() const {
    const auto array = [&](int index) { return Kokkos::subview(arrays_, Kokkos::ALL, index); };
    if (on_host) {
      const Kokkos::RangePolicy<Kokkos::DefaultHostExecutionSpace, Index> all(0, words_);
      Kokkos::parallel_for("bench::floor", all,
                           [a = array(0).data(), b = array(1).data(), c = array(2).data(),
                            d = array(3).data()](Index i) { d[i] += a[i] + b[i] + c[i]; });
    } else {
      Kokkos::deep_copy(Exec(), array(1), array(0));
    }
  }

 private:
  static constexpr bool on_host = PascalTDMA::detail::runs_on_host<Exec>;

  Index words_;
  Kokkos::View<double**, Kokkos::LayoutLeft> arrays_;
};

}  // namespace bench
