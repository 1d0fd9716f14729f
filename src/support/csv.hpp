#pragma once

#include <functional>
#include <optional>
#include <span>
#include <string>
#include <vector>

namespace spikevote {

using Cells = std::span<const std::string>;

/// A table in a UTF-8 file, as spreadsheets, R, pandas, NumPy and MATLAB save one. Commas,
/// semicolons, tabs or runs of spaces part its cells. Excel's "sep=" line and titles may stand
/// above it.
class CsvFile {
 public:
  struct Row {
    std::vector<std::string> cells;
    std::string_view text;  ///< Its line, which points into the file.
  };

  /// The table starts at the first row that `starts_table` under some separator. Throws InputError,
  /// with `name`, if the text is not UTF-8.
  CsvFile(std::string name, std::string_view text, const std::function<bool(Cells)>& starts_table);

  [[nodiscard]] bool has_table() const { return first_row_ > 0; }
  [[nodiscard]] char separator() const { return separator_; }
  /// Whether the table has commas and nothing above it.
  [[nodiscard]] bool plain() const { return plain_; }
  [[nodiscard]] const std::vector<Row>& rows_above() const { return rows_above_; }
  /// Up to `count` of the table's first rows.
  [[nodiscard]] std::vector<Row> first_rows(std::size_t count) const;

  /// Makes the table start at one of the rows above it.
  void start_at(std::size_t row_above);

  /// Whether a row starts with a name of its own that the header has no cell for, as R's do.
  [[nodiscard]] bool has_row_name(Cells header, const Row& row) const;

  /// Calls action(cells) for each row down to the last that isn't blank. Throws InputError if the
  /// text is not CSV, or if its numbers can be read in two ways.
  void for_each_row(const std::function<void(Cells)>& action);

  /// The cell's value, if it is a finite number. Where commas don't part the cells, they can stand
  /// for the decimal point.
  [[nodiscard]] std::optional<double> number(const std::string& cell);

  /// The current row, as a spreadsheet counts it.
  [[nodiscard]] std::size_t row() const { return row_; }

  /// These throw InputError, and name the current row as a spreadsheet counts it.
  [[noreturn]] void refuse(const std::string& why) const;
  [[noreturn]] void refuse_cell(std::size_t column, const std::string& heading,
                                const std::string& cell, std::string_view wanted) const;

  /// The message of that refusal.
  [[nodiscard]] std::string complaint(std::size_t column, const std::string& heading,
                                      const std::string& cell, std::string_view wanted) const;

 private:
  void check_decimal_marks() const;

  std::string name_;
  std::string_view table_;
  char separator_ = ',';
  bool plain_ = true;
  std::vector<Row> rows_above_;
  std::size_t first_row_ = 0;
  std::size_t row_ = 1;
  /// Numbers so far: one with a point, one with a comma, and one whose comma can't mark thousands.
  std::string with_point_;
  std::string with_comma_;
  bool comma_is_decimal_ = false;
};

bool is_blank(Cells cells);
Cells without_blank_end(Cells cells);

/// Whether a cell is one of the ways in which programs write a missing value, such as "NA".
bool is_missing(std::string_view cell);

/// The value of a finite number that is written with a decimal point.
std::optional<double> as_number(std::string_view text);

/// A heading without the "#" that NumPy puts before its header.
std::string_view uncommented(std::string_view heading);

/// Users' text as one cell. If a spreadsheet would run it as a formula, an apostrophe precedes it.
std::string csv_text(std::string_view text);

}  // namespace spikevote
