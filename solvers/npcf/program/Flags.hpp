#pragma once

#include "Columns.hpp"
#include "Common.hpp"

#include <optional>
#include <string>

namespace gramsci {

using namespace PascalTDMA::npcf;
using namespace PascalTDMA::npcf::detail;

inline constexpr std::array all_modes{Mode::pairs, Mode::triangles, Mode::equilateral,
                                      Mode::tetrahedra, Mode::parity};

/// Its flag, and the ending of its file.
inline const char* name_of(Mode mode) {
  return std::array{"2pcf", "3pcf", "equi", "4pcf", "4pcfp"}.at(static_cast<std::size_t>(mode));
}

struct Flags {
  std::string galaxies, randoms, galaxy_labels, random_labels;
  ColumnRequest galaxy_columns, random_columns;
  std::optional<double> omega_m;
  std::string out = "result.txt";
  std::vector<Mode> modes;  ///< in the order of all_modes
  Settings settings;

  std::optional<double> validate;  ///< the tolerance
  std::string sample;              ///< the start of the names of a sample's files
  std::string answer;              ///< to -help or -version
  std::string command;             ///< as typed, on one line
};

/// Throws Error at a wrong flag or value. It leaves out the flags of Kokkos.
Flags parse_flags(const std::vector<std::string>& arguments);

/// Such as "gramsci_kokkos 0.1.0 (OpenMP build)".
std::string version_line();

}  // namespace gramsci
