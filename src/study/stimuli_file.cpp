#include "study/stimuli_file.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <boost/algorithm/string/case_conv.hpp>
#include <charconv>
#include <cmath>
#include <map>
#include <set>

#include "model/error.hpp"
#include "model/task.hpp"
#include "study/csv.hpp"
#include "study/files.hpp"

namespace spikevote {
namespace {

std::optional<double> as_number(std::string_view text) {
  if (text.starts_with('+')) text.remove_prefix(1);
  double number = 0;
  const auto* end = std::to_address(text.end());
  const auto [stop, status] = std::from_chars(std::to_address(text.begin()), end, number);
  if (status != std::errc() || stop != end || !std::isfinite(number)) return std::nullopt;
  return number;
}

/// One file's rows, as Stimuli::rows but with the classes still in `labels`.
class Sheet {
 public:
  explicit Sheet(const StimuliFile& file) : name_(file.name) {
    for_each_csv_row(file.name, file.text,
                     [&](std::size_t row, std::span<const std::string> cells) {
                       row_ = row;
                       header_.empty() ? read_header(cells) : read_row(cells);
                     });
    if (rows.empty()) throw InputError(name_ + ": it needs a header and at least one stimulus");
  }

  [[nodiscard]] int row_count() const {
    return static_cast<int>(rows.size() / (1 + inputs.size()));
  }

  std::vector<std::string> inputs;
  std::vector<float> rows;
  std::vector<std::string> labels;  ///< Empty if the targets are angles.

 private:
  [[noreturn]] void refuse(const std::string& why) const {
    throw InputError(fmt::format("{}: row {}: {}", name_, row_, why));
  }

  [[noreturn]] void refuse_cell(std::size_t column, const std::string& cell,
                                const char* wanted) const {
    const bool comma = cell.find(',') != std::string::npos;
    throw InputError(fmt::format(R"({}: row {}, column {} ("{}"): "{}" is not {}{})", name_, row_,
                                 column + 1, header_[column], cell.substr(0, 60), wanted,
                                 comma ? ". Write numbers with a decimal point and no comma" : ""));
  }

  /// The index that pandas writes comes first, with no heading or as "Unnamed: 0". It is left out.
  void read_header(std::span<const std::string> cells) {
    header_.assign(cells.begin(), cells.end());
    std::vector<std::size_t> targets;
    for (std::size_t column = 0; column < cells.size(); ++column) {
      const std::string name =
          boost::algorithm::to_lower_copy(cells[column], std::locale::classic());
      if (name == "label" || name == "target_rad") {
        targets.push_back(column);
        has_labels_ = name == "label";
      } else if (name.empty() || name.starts_with("unnamed: ")) {
        if (!targets.empty() || !inputs.empty()) unnamed_columns_.push_back(column);
      } else {
        input_columns_.push_back(column);
        inputs.push_back(cells[column]);
      }
    }
    if (targets.empty() && cells.front().find_first_of(";\t|") != std::string::npos) {
      refuse(
          "the separator must be a comma, not a semicolon, tab or bar. Save the table as "
          "comma-separated CSV with decimal points");
    }
    if (targets.size() != 1) refuse(R"(the header needs one column "label" or "target_rad")");
    if (inputs.empty() || inputs.size() > most_cells)
      refuse("a table needs 1 to 16384 input columns");
    target_column_ = targets.front();
  }

  void read_row(std::span<const std::string> cells) {
    const std::size_t needed = std::max(target_column_, input_columns_.back()) + 1;
    const auto surplus = cells.subspan(std::min(needed, cells.size()));
    if (cells.size() < needed || !std::ranges::all_of(surplus, &std::string::empty)) {
      refuse(
          fmt::format("it has {} cells, but the header names {} columns{}", cells.size(), needed,
                      cells.size() > needed ? ". A decimal comma would do that: use a point" : ""));
    }
    for (const std::size_t column : unnamed_columns_) {
      if (column < needed && !cells[column].empty())
        refuse_cell(column, cells[column], "under a heading");
    }
    const std::string& target = cells[target_column_];
    const auto number = as_number(target);
    if (has_labels_) {
      if (target.empty()) refuse_cell(target_column_, target, "a label");
      // pandas writes the class 3 as 3.0 once its column has held a gap.
      const bool whole_as_float = number && target.ends_with(".0");
      labels.push_back(whole_as_float ? target.substr(0, target.size() - 2) : target);
    } else if (!number) {
      refuse_cell(target_column_, target, "an angle");
    }
    rows.push_back(has_labels_ ? 0 : AngleReward::wrapped(number.value_or(0)));
    for (const std::size_t column : input_columns_) {
      const double value = as_number(cells[column]).value_or(-1);
      if (value < 0 || value > 1e30) refuse_cell(column, cells[column], "a number of 0 or more");
      rows.push_back(static_cast<float>(value) + 0.0F);
    }
  }

  std::string name_;
  std::size_t row_ = 0;
  std::vector<std::string> header_;
  std::vector<std::size_t> input_columns_;
  std::vector<std::size_t> unnamed_columns_;
  std::size_t target_column_ = 0;
  bool has_labels_ = false;
};

/// In numeric order if all are numbers, and else in the order of their text.
std::vector<std::string> sorted_classes(const std::vector<std::string>& labels) {
  const std::set distinct(labels.begin(), labels.end());
  std::vector classes(distinct.begin(), distinct.end());
  if (std::ranges::all_of(classes, [](const auto& name) { return as_number(name).has_value(); })) {
    std::ranges::sort(classes, {},
                      [](const auto& name) { return std::pair(as_number(name), name); });
  }
  return classes;
}

void append(Stimuli& stimuli, Sheet sheet, const std::string& name) {
  std::map<std::string_view, float> indices;
  for (const std::string& label : stimuli.classes) indices.emplace(label, indices.size());
  for (std::size_t row = 0; row < sheet.labels.size(); ++row) {
    const auto found = indices.find(sheet.labels[row]);
    if (found == indices.end()) {
      throw InputError(
          fmt::format("{}: the label \"{}\" is not among those to learn", name, sheet.labels[row]));
    }
    sheet.rows[row * (1 + sheet.inputs.size())] = found->second;
  }
  for (std::size_t i = 0; i < sheet.rows.size(); ++i) {
    if (i % (1 + sheet.inputs.size()) != 0)
      stimuli.largest_value = std::max(stimuli.largest_value, sheet.rows[i]);
  }
  stimuli.test_rows = sheet.row_count();
  stimuli.rows.insert(stimuli.rows.end(), sheet.rows.begin(), sheet.rows.end());
}

}  // namespace

Stimuli read_stimuli(const StimuliFile& learning, const std::optional<StimuliFile>& test) {
  const Sheet sheet(learning);
  Stimuli stimuli{.input_cells = static_cast<int>(sheet.inputs.size()),
                  .learning_rows = sheet.row_count(),
                  .classes = sorted_classes(sheet.labels)};
  append(stimuli, sheet, learning.name);
  if (test) {
    Sheet other(*test);
    if (other.inputs != sheet.inputs || other.labels.empty() != sheet.labels.empty()) {
      throw InputError(fmt::format("{}: its columns must be those of {}, in the same order",
                                   test->name, learning.name));
    }
    stimuli.first_test_row = stimuli.learning_rows;
    append(stimuli, std::move(other), test->name);
  }
  const std::string_view values(reinterpret_cast<const char*>(stimuli.rows.data()),
                                stimuli.rows.size() * sizeof(float));
  stimuli.digest = digest(fmt::format("{} {} {} {}", stimuli.input_cells, stimuli.learning_rows,
                                      digest(values), fmt::join(stimuli.classes, "\n")));
  return stimuli;
}

}  // namespace spikevote
