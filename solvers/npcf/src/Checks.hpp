#pragma once

#include "Common.hpp"

namespace PascalTDMA::npcf::detail {

inline constexpr int most_bins = 127;
/// The six bins of a tetrahedron, as digits, must fit an int.
inline constexpr int most_tetrahedron_bins = 35;

inline constexpr int most_regions = 10000;
/// Products of six coordinates must neither overflow nor underflow.
inline constexpr double largest_length = 1e50;

/// Throws if the settings are wrong, or if their cells cannot fit in the host's memory.
void require_countable(Mode mode, const Settings& settings);

double count_cells(Mode mode, const Settings& settings);

/// What the cells take at most, on the host and again on the device.
double cell_bytes(Mode mode, const Settings& settings);

/// Throws if the catalogue is wrong.
double sum_of_weights(const Catalogue& catalogue, const std::string& name);

/// Throws if many points leave a part of a periodic box empty, where uniform ones would lie.
void require_filled_box(const Catalogue& galaxies, const Settings& settings);

/// Throws on all ranks unless all have the same arguments.
void require_agreement(const Communicator& comm, Mode mode, const Catalogue& galaxies,
                       const Catalogue& randoms, const Settings& settings);

}  // namespace PascalTDMA::npcf::detail
