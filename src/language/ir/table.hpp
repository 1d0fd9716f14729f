#pragma once

#include <string>
#include <vector>

namespace spikevote::language {

struct Table {
  /// The column under a heading, or -1 if there is none or more than one.
  [[nodiscard]] int column_named(std::string_view heading) const;

  int rows = 0;
  int columns = 0;
  std::vector<float> values;          ///< Row by row. A missing one is NaN.
  std::vector<std::string> headings;  ///< Empty if it has no header.
  bool has_gaps = false;
  std::string digest;  ///< Of its numbers.
};

/// Throws InputError, naming the row and column.
Table read_table(const std::string& name, std::string_view text);

/// A table of a study that was stored under numerics 1, which left out blank rows and whatever
/// stood above the first row of numbers. Those numbers are part of the name of the stored results.
Table read_numerics_1_table(const std::string& name, std::string_view text);

}  // namespace spikevote::language
