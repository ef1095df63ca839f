#pragma once

#include "CatalogueFile.hpp"

namespace gramsci {

struct Inputs {
  Catalogue galaxies, randoms;
  std::string origin{};  ///< comment lines that say which columns and cosmology were used
};

/// Of text or FITS. With Omega_m, the coordinates are right ascension, declination and redshift.
CatalogueFile read_catalogue(const std::string& path, ColumnRequest request = {},
                             std::optional<double> omega_m = {});

std::vector<int> read_labels(const std::string& path, std::size_t points);

/// Whether the jackknife's regions are made here, and saved.
inline bool makes_regions(const Flags& flags) {
  return flags.settings.regions > 0 && flags.galaxy_labels.empty();
}

/// With their regions.
Inputs read_inputs(const Flags& flags);

}  // namespace gramsci
