#pragma once

// The text of the result files.

#include "Estimates.hpp"

#include <ostream>

namespace gramsci {

enum class Table { result, realisations, errors };

/// The lines that all files of a run start with.
std::string common_header(const Flags& flags, const Inputs& inputs);

/// The names of the columns, and the rows.
void write_table(std::ostream& file, Table table, Mode mode, const Settings& settings,
                 const Estimates& estimates);

}  // namespace gramsci
