#include "SkyRegions.hpp"

#include "Support.hpp"

#include <map>
#include <random>
#include <set>

namespace test::sky_regions {
namespace {

/// In degrees.
struct Patch {
  double west, east, south, north;
  int points;
};

struct Footprint {
  explicit Footprint(const std::vector<Patch>& patches) {
    const Cosmology cosmology(0.3);
    std::mt19937 engine(5);
    const auto between = [&](double least, double most) {
      return std::uniform_real_distribution(least, most)(engine);
    };
    for (std::size_t own = 0; own < patches.size(); ++own) {
      const auto [west, east, south, north, points] = patches[own];
      for (int k = 0; k < points; ++k) {
        ra.push_back(between(west, east));
        patch.push_back(own);
        randoms.positions.push_back(
            cosmology.position({ra.back(), between(south, north), between(0.1, 0.5)}));
      }
    }
  }

  std::vector<int> labels(int regions) const {
    return SkyRegions(randoms, regions).labels(randoms);
  }

  Catalogue randoms;
  std::vector<double> ra;
  std::vector<std::size_t> patch;
};

}  // namespace

TEST_CASE("The regions of one patch are equally full, and none joins its opposite edges") {
  for (const Patch& patch : {Patch{140, 220, -5, 5, 3000}, Patch{-40, 40, 20, 30, 3000},
                             Patch{30, 330, -5, 5, 3000}, Patch{-150, 150, -65, -55, 3000}}) {
    const Footprint sky({patch});
    for (const int regions : {2, 3, 7, 20}) {
      CAPTURE(patch.west, regions);
      const std::vector<int> labels = sky.labels(regions);
      std::map<int, std::multiset<double>> ra;
      for (std::size_t k = 0; k < labels.size(); ++k) ra[labels[k]].insert(sky.ra[k]);
      for (int label = 1; label <= regions; ++label) {
        REQUIRE(std::abs(std::ssize(ra[label]) - patch.points / regions) <= 1);
        CHECK(*ra[label].rbegin() - *ra[label].begin() < 0.75 * (patch.east - patch.west));
      }
    }
  }
}

TEST_CASE("No region joins separate patches") {
  const std::vector<std::vector<Patch>> surveys{
      {{110, 260, 0, 60, 3600}, {-40, 40, -10, 30, 1400}},
      {{0, 40, 0, 10, 3000}, {0, 40, 15, 25, 2000}},
      {{129, 141, -2, 3, 3000}, {174, 186, -3, 2, 1000}, {211, 223, -2, 3, 1000}}};
  for (const std::vector<Patch>& patches : surveys) {
    const Footprint sky(patches);
    for (const int regions : {3, 4, 9, 50}) {
      CAPTURE(patches[0].west, regions);
      const std::vector<int> labels = sky.labels(regions);
      std::set<std::pair<int, std::size_t>> parts;
      for (std::size_t k = 0; k < labels.size(); ++k) parts.emplace(labels[k], sky.patch[k]);
      CHECK(std::ssize(parts) == regions);
      CHECK(std::ssize(std::set(labels.begin(), labels.end())) == regions);
    }
  }
}

TEST_CASE("More patches than regions are shared out evenly") {
  std::vector<Patch> patches(12);
  for (int k = 0; k < 12; ++k) patches[k] = {30.0 * k, 30.0 * k + 5, 0, 5, 300};
  for (const int regions : {2, 4, 6}) {
    const std::vector<int> labels = Footprint(patches).labels(regions);
    for (int label = 1; label <= regions; ++label)
      CHECK(std::ranges::count(labels, label) == 3600 / regions);
  }
}

TEST_CASE("Regions do not depend on the order of the rows") {
  const Footprint sky({{0, 360, -90, 90, 5000}});
  Catalogue shuffled = sky.randoms;
  std::ranges::shuffle(shuffled.positions, std::mt19937(1));
  CHECK(SkyRegions(shuffled, 13).labels(sky.randoms) == sky.labels(13));
}

TEST_CASE("Each region has a random point, or the catalogue is refused") {
  const Footprint sky({{0, 50, 0, 50, 37}});
  const std::vector<int> labels = sky.labels(37);
  CHECK(std::set(labels.begin(), labels.end()).size() == 37);
  CHECK_THROWS_WITH(sky.labels(38), ContainsSubstring("only 37 random points"));
  Catalogue beam;
  for (int k = 1; k <= 40; ++k) beam.positions.push_back({0, 0, 1.0 * k});
  CHECK_THROWS_WITH(SkyRegions(beam, 4), ContainsSubstring("too few directions"));
}

}  // namespace test::sky_regions
