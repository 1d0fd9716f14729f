#pragma once

// From the names in a table's columns to cells.

#include <string>
#include <vector>

#include "language/data/table.hpp"

namespace spikevote::language {

/// A column of names in a list.
struct NameColumn {
  [[nodiscard]] const std::vector<std::string>& names() const { return table->names.at(column); }
  /// Throws InputError, with the file and the row.
  [[noreturn]] void refuse(int row, const std::string& why) const;

  const Table* table = nullptr;
  int column = 0;
};

/// Throws InputError unless each row has a name of its own. Then names() are those of the rows.
void check_members(const NameColumn& members);

/// One end of the edges, and the population that it is in.
struct EdgeEnd {
  NameColumn edges;
  std::string population;
  int cells;
  NameColumn members;  ///< With no table, the edges name the cells by their numbers.
};

/// What numerics::for_each_edge() reads. Throws InputError for a name that is no cell's.
std::vector<int> index_edges(const EdgeEnd& pre, const EdgeEnd& post);

}  // namespace spikevote::language
