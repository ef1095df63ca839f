#include "Table.hpp"

#include <nlohmann/json.hpp>

#include <algorithm>
#include <cmath>
#include <iomanip>
#include <sstream>

namespace bench {
namespace {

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
  const auto print_row = [&](Record record, std::string Cell::* part) {
    record.insert(record.end(), run.begin(), run.end());
    for (const Cell& cell : record) out << cell.*part << (&cell == &record.back() ? '\n' : ',');
  };
  print_row(records.front(), &Cell::column);
  for (const Record& record : records) print_row(record, &Cell::value);
}

nlohmann::ordered_json as_json(const Record& record) {
  nlohmann::ordered_json object;
  for (const Cell& cell : record) {
    auto& member = object[cell.column];
    if (cell.value.empty()) continue;
    member = cell.is_text ? nlohmann::ordered_json(cell.value)
                          : nlohmann::ordered_json::parse(cell.value);
  }
  return object;
}

void print_json(std::ostream& out, const Record& run, const std::vector<Record>& records) {
  nlohmann::ordered_json all = as_json(run);
  for (const Record& record : records) all["results"].push_back(as_json(record));
  out << all.dump(1) << '\n';
}

}  // namespace

std::string fixed(double value, int decimals) {
  if (!std::isfinite(value)) return "";
  std::ostringstream text;
  text << std::fixed << std::setprecision(decimals) << value;
  return text.str();
}

void print_records(std::ostream& out, const Record& run, const std::vector<Record>& records,
                   Format format) {
  if (format == Format::csv) {
    print_csv(out, run, records);
  } else if (format == Format::json) {
    print_json(out, run, records);
  } else {
    print_table(out, run, records);
  }
}

}  // namespace bench
