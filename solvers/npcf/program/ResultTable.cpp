#include "ResultTable.hpp"

#include "Covariance.hpp"
#include "Numbers.hpp"
#include "RadialBins.hpp"

#include <cmath>
#include <ctime>
#include <iomanip>

namespace gramsci {
namespace {

bool has_mu_columns(Mode mode, const Settings& settings) {
  return mode == Mode::triangles ? settings.mu_bins > 1 : vertices_of(mode) < 4;
}

std::string bin_names(Table table, Mode mode, const Settings& settings) {
  std::vector<std::string> names{"r"};
  if (mode == Mode::triangles) names = {"r1", "r2", "r3"};
  if (vertices_of(mode) == 4) names = {"r12", "r13", "r14", "r23", "r24", "r34"};
  if (has_mu_columns(mode, settings)) names.emplace_back("mu");
  const bool has_commas = table == Table::result && vertices_of(mode) < 4;
  std::string text;
  for (const std::string& name : names)
    text += has_commas ? join(name, " min, ", name, " max, ") : join(name, "min ", name, "max ");
  return text;
}

const char* value_names(Table table, Mode mode) {
  // By mode, and then by table.
  constexpr std::array<std::array<const char*, 3>, 5> names{
      {{"NN, RR, 2pcf (xi)", "ireal NN RR xi", "xi_mean_jk xi_sigma_jk"},
       {"NNN, RRR, 3pcf (zeta)", "ireal NNN RRR zeta", "zeta_mean_jk zeta_sigma_jk"},
       {"NNN, RRR, equilateral 3pcf (zeta)", "ireal NNN RRR zeta", "zeta_mean_jk zeta_sigma_jk"},
       {"NNNN RRRR zeta zeta_disc zeta_conn", "ireal NNNN RRRR zeta zeta_disc zeta_conn",
        "zeta_mean_jk zeta_sigma_jk zeta_conn_mean_jk zeta_conn_sigma_jk"},
       {"NNNN RRRR zeta_even NNNN_odd RRRR_odd zeta_odd zeta_disc zeta_conn_even zeta_conn_odd",
        "ireal NNNN RRRR zeta_even NNNN_odd zeta_odd zeta_disc zeta_conn_even zeta_conn_odd",
        "zeta_even_mean_jk zeta_even_sigma_jk zeta_odd_mean_jk zeta_odd_sigma_jk "
        "zeta_conn_even_mean_jk zeta_conn_even_sigma_jk"}}};
  return names.at(static_cast<std::size_t>(mode)).at(static_cast<std::size_t>(table));
}

std::vector<double> values(Table table, Mode mode, const Estimate& own) {
  std::vector<double> all{own.sums.all, own.sums.randoms, own.value};
  if (mode == Mode::parity) {
    all.push_back(own.sums.all_odd);
    if (table == Table::result) all.push_back(own.sums.randoms_odd);
    all.insert(all.end(), {own.odd, own.disconnected, own.connected, own.odd});
  }
  if (mode == Mode::tetrahedra) all.insert(all.end(), {own.disconnected, own.connected});
  return all;
}

/// The mean and the jackknife's sigma of each statistic.
std::vector<double> means_and_errors(Mode mode, std::size_t cell, const Settings& settings,
                                     const Estimates& estimates) {
  std::vector<double> all;
  for (const Statistic& statistic : statistics_of(mode)) {
    const Spread spread = spread_of(statistic, mode, cell, settings, estimates);
    all.insert(all.end(), {spread.mean, std::sqrt(covariance(spread, spread))});
  }
  return all;
}

std::string text_of(const std::vector<double>& numbers) {
  std::string text;
  for (const double number : numbers) {
    if (!text.empty()) text += ' ';
    append_number(text, number);
  }
  return text;
}

std::string bin_edges(const Cell& cell, Mode mode, const Settings& settings) {
  std::vector<double> edges;
  for (int edge = 0; edge < (mode == Mode::equilateral ? 1 : edges_of(mode)); ++edge)
    edges.insert(edges.end(), {radial_edge(settings, cell.bins[edge]),
                               radial_edge(settings, cell.bins[edge] + 1)});
  for (int side = 0; side < 2 && has_mu_columns(mode, settings); ++side) {
    const double part = static_cast<double>(cell.mu_bin + side) / settings.mu_bins;
    edges.push_back(mode == Mode::pairs ? 2 * part - 1 : part);
  }
  return text_of(edges);
}

}  // namespace

std::string common_header(const Flags& flags, const Inputs& inputs) {
  const std::time_t now = std::time(nullptr);
  std::string text =
      join("# ", version_line(), "\n# date: ", std::put_time(std::localtime(&now), "%F %T"),
           "\n# command: ", flags.command, "\n# n_data = ", inputs.galaxies.positions.size(),
           "   n_randoms = ", inputs.randoms.positions.size(), '\n', inputs.origin);
  if (!is_periodic(flags.settings)) return text;
  const auto [x, y, z] = flags.settings.box;
  return join(text, "# ", has_analytic_randoms(flags) ? "analytic randoms, " : "",
              "periodic box: ", std::fixed, std::setprecision(4), x, ' ', y, ' ', z, '\n');
}

void write_table(std::ostream& file, Table table, Mode mode, const Settings& settings,
                 const Estimates& estimates) {
  if (table != Table::result) {
    file << "# delete-one jackknife " << (table == Table::errors ? "error" : "realisations")
         << ", njk = " << settings.regions << '\n';
  }
  if (table == Table::realisations && vertices_of(mode) == 4) {
    file << "# zeta_disc uses each realisation's delete-one xi0,\n"
         << "#   and its own RSD multipoles xi2/xi4.\n";
  }
  file << "# " << bin_names(table, mode, settings) << value_names(table, mode) << '\n';

  const std::vector<Cell>& cells = estimates.cells(mode);
  for (std::size_t cell = 0; cell < cells.size() && file; ++cell) {
    const std::string bins = bin_edges(cells[cell], mode, settings);
    const auto without = [&](int region) {
      return text_of(values(table, mode, estimates.of(mode, cell, region)));
    };
    if (table == Table::result) file << bins << ' ' << without(0) << '\n';
    if (table == Table::errors)
      file << bins << ' ' << text_of(means_and_errors(mode, cell, settings, estimates)) << '\n';
    for (int region = 1; region <= settings.regions && table == Table::realisations; ++region)
      file << bins << ' ' << std::setw(6) << region << ' ' << without(region) << '\n';
  }
}

}  // namespace gramsci
