#include "support/csv.hpp"

#include <csv.h>
#include <fmt/format.h>

#include <algorithm>
#include <charconv>
#include <cmath>
#include <memory>
#include <vector>

#include <array>
#include <boost/algorithm/string/predicate.hpp>
#include "support/error.hpp"
#include "support/files.hpp"
#include "support/limits.hpp"

namespace spikevote {
namespace {

/// Hands out the rows of a text one at a time, blank ones too.
class RowReader {
 public:
  RowReader(std::string_view text, char separator) : rest_(text), by_spaces_(separator == ' ') {
    // Among spaces, NumPy's "#" would be a cell of its own.
    if (by_spaces_ && rest_.starts_with("# ")) rest_.remove_prefix(2);
    csv_init(&parser_, CSV_STRICT | CSV_STRICT_FINI | CSV_REPALL_NL);
    csv_set_delim(&parser_, separator);
  }
  RowReader(const RowReader&) = delete;
  RowReader& operator=(const RowReader&) = delete;
  ~RowReader() { csv_free(&parser_); }

  /// False at the end of the text, or at a fault.
  bool next() {
    cells.clear();
    row_over_ = false;
    while (!row_over_ && fault.empty() && !finished_) {
      const std::string_view line = take_line(rest_);
      finished_ = line.empty();
      if (cells.empty()) first_line = line;
      // The parser is given one kind of line end, so that CRLF is not two rows.
      line_.assign(line.substr(0, line.find_last_not_of("\r\n") + 1)) += '\n';
      const bool sound = finished_ ? csv_fini(&parser_, add_cell, end_row, this) == 0
                                   : csv_parse(&parser_, line_.data(), line_.size(), add_cell,
                                               end_row, this) == line_.size();
      if (!sound) fault = "a quote is out of place, or never closed";
    }
    return row_over_ && fault.empty();
  }

  /// Removes the first line from `text`, with its end, and returns it. Python's csv module ends
  /// lines with CR CR LF on Windows.
  static std::string_view take_line(std::string_view& text) {
    auto end = static_cast<std::size_t>(
        std::ranges::find_if(text, [](char c) { return c == '\n' || c == '\r'; }) - text.begin());
    const std::string_view rest = text.substr(end);
    if (!rest.empty())
      end += rest.starts_with("\r\r\n") || rest.starts_with("\r\n") ? rest.find('\n') + 1 : 1;
    return std::exchange(text, text.substr(end)).substr(0, end);
  }

  std::vector<std::string> cells;
  std::string_view first_line;
  std::string fault;

 private:
  static void add_cell(void* text, std::size_t size, void* self) {
    RowReader& reader = *static_cast<RowReader*>(self);
    if (size == 0 && reader.by_spaces_) return;
    if (reader.cells.size() < limits::table_columns) {
      reader.cells.emplace_back(size == 0 ? "" : static_cast<const char*>(text), size);
    } else if (size > 0 && reader.fault.empty()) {
      reader.fault = fmt::format("it is over the limit of {} columns", limits::table_columns);
    }
  }

  static void end_row(int /*terminator*/, void* self) {
    static_cast<RowReader*>(self)->row_over_ = true;
  }

  csv_parser parser_{};
  std::string_view rest_;
  std::string line_;
  bool by_spaces_;
  bool row_over_ = false;
  bool finished_ = false;
};

/// The separator that a line such as "sep=;" announces.
std::optional<char> announced_separator(std::string_view line) {
  if (line.starts_with('"')) line.remove_prefix(1);
  if (line.size() < 6 || !(line.starts_with("sep=") || line.starts_with("SEP="))) return {};
  return line[4];
}

/// Whether the text is such as "1,234", in which the comma could mark thousands.
bool could_be_thousands(std::string_view text) {
  text.remove_prefix(text.find_first_not_of("+-"));
  const std::size_t comma = text.find(',');
  return comma >= 1 && comma <= 3 && text.front() != '0' && text.size() == comma + 4;
}

}  // namespace

CsvFile::CsvFile(std::string name, std::string_view text,
                 const std::function<bool(Cells)>& starts_table)
    : name_(std::move(name)) {
  check_utf8(name_, text, "CSV UTF-8");
  std::string_view rest = without_bom(text);
  std::string separators = ",;\t ";  // NumPy's default is a space.
  std::vector<std::string_view> lines_above;
  for (std::size_t row = 1, titles = 0; !rest.empty() && titles <= limits::title_rows; ++row) {
    table_ = rest;
    const std::string_view line = RowReader::take_line(rest);
    if (const auto announced = announced_separator(line); announced && row == 1) {
      separators = *announced;
      plain_ = false;
      continue;
    }
    const bool has_cells = line.find_first_not_of(",; \t\r\n") != std::string_view::npos;
    const bool is_parted = line.find_first_of(",;\t") != std::string_view::npos;
    for (const char separator : has_cells ? separators : "") {
      if (is_parted && separator != ' ' && separators.size() > 1 &&
          line.find(separator) == std::string_view::npos)
        continue;
      RowReader reader(table_, separator);
      if (!reader.next() || !starts_table(reader.cells)) continue;
      separator_ = separator;
      first_row_ = row;
      plain_ = plain_ && separator == ',';
      for (const std::string_view above : lines_above) {
        RowReader other(above, separator);
        if (!other.next()) other.cells = {std::string(above)};
        plain_ = plain_ && is_blank(other.cells);
        rows_above_.push_back({std::move(other.cells), above});
      }
      return;
    }
    lines_above.push_back(line);
    titles += has_cells ? 1 : 0;
  }
}

std::vector<CsvFile::Row> CsvFile::first_rows(std::size_t count) const {
  std::vector<Row> rows;
  for (RowReader reader(table_, separator_); rows.size() < count && reader.next();)
    rows.push_back({reader.cells, reader.first_line});
  return rows;
}

void CsvFile::start_at(std::size_t row_above) {
  if (row_above == rows_above_.size()) return;
  table_ = {std::to_address(rows_above_[row_above].text.begin()), std::to_address(table_.end())};
  first_row_ -= rows_above_.size() - row_above;
  rows_above_.resize(row_above);
}

bool CsvFile::has_row_name(Cells header, const Row& row) const {
  if (without_blank_end(row.cells).size() != header.size() + 1) return false;
  const std::string& first = row.cells[0];
  return row.text.starts_with('"') ||
         (separator_ == ' ' && (first == "0" || first == "1" || !as_number(first)));
}

void CsvFile::for_each_row(const std::function<void(Cells)>& action) {
  RowReader reader(table_, separator_);
  row_ = first_row_;
  for (std::size_t row = first_row_; reader.next(); ++row) {
    if (is_blank(reader.cells)) continue;
    for (; row_ < row; ++row_) action({});
    action(reader.cells);
    ++row_;
  }
  if (!reader.fault.empty()) refuse(reader.fault);
  check_decimal_marks();
}

std::optional<double> CsvFile::number(const std::string& cell) {
  const std::size_t comma = separator_ == ',' ? std::string::npos : cell.find(',');
  const auto value = comma == std::string::npos
                         ? as_number(cell)
                         : as_number(std::string(cell).replace(comma, 1, "."));
  if (value && comma != std::string::npos) {
    with_comma_ = cell;
    comma_is_decimal_ = comma_is_decimal_ || separator_ == ';' || !could_be_thousands(cell);
  } else if (value && with_point_.empty() && cell.find('.') != std::string::npos) {
    with_point_ = cell;
  }
  return value;
}

void CsvFile::check_decimal_marks() const {
  if (with_comma_.empty() || (with_point_.empty() && comma_is_decimal_)) return;
  throw InputError(
      fmt::format("{}: {}. Save the numbers with a decimal point, and no mark for thousands", name_,
                  with_point_.empty()
                      ? fmt::format("the comma in {} could mark decimals or thousands", with_comma_)
                      : fmt::format("it has both {} and {}, so one mark may be for thousands",
                                    with_comma_, with_point_)));
}

void CsvFile::refuse(const std::string& why) const {
  throw InputError(fmt::format("{}: row {}: {}", name_, row_, why));
}

void CsvFile::refuse_cell(std::size_t column, const std::string& heading, const std::string& cell,
                          std::string_view wanted) const {
  throw InputError(complaint(column, heading, cell, wanted));
}

std::string CsvFile::complaint(std::size_t column, const std::string& heading,
                               const std::string& cell, std::string_view wanted) const {
  const bool comma = cell.find(',') != std::string::npos && !cell.starts_with('-');
  return fmt::format(R"({}: row {}, column {}{}: "{}" is not {}{})", name_, row_, column + 1,
                     heading.empty() ? "" : " (\"" + heading + "\")", cell.substr(0, 60), wanted,
                     comma ? ". Write numbers with a decimal point and no comma" : "");
}

bool is_blank(Cells cells) { return without_blank_end(cells).empty(); }

Cells without_blank_end(Cells cells) {
  while (!cells.empty() && cells.back().empty()) cells = cells.first(cells.size() - 1);
  return cells;
}

bool is_missing(std::string_view cell) {
  constexpr std::array words{"", "na", "nan", "-nan", "n/a", "#n/a", "<na>", "null", "none"};
  return std::ranges::any_of(words, [&](std::string_view word) {
    return boost::algorithm::iequals(cell, word, std::locale::classic());
  });
}

std::optional<double> as_number(std::string_view text) {
  if (text.starts_with('+')) text.remove_prefix(1);
  double number = 0;
  const auto* end = std::to_address(text.end());
  const auto [stop, status] = std::from_chars(std::to_address(text.begin()), end, number);
  if (status != std::errc() || stop != end || !std::isfinite(number)) return std::nullopt;
  return number;
}

std::string_view uncommented(std::string_view heading) {
  if (!heading.starts_with('#')) return heading;
  return heading.substr(std::min(heading.find_first_not_of("# "), heading.size()));
}

std::string csv_text(std::string_view text) {
  std::string cell(text);
  if (cell.find_first_of("=+-@") == 0) cell.insert(0, "'");
  if (cell.find_first_of(",\"\r\n") == std::string::npos && !cell.starts_with(' ') &&
      !cell.ends_with(' ')) {
    return cell;
  }
  std::string quoted(csv_write(nullptr, 0, cell.data(), cell.size()), '\0');
  csv_write(quoted.data(), quoted.size(), cell.data(), cell.size());
  return quoted;
}

}  // namespace spikevote
