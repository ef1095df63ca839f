#pragma once

#include "Batch.hpp"

#include <Kokkos_Core.hpp>
#include <cmath>

#include <cstring>
#include <limits>
#include <utility>
#include <vector>

namespace test {

/// Where the cells of an array lie in a buffer that also has unused cells.
struct Placement {
  Placement(const std::vector<Index>& array_extents, const std::vector<int>& order, Index halo,
            Index gap)
      : extents(array_extents), strides(extents.size()), size(1 + gap) {
    for (const int dimension : order) {
      strides[dimension] = size;
      origin += halo * size;
      size *= extents[dimension] + 2 * halo;
    }
  }

  std::vector<Index> extents;
  std::vector<Index> strides;
  Index size;
  Index origin = 0;
};

/// An array and its host image. Unused cells hold NaN, so reading one spoils the answer.
struct Image {
  explicit Image(Placement where)
      : placement(std::move(where)),
        cells(placement.size, std::numeric_limits<double>::quiet_NaN()) {}

  /// Indices in a dimension of extent 1 are ignored.
  Wide& operator[](const std::vector<Index>& indices) {
    Index offset = placement.origin;
    for (std::size_t dimension = 0; dimension < indices.size(); ++dimension) {
      if (placement.extents[dimension] > 1)
        offset += indices[dimension] * placement.strides[dimension];
    }
    return cells[offset];
  }

  Placement placement;
  Values cells;
};

template <class T, int Rank>
struct Pointers {
  using type = typename Pointers<T*, Rank - 1>::type;
};
template <class T>
struct Pointers<T, 0> {
  using type = T;
};

template <class T>
T narrowed(Wide value) {
  if constexpr (std::is_same_v<T, bool>) {
    return value != 0.0;
  } else if constexpr (std::is_integral_v<T>) {
    return std::isnan(value.real()) ? -1 : static_cast<T>(value.real());
  } else if constexpr (std::is_floating_point_v<T>) {
    return static_cast<T>(value.real());
  } else {
    return T(Kokkos::complex<double>(value));
  }
}

/// An Image in the default memory space.
template <class T>
class DeviceArray {
 public:
  explicit DeviceArray(const Image& image)
      : placement_(image.placement),
        sent_("sent", image.cells.size()),
        buffer_("buffer", image.cells.size()) {
    for (std::size_t k = 0; k < sent_.size(); ++k) sent_(k) = narrowed<T>(image.cells[k]);
    Kokkos::deep_copy(buffer_, sent_);
  }

  /// With the array's dimensions in this order. Those past its own have extent 1.
  template <int Rank>
  auto view(const std::array<int, 5>& dimensions = {0, 1, 2, 3, 4}) const {
    Kokkos::LayoutStride layout;
    for (int k = 0; k < Rank; ++k) {
      const int dimension = dimensions.at(k);
      const bool exists = dimension < std::ssize(placement_.extents);
      layout.dimension[k] = exists ? placement_.extents[dimension] : 1;
      layout.stride[k] = exists ? std::max<Index>(placement_.strides[dimension], 1) : 1;
    }
    return Kokkos::View<typename Pointers<T, Rank>::type, Kokkos::LayoutStride>(
        buffer_.data() + placement_.origin, layout);
  }

  bool is_unchanged() const {
    const auto now = Kokkos::create_mirror_view_and_copy(Kokkos::HostSpace(), buffer_);
    return now.size() == 0 || std::memcmp(now.data(), sent_.data(), now.size() * sizeof(T)) == 0;
  }

  void read_into(Image& image) const {
    const auto now = Kokkos::create_mirror_view_and_copy(Kokkos::HostSpace(), buffer_);
    for (std::size_t k = 0; k < now.size(); ++k) {
      image.cells[k] = Wide(Kokkos::real(now(k)), Kokkos::imag(now(k)));
    }
  }

 private:
  Placement placement_;
  Kokkos::View<T*, Kokkos::HostSpace> sent_;
  Kokkos::View<T*> buffer_;
};

}  // namespace test
