// A row is left out as a title only if it can't be data. Any doubtful row goes into the table,
// where its text is refused with its row and column.

#include "language/data/table_header.hpp"

#include <algorithm>
#include <regex>

#include "support/error.hpp"

namespace spikevote::language {
namespace {

using Row = CsvFile::Row;

bool is_value(const std::string& cell) { return looks_numeric(cell) || is_missing(cell); }

bool is_data(Cells cells) {
  return std::ranges::all_of(cells, is_value) && std::ranges::any_of(cells, looks_numeric);
}

/// Such as "5 Hz", "<0.1", "-inf" and a spreadsheet's "#DIV/0!".
bool is_like_a_value(const std::string& cell) {
  return is_value(cell) || cell.find_first_of("0123456789+-.<>~?") == 0 || cell == "inf" ||
         cell == "Inf" || (cell.starts_with('#') && cell.ends_with('!'));
}

bool is_comment(const Row& row) {
  return row.text.starts_with('%') || (row.text.starts_with('#') && !is_like_a_value(row.cells[0]));
}

bool is_all_missing(const Row& row) { return std::ranges::all_of(row.cells, is_missing); }

/// Whether a row has only names, though the first may be empty.
bool is_all_names(const Row& row) {
  const Cells cells = without_blank_end(row.cells);
  return !cells.empty() &&
         std::ranges::none_of(cells.subspan(cells[0].empty() ? 1 : 0), is_like_a_value);
}

/// The names in PyNN's "# columns = ['i', 'j', 'weight']".
std::vector<std::string> listed_columns(const Row& row) {
  const std::string line(row.text.substr(0, 2000));
  if (!std::regex_search(line, std::regex(R"(^#\s*columns\s*=)"))) return {};
  const std::regex quoted(R"(['"]([^'"]*)['"])");
  return {std::sregex_token_iterator(line.begin(), line.end(), quoted, 1),
          std::sregex_token_iterator()};
}

/// Whether the rows are pandas' ",0,1" above a column that counts.
bool starts_with_numbered_header(const std::vector<Row>& rows) {
  const Cells header = without_blank_end(rows[0].cells);
  for (std::size_t k = 0; k < header.size(); ++k) {
    if (header[k] != (k == 0 ? "" : std::to_string(k - 1))) return false;
  }
  const auto index = [&](std::size_t k) { return as_number(rows[k].cells[0]).value_or(-1); };
  for (std::size_t k = 1; k < rows.size() && !is_blank(rows[k].cells); ++k) {
    if (index(k) != (index(1) == 1 ? k : k - 1)) return false;
  }
  return rows.size() > 1 && !is_blank(rows[1].cells);
}

/// The index that pandas and R write comes first, and has no heading.
TableHeader header_from(Cells cells, bool lacks_a_cell) {
  cells = without_blank_end(cells);
  std::vector headings(cells.begin(), cells.end());
  if (headings[0].size() > 1) headings[0] = std::string(uncommented(headings[0]));
  if (lacks_a_cell) headings.insert(headings.begin(), "");
  const bool names_rows =
      headings.size() > 1 && (headings[0].empty() || headings[0] == "Unnamed: 0");
  return {true, std::move(headings), names_rows};
}

class HeaderFinder {
 public:
  explicit HeaderFinder(CsvFile& csv)
      : csv_(csv), above_(csv.rows_above()), below_(csv.first_rows(100)) {}

  TableHeader find() {
    if (starts_with_numbered_header(below_) &&
        std::ranges::none_of(above_, [&](const Row& row) { return is_header(row); }))
      return with_headings(below_[0].cells);
    for (const Row& row : above_) {
      if (auto names = listed_columns(row); !names.empty() && is_comment(above_.back()))
        return {.headings = std::move(names)};
    }

    std::size_t end = above_.size();  // Of the rows that have any text.
    while (end > 0 && is_all_missing(above_[end - 1])) --end;
    if (end == 0) return without_header(0);
    const std::size_t last = end - 1;
    if (is_header(above_[last])) return header_at(is_two_headers(last) ? last - 1 : last);
    for (std::size_t k = last; k-- > 0 && !is_comment(above_[last]);) {
      if (is_header(above_[k])) return header_at(k);
    }
    if (is_title(last)) return without_header(end);
    return can_head(above_[last]) ? header_at(last) : without_header(last);
  }

 private:
  [[nodiscard]] bool fits(const Row& row) const {
    const std::size_t width = without_blank_end(row.cells).size();
    return (without_blank_end(below_[0].cells).size() <= width &&
            width <= below_[0].cells.size()) ||
           csv_.has_row_name(row.cells, below_[0]);
  }

  [[nodiscard]] bool is_header(const Row& row) const { return is_all_names(row) && fits(row); }

  /// Whether the row above a header could be the header just as well, since it is no phrase.
  [[nodiscard]] bool is_two_headers(std::size_t lower) const {
    if (lower == 0 || !is_header(above_[lower - 1]) || is_comment(above_[lower - 1])) return false;
    return csv_.separator() != ' ' &&
           std::ranges::none_of(above_[lower - 1].cells, [](const auto& cell) {
             return cell.find(' ') != std::string::npos;
           });
  }

  /// As "time,10,20" can, and "10ms,20ms".
  [[nodiscard]] static bool can_head(const Row& row) {
    const Cells cells = without_blank_end(row.cells);
    return !std::ranges::all_of(cells, is_like_a_value) ||
           (cells.size() > 1 &&
            std::ranges::none_of(cells.subspan(cells[0].empty() ? 1 : 0), is_value));
  }

  /// Whether the table could be one column of numbers such as "1,5".
  [[nodiscard]] bool may_have_decimal_commas() const {
    return csv_.separator() == ',' && std::ranges::all_of(below_, [](const Row& row) {
             return row.cells.size() <= 2 && row.text.find('.') == std::string_view::npos;
           });
  }

  [[nodiscard]] bool is_title(std::size_t k) const {
    const Row& row = above_[k];
    if (is_comment(row)) return !fits(row);
    if (fits(row) || is_like_a_value(row.cells[0])) return false;
    const bool stands_apart = k + 1 < above_.size() && is_blank(above_[k + 1].cells);
    return stands_apart || csv_.separator() == ' ' ||
           (without_blank_end(row.cells).size() == 1 &&
            (row.cells.size() > 1 || !may_have_decimal_commas()));
  }

  /// Empty lines above the table are left out, and so are blank rows under a title.
  TableHeader without_header(std::size_t start) {
    const bool has_title = start > 0;
    while (start < above_.size() && is_blank(above_[start].cells) &&
           (has_title || above_[start].cells.size() <= 1))
      ++start;
    csv_.start_at(start);
    return {};
  }

  TableHeader header_at(std::size_t k) {
    csv_.start_at(k);
    return with_headings(above_[k].cells);
  }

  [[nodiscard]] TableHeader with_headings(Cells cells) const {
    return header_from(cells, csv_.has_row_name(cells, below_[0]));
  }

  CsvFile& csv_;
  std::vector<Row> above_;
  std::vector<Row> below_;
};

}  // namespace

bool looks_numeric(std::string cell) {
  std::ranges::replace(cell, ',', '.');
  return as_number(cell).has_value();
}

CsvFile open_table(const std::string& name, std::string_view text) {
  if (CsvFile csv(name, text, is_data); csv.has_table()) return csv;
  CsvFile with_row_names(name, text,
                         [](Cells cells) { return !cells.empty() && is_data(cells.subspan(1)); });
  if (with_row_names.has_table()) return with_row_names;
  throw InputError(name + ": it has no row that is all numbers. A table can't hold text");
}

TableHeader find_header(CsvFile& csv) { return HeaderFinder(csv).find(); }

TableHeader header_in_first_row(const CsvFile& csv) {
  const std::vector<Row> rows = csv.first_rows(2);
  return header_from(rows[0].cells, rows.size() > 1 && csv.has_row_name(rows[0].cells, rows[1]));
}

}  // namespace spikevote::language
