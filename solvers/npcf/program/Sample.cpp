#include "Sample.hpp"

#include <cmath>
#include <iomanip>
#include <random>

namespace gramsci {

Inputs make_sample(int galaxies, int randoms, double side, unsigned seed) {
  constexpr int per_clump = 10;
  constexpr double clump_width = 6;
  std::mt19937 engine(seed);
  std::uniform_real_distribution<double> uniform;
  std::normal_distribution<double> normal(0, clump_width);
  const auto make = [&](int count, int clumped) {
    Catalogue catalogue;
    std::array<double, 3> centre{};
    for (int k = 0; k < count; ++k) {
      std::array<double, 3> x{};
      for (int axis = 0; axis < 3; ++axis) {
        if (k >= clumped || k % per_clump == 0) centre[axis] = side * uniform(engine);
        x[axis] = centre[axis] + normal(engine);
        x[axis] -= side * std::floor(x[axis] / side);
      }
      catalogue.positions.push_back({x[0] + side, x[1], x[2]});
      catalogue.weights.push_back(0.5 + uniform(engine));
    }
    return catalogue;
  };
  return {make(galaxies, galaxies / 2), make(randoms, 0)};
}

void write_catalogue(std::ostream& file, const Catalogue& catalogue) {
  file << "# x y z weight\n" << std::fixed << std::setprecision(4);
  for (std::size_t k = 0; k < catalogue.positions.size(); ++k) {
    const auto [x, y, z] = catalogue.positions[k];
    file << x << ' ' << y << ' ' << z << ' ' << catalogue.weights[k] << '\n';
  }
}

}  // namespace gramsci
