#include "language/data/table.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <utility>

#include "language/data/table_header.hpp"
#include "support/files.hpp"
#include "support/limits.hpp"
#include "support/text.hpp"

namespace spikevote::language {
namespace {

float value_at(CsvFile& csv, Cells cells, std::size_t column, const std::string& heading) {
  const std::string& cell = cells[column];
  const auto value = csv.number(cell);
  if (!value && is_missing(cell)) return std::nanf("");
  if (!value || std::abs(*value) > 3.4e38) csv.refuse_cell(column, heading, cell, "a number");
  return table_value(*value);
}

/// The cells that a row of a table with no header has. Empty ones at the end of every row are none.
std::size_t widest_row(CsvFile csv) {
  std::size_t width = 0;
  csv.for_each_row([&](Cells cells) { width = std::max(width, without_blank_end(cells).size()); });
  return width;
}

Table finished(Table table) {
  table.finish();
  return table;
}

template <class T>
std::string digest_of(const std::vector<T>& items) {
  return digest({reinterpret_cast<const char*>(items.data()), items.size() * sizeof(T)});
}

}  // namespace

float table_value(double number) {
  if (std::isnan(number)) return std::nanf("");
  return std::abs(number) < 0x1p-126 ? 0 : static_cast<float>(number);
}

void Table::finish() {
  rows = static_cast<int>(values.size() / columns / depth);
  has_gaps = std::ranges::any_of(values, [](float value) { return std::isnan(value); });
  std::string all = fmt::format("{} {}", columns, digest_of(values));
  if (has_depth) all += fmt::format(" {}", depth);
  if (!events.empty()) all += digest_of(events);
  for (const auto& [column, own] : names)
    all += fmt::format("\n{} {}", column, fmt::join(own, "\n"));
  digest = spikevote::digest(all);
}

std::size_t Table::row_in_file(int row) const {
  return first_row + row + (std::ranges::upper_bound(blank_rows, row) - blank_rows.begin());
}

int Table::column_named(std::string_view heading) const {
  const auto count = std::ranges::count(headings, heading);
  // PyNN calls the two cells of an edge i and j.
  if (count == 0 && !names.empty() && (heading == "pre" || heading == "post"))
    return column_named(heading == "pre" ? "i" : "j");
  if (count != 1) return -1;
  return static_cast<int>(std::ranges::find(headings, heading) - headings.begin());
}

Table read_table(const std::string& name, std::string_view text) {
  CsvFile csv = open_table(name, text);
  TableHeader header = find_header(csv);
  const bool has_headings = !header.headings.empty();
  if (!has_headings) header.headings.resize(widest_row(csv));
  const std::size_t width = header.headings.size();
  const std::size_t first = header.names_rows ? 1 : 0;

  Table table{.columns = static_cast<int>(width - first)};
  if (has_headings)
    table.headings.assign(header.headings.end() - table.columns, header.headings.end());
  const std::vector<std::string> gaps(width);
  csv.for_each_row([&](Cells cells) {
    if (std::exchange(header.is_row, false)) return;
    if (cells.empty()) cells = gaps;
    const std::size_t filled = without_blank_end(cells).size();
    if (cells.size() < width || filled > width) {
      csv.refuse(fmt::format(
          "it has {}, but {} {}{}", counted(filled > width ? filled : cells.size(), "cell"),
          has_headings ? "the header names" : "other rows have", counted(width, "column"),
          filled > width && csv.separator() == ',' ? ". A decimal comma would do that: use a point"
                                                   : ""));
    }
    for (std::size_t column = first; column < width; ++column)
      table.values.push_back(value_at(csv, cells, column, header.headings[column]));
    if (table.values.size() > limits::table_values)
      csv.refuse("a table can have at most 2 billion numbers");
  });
  if (table.values.empty())
    csv.refuse("there are no numbers under the header. A table can't hold text");
  return finished(std::move(table));
}

Table read_numerics_1_table(const std::string& name, std::string_view text) {
  CsvFile csv(name, text, [](Cells cells) {
    return !is_blank(cells) && std::ranges::all_of(without_blank_end(cells), looks_numeric);
  });
  const auto& above = csv.rows_above();
  const auto header = std::ranges::find_if(above.rbegin(), above.rend(),
                                           [](const auto& row) { return !is_blank(row.cells); });
  if (header == above.rend()) return read_table(name, text);
  const std::size_t width = widest_row(csv);
  const bool has_index =
      header->cells.size() < width || header->cells[0].empty() || header->cells[0] == "Unnamed: 0";
  const std::size_t first = width > 1 && has_index ? 1 : 0;
  Table table{.columns = static_cast<int>(width - first)};
  csv.for_each_row([&](Cells cells) {
    for (std::size_t column = first; column < std::min(width, cells.size()); ++column)
      table.values.push_back(value_at(csv, cells, column, ""));
  });
  return finished(std::move(table));
}

}  // namespace spikevote::language
