#pragma once

// What the readers of text and of FITS tables share.

#include "Checks.hpp"
#include "Columns.hpp"
#include "Cosmology.hpp"
#include "Flags.hpp"

#include <cmath>

namespace gramsci {

struct CatalogueFile {
  Catalogue catalogue;
  Columns columns;
  std::optional<Cosmology> cosmology;  ///< if the coordinates are on the sky

  void resize(std::size_t rows) {
    catalogue.positions.resize(rows);
    catalogue.weights.resize(columns.factors.empty() ? 0 : rows);
  }

  /// Sets a point from value(column). Threads may set different rows at once.
  template <class Value>
  void set(Index row, const Value& value) {
    const auto limited = [](double number) {
      if (!(std::abs(number) <= largest_length))
        fail(number, " is beyond the limit of ", largest_length);
      return number;
    };
    std::array<double, 3> x{};
    for (int axis = 0; axis < 3; ++axis) x[axis] = limited(value(columns.position[axis]));
    catalogue.positions[row] = cosmology ? cosmology->position(x) : x;
    double weight = 1;
    for (const std::size_t column : columns.factors) weight *= value(column);
    if (!columns.factors.empty()) catalogue.weights[row] = limited(weight);
  }
};

/// Puts the file's name before the message of an error.
template <class Work>
auto in_file(const std::string& name, const Work& work) {
  try {
    return work();
  } catch (const PascalTDMA::Error& error) {
    fail(name, ": ", error.what());
  }
}

/// These fill the columns and the catalogue.
void read_text(const std::string& path, const ColumnRequest& request, CatalogueFile& file);
void read_fits(const std::string& path, const ColumnRequest& request, CatalogueFile& file);

bool is_fits(const std::string& path);

}  // namespace gramsci
