#pragma once

#include "Flags.hpp"

namespace gramsci {

struct Inputs {
  Catalogue galaxies, randoms;
};

Catalogue read_catalogue(const std::string& path);
std::vector<int> read_labels(const std::string& path, std::size_t points);

/// Whether the jackknife's regions are made here, and saved.
inline bool makes_regions(const Flags& flags) {
  return flags.settings.regions > 0 && flags.galaxy_labels.empty() && flags.random_labels.empty();
}

/// With their regions.
Inputs read_inputs(const Flags& flags);

}  // namespace gramsci
