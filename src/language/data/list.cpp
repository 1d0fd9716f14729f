// A list is a table with a header and with columns of names, such as an edge list or a table of
// cells.

#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <regex>
#include <utility>

#include "language/data/name_index.hpp"
#include "language/data/table.hpp"
#include "language/data/table_header.hpp"
#include "support/error.hpp"
#include "support/files.hpp"
#include "support/limits.hpp"
#include "support/text.hpp"

namespace spikevote::language {
namespace {

bool has_heading(Cells cells, std::string_view wanted) {
  return std::ranges::any_of(cells,
                             [&](const std::string& cell) { return uncommented(cell) == wanted; });
}

std::pair<CsvFile, TableHeader> open_list(const std::string& name, std::string_view text,
                                          const std::set<std::string>& wanted) {
  CsvFile csv(name, text, [&](Cells cells) {
    return std::ranges::all_of(
        wanted, [&](const std::string& heading) { return has_heading(cells, heading); });
  });
  if (csv.has_table()) return {csv, header_in_first_row(csv)};

  const std::string start(without_bom(text).substr(0, 2000));
  if (!std::regex_search(start, std::regex(R"(#\s*columns\s*=)"))) {
    throw InputError(
        fmt::format(R"({}: it has no header with the column{} "{}". Its first line is: {})", name,
                    wanted.size() > 1 ? "s" : "", fmt::join(wanted, R"(" and ")"),
                    start.substr(0, std::min<std::size_t>(start.find_first_of("\r\n"), 200))));
  }
  CsvFile from_pynn = open_table(name, text);
  TableHeader header = find_header(from_pynn);
  return {from_pynn, header};
}

class ListReader {
 public:
  ListReader(CsvFile& csv, const TableHeader& header, const std::set<std::string>& name_columns)
      : csv_(csv),
        width_(header.headings.size()),
        first_(header.names_rows ? 1 : 0),
        places_(width_),
        is_text_(width_) {
    table.columns = static_cast<int>(width_ - first_);
    table.headings.assign(header.headings.end() - table.columns, header.headings.end());
    table.names[-1];  // So that column_named() takes it for a list.
    for (const std::string& heading : name_columns) table.names[table.column_named(heading)];
    table.names.erase(-1);
  }

  void add(Cells cells) {
    const auto row = static_cast<int>(table.values.size() / table.columns);
    if (table.first_row == 0) table.first_row = csv_.row();
    if (cells.empty()) return table.blank_rows.push_back(row);
    if (const std::size_t filled = without_blank_end(cells).size();
        filled > width_ || cells.size() < width_)
      csv_.refuse(fmt::format("it has {}, but the header names {}", counted(filled, "cell"),
                              counted(width_, "column")));
    if (table.values.size() > limits::table_values)
      csv_.refuse("a table can have at most 2 billion cells");
    for (int column = 0; column < table.columns; ++column) {
      const std::string& cell = cells[first_ + column];
      table.values.push_back(table.names.contains(column) ? place_of(column, cell)
                                                          : number(column, cell));
    }
  }

  Table table;

 private:
  float place_of(int column, const std::string& name) {
    std::vector<std::string>& names = table.names.at(column);
    const std::size_t place = places_[column].number_of(name);
    if (place == names.size()) names.push_back(name);
    if (names.size() > 1 << 24) csv_.refuse("a column can have at most 16,777,216 different names");
    return static_cast<float>(place);
  }

  float number(int column, const std::string& cell) {
    if (is_text_[column]) return std::nanf("");
    const auto value = csv_.number(cell);
    if (value && std::abs(*value) <= 3.4e38) return table_value(*value);
    if (is_missing(cell)) return std::nanf("");
    is_text_[column] = true;
    table.refusals[column] =
        csv_.complaint(first_ + column, table.headings[column], cell, "a number");
    return std::nanf("");
  }

  CsvFile& csv_;
  std::size_t width_;
  std::size_t first_;
  std::vector<NameIndex> places_;
  std::vector<bool> is_text_;
};

}  // namespace

Table read_list(const std::string& name, std::string_view text,
                const std::set<std::string>& name_columns) {
  auto opened = open_list(name, text, name_columns);
  TableHeader& header = opened.second;
  ListReader reader(opened.first, header, name_columns);
  opened.first.for_each_row([&](Cells cells) {
    if (!std::exchange(header.is_row, false)) reader.add(cells);
  });
  reader.table.finish();
  return std::move(reader.table);
}

}  // namespace spikevote::language
