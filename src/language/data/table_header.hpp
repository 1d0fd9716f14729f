#pragma once

// Where a table of numbers starts in its file, and whether its first row is a header.

#include "support/csv.hpp"

namespace spikevote::language {

struct TableHeader {
  bool is_row = false;                ///< The table's first row is the header.
  std::vector<std::string> headings;  ///< One for each cell of a row, or none at all.
  bool names_rows = false;            ///< The first cell of each row is no value.
};

/// The file, with its table at the first row of numbers. Throws InputError if there is none.
CsvFile open_table(const std::string& name, std::string_view text);

/// Moves the table's start up to its header, or to the first row that is no title.
TableHeader find_header(CsvFile& csv);

/// The header of a table that is known to start with one.
TableHeader header_in_first_row(const CsvFile& csv);

/// Whether a cell is a number, with a decimal point or a comma.
bool looks_numeric(std::string cell);

}  // namespace spikevote::language
