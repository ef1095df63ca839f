#include "Report.hpp"

#include <algorithm>
#include <cmath>
#include <iomanip>
#include <sstream>

namespace bench {
namespace {

/// An empty value is one that does not apply.
struct Cell {
  std::string column;
  std::string value;
  bool is_text = false;
};

using Record = std::vector<Cell>;

std::string fixed(double value, int decimals) {
  if (!std::isfinite(value)) return "";
  std::ostringstream text;
  text << std::fixed << std::setprecision(decimals) << value;
  return text.str();
}

std::string milliseconds(double seconds) { return fixed(seconds * 1e3, 4); }

Record run_record(const Report& report) {
  return {{"backend", report.backend, true},
          {"ranks", std::to_string(report.ranks)},
          {"concurrency", std::to_string(report.concurrency)},
          {"cyclic", report.cyclic ? "true" : "false"}};
}

Record result_record(const Result& result) {
  const Timing& timing = result.timing;
  const auto cells = static_cast<double>(result.spec.lines * result.spec.rows);
  Record record{{"solver", result.solver, true},
                {"lines", std::to_string(result.spec.lines)},
                {"rows", std::to_string(result.spec.rows)},
                {"layout", result.spec.layout, true},
                {"halo", std::to_string(result.spec.halo)},
                {"type", result.spec.type, true},
                {"matrix", result.spec.matrix, true},
                {"form", result.spec.form, true},
                {"method", result.spec.method, true},
                {"output", result.spec.output, true},
                {"median_ms", milliseconds(timing.median)},
                {"spread_pct", fixed(100 * (timing.slowest - timing.fastest) / timing.median, 1)},
                {"mcells_per_s", fixed(cells / timing.median / 1e6, 1)},
                {"floor_ms", milliseconds(result.floor_seconds)},
                {"floor_pct", fixed(100 * result.floor_seconds / timing.median, 1)},
                {"workspace_mib", fixed(result.workspace_bytes / (1 << 20), 2)},
                {"residual", fixed(result.residual, 2)},
                {"verified", result.verified ? "true" : "false"},
                {"transport", result.transport, true}};
  const bool exchanges = !result.transport.empty();
  double kernel_seconds = 0;
  for (std::size_t phase = 0; phase < phase_names.size(); ++phase) {
    std::string column(phase_names[phase]);
    std::ranges::replace(column, ' ', '_');
    const double seconds = result.phases ? (*result.phases)[phase] : 0;
    record.push_back({column + "_ms", seconds > 0 ? milliseconds(seconds) : ""});
    if (!column.starts_with("exchange")) kernel_seconds += seconds;
  }
  record.push_back({"kernels_floor_pct",
                    exchanges ? fixed(100 * result.floor_seconds / kernel_seconds, 1) : ""});
  record.push_back({"bandwidth_gb_s", fixed(result.bandwidth / 1e9, 1)});
  record.push_back({"empty_kernel_ms", milliseconds(result.launch_seconds)});
  record.push_back({"exchange", exchanges ? result.spec.exchange : "", true});
  record.push_back({"exchange_taken", result.exchange_taken, true});
  record.push_back({"messages", exchanges ? fixed(result.messages, 0) : ""});
  record.push_back({"sent_bytes", exchanges ? fixed(result.sent_bytes, 0) : ""});
  return record;
}

void print_table(std::ostream& out, const Record& run, const std::vector<Record>& records) {
  for (const Cell& cell : run) out << cell.column << '=' << cell.value << "  ";
  out << "\n\n";
  std::vector<std::ostringstream> rows(records.size() + 1);
  for (std::size_t column = 0; column < records.front().size(); ++column) {
    std::size_t width = 0;
    for (const Record& record : records) width = std::max(width, record[column].value.size());
    if (width == 0) continue;
    const Cell& head = records.front()[column];
    width = std::max(width, head.column.size());
    for (std::size_t row = 0; row < rows.size(); ++row) {
      const std::string& text = row == 0 ? head.column : records[row - 1][column].value;
      rows[row] << (column == 0 ? "" : "  ") << (head.is_text ? std::left : std::right)
                << std::setw(static_cast<int>(width)) << (text.empty() ? "-" : text);
    }
  }
  for (const std::ostringstream& row : rows) out << row.str() << '\n';
}

void print_csv(std::ostream& out, const Record& run, const std::vector<Record>& records) {
  const auto print_row = [&](const Record& record, std::string Cell::* part) {
    for (const Cell& cell : record) out << cell.*part << ',';
    for (const Cell& cell : run) out << cell.*part << (&cell == &run.back() ? '\n' : ',');
  };
  print_row(records.front(), &Cell::column);
  for (const Record& record : records) print_row(record, &Cell::value);
}

void print_members(std::ostream& out, const Record& record) {
  for (const Cell& cell : record) {
    out << (&cell == &record.front() ? "" : ", ") << std::quoted(cell.column) << ": ";
    if (cell.value.empty()) {
      out << "null";
    } else if (cell.is_text) {
      out << std::quoted(cell.value);
    } else {
      out << cell.value;
    }
  }
}

void print_json(std::ostream& out, const Record& run, const std::vector<Record>& records) {
  out << '{';
  print_members(out, run);
  out << ", \"results\": [\n";
  for (const Record& record : records) {
    out << "  {";
    print_members(out, record);
    out << (&record == &records.back() ? "}\n" : "},\n");
  }
  out << "]}\n";
}

}  // namespace

void print(std::ostream& out, const Report& report, const std::string& format) {
  std::vector<Record> records(report.results.size());
  std::ranges::transform(report.results, records.begin(), result_record);
  if (format == "csv") {
    print_csv(out, run_record(report), records);
  } else if (format == "json") {
    print_json(out, run_record(report), records);
  } else {
    print_table(out, run_record(report), records);
  }
}

}  // namespace bench
