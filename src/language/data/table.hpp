#pragma once

#include <cstddef>
#include <map>
#include <set>
#include <string>
#include <vector>

namespace spikevote::language {

struct Event {
  auto operator<=>(const Event&) const = default;

  double time_ms;
  int sample;
  int cell;
};

struct Table {
  /// The column under a heading, or -1 if there is none or more than one.
  [[nodiscard]] int column_named(std::string_view heading) const;
  /// The row of a list as a spreadsheet counts it.
  [[nodiscard]] std::size_t row_in_file(int row) const;
  [[nodiscard]] float at(int row, int column) const {
    return values[static_cast<std::size_t>(row) * columns * depth + column];
  }
  /// Works out the rows, the gaps and the digest.
  void finish();

  std::string file;  ///< Its name in the study.
  int rows = 0;
  int columns = 0;
  int depth = 1;  ///< The size of an array's third dimension.
  bool has_depth = false;
  std::vector<float> values;          ///< Row by row. A missing one is NaN.
  std::vector<std::string> headings;  ///< Empty if it has no header.
  bool has_gaps = false;
  std::string digest;  ///< Of its numbers, names and events.

  // A list is a table that has names, such as an edge list.
  /// For each column of names, its different ones. Its values are places among these.
  std::map<int, std::vector<std::string>> names;
  std::map<int, std::string>
      refusals;  ///< For each other column with text in it, the error if it is read.
  std::size_t first_row = 0;
  std::vector<int> blank_rows;  ///< For each that was left out, the row that followed it.

  /// A table of events has a row for each sample, with its label.
  std::vector<Event> events;
};

/// Subnormal numbers become 0.
float table_value(double number);

/// Throws InputError, naming the row and column.
Table read_table(const std::string& name, std::string_view text);

/// The same for a list, whose header has all of `name_columns`. Other columns may hold text too.
Table read_list(const std::string& name, std::string_view text,
                const std::set<std::string>& name_columns);

/// A table of a study that was stored under numerics 1, which left out blank rows and whatever
/// stood above the first row of numbers. Those numbers are part of the name of the stored results.
Table read_numerics_1_table(const std::string& name, std::string_view text);

}  // namespace spikevote::language
