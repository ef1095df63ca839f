#pragma once

#include "Inputs.hpp"

namespace gramsci {

/// Weighted points in a cube that starts at (side, 0, 0). Half the galaxies are in clumps.
Inputs make_sample(int galaxies, int randoms, double side, unsigned seed);

void write_catalogue(std::ostream& file, const Catalogue& catalogue);

}  // namespace gramsci
