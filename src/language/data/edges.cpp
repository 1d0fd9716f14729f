#include "language/data/edges.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <numeric>
#include <regex>
#include <unordered_map>

#include "language/data/table_header.hpp"
#include "support/csv.hpp"
#include "support/error.hpp"

namespace spikevote::language {
namespace {

/// The number that a name stands for, if it is short enough to be exact. NumPy writes 12
/// as 1.2e+01.
std::optional<double> as_whole(std::string name) {
  std::ranges::replace(name, ',', '.');
  const auto number = as_number(name);
  return number && *number == std::floor(*number) && std::abs(*number) < 1e11 ? number
                                                                              : std::nullopt;
}

/// Whether a long id has been through a float, as in a spreadsheet's 7.20576E+17.
bool has_lost_digits(const std::string& name) {
  return name.find_first_of("eE") != std::string::npos && name.find('+') != std::string::npos &&
         looks_numeric(name) && !as_whole(name);
}

constexpr const char* lost_digits =
    ". A program has rounded it as a number: save that column as text";

/// A name as it is matched. A whole number that was saved as a float loses its decimals.
std::string plain_form(const std::string& name) {
  const auto whole = name.find_first_of(".,") == std::string::npos ? std::nullopt : as_whole(name);
  return whole ? fmt::format("{:.0f}", *whole) : name;
}

/// For each of the different names at this end, its cell.
std::vector<int> cells_of(const EdgeEnd& end) {
  const bool has_names = end.members.table != nullptr;
  std::unordered_map<std::string, int> known;
  for (int cell = 0; has_names && cell < end.cells; ++cell)
    known.emplace(end.members.names()[cell], cell);
  for (int cell = 0; has_names && cell < end.cells; ++cell)
    known.emplace(plain_form(end.members.names()[cell]), cell);

  std::vector<int> cells;
  for (const std::string& name : end.edges.names()) {
    double cell = has_names ? -1 : as_whole(name).value_or(-1);
    if (const auto found = known.find(known.contains(name) ? name : plain_form(name));
        found != known.end())
      cell = found->second;
    if (cell >= 0 && cell < end.cells) {
      cells.push_back(static_cast<int>(cell));
      continue;
    }
    int row = 0;
    while (end.edges.table->at(row, end.edges.column) != static_cast<float>(cells.size())) ++row;
    std::string why = has_names ? "which are named in " + end.members.table->file
                                : fmt::format("which are numbered from 0 to {}", end.cells - 1);
    if (!has_names && !as_whole(name) && !name.empty())
      why += R"(. To name them, declare their members, as in: members cells["id"])";
    end.edges.refuse(row,
                     fmt::format(R"("{}" is none of the cells of {}, {}{})", name.substr(0, 60),
                                 end.population, why, has_lost_digits(name) ? lost_digits : ""));
  }
  return cells;
}

}  // namespace

void NameColumn::refuse(int row, const std::string& why) const {
  throw InputError(fmt::format(R"({}: row {}, column "{}": {})", table->file,
                               table->row_in_file(row), table->headings[column], why));
}

void check_members(const NameColumn& members) {
  for (int row = 0; row < members.table->rows; ++row) {
    const auto first = static_cast<int>(members.table->at(row, members.column));
    const std::string& name = members.names()[first];
    if (name.empty()) members.refuse(row, "this cell has no name");
    if (has_lost_digits(name))
      members.refuse(row, fmt::format(R"("{}" can't name a cell{})", name, lost_digits));
    if (first != row)
      members.refuse(row, fmt::format(R"("{}" is repeated from row {})", name.substr(0, 60),
                                      members.table->row_in_file(first)));
  }
}

std::vector<int> index_edges(const EdgeEnd& pre, const EdgeEnd& post) {
  const Table& table = *pre.edges.table;
  const std::vector<int> pre_cells = cells_of(pre);
  const std::vector<int> post_cells = cells_of(post);
  const auto pre_of = [&](int row) {
    return pre_cells[static_cast<int>(table.at(row, pre.edges.column))];
  };

  std::vector<int> index(pre.cells + 1);
  for (int row = 0; row < table.rows; ++row) ++index[pre_of(row) + 1];
  std::partial_sum(index.begin(), index.end(), index.begin());
  std::vector<std::pair<int, int>> edges(table.rows);
  std::vector<int> next = index;
  for (int row = 0; row < table.rows; ++row)
    edges[next[pre_of(row)]++] = {post_cells[static_cast<int>(table.at(row, post.edges.column))],
                                  row};
  for (int cell = 0; cell < pre.cells; ++cell)
    std::sort(edges.begin() + index[cell], edges.begin() + index[cell + 1]);
  for (const auto& [cell, row] : edges) index.insert(index.end(), {cell, row});
  return index;
}

}  // namespace spikevote::language
