#include "builtin/stimuli_file.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <boost/algorithm/string/case_conv.hpp>
#include <cmath>
#include <map>
#include <set>
#include <span>

#include <boost/algorithm/string/trim.hpp>
#include <regex>
#include "builtin/task.hpp"
#include "support/csv.hpp"
#include "support/error.hpp"
#include "support/files.hpp"

namespace spikevote {
namespace {

std::string lower_case(std::string_view text) {
  return boost::algorithm::to_lower_copy(std::string(text), std::locale::classic());
}

std::string heading_of(Cells header, std::size_t column) {
  return std::string(column == 0 ? uncommented(header[0]) : header[column]);
}

bool names_target(const std::string& heading) {
  return lower_case(heading) == "label" || lower_case(heading) == "target_rad";
}

bool is_header(Cells cells) {
  const auto filled = std::ssize(cells) - std::ranges::count(cells, "");
  return filled > 1 &&
         (names_target(heading_of(cells, 0)) || std::ranges::any_of(cells, names_target));
}

/// One file's rows, as Stimuli::rows but with the classes still in `labels`.
class Sheet {
 public:
  explicit Sheet(const StimuliFile& file) : name(file.name), csv_(file.name, file.text, is_header) {
    if (!csv_.has_table()) {
      throw InputError(name +
                       R"(: the header needs one column "label" or "target_rad", and the inputs', )"
                       "parted by commas, semicolons or tabs");
    }
    std::vector<CsvFile::Row> start = csv_.first_rows(2);
    if (csv_.has_row_name(start[0].cells, start.back()))
      start[0].cells.insert(start[0].cells.begin(), "");
    csv_.for_each_row([&](Cells cells) {
      if (!cells.empty()) header_.empty() ? read_header(start[0].cells) : read_row(cells);
    });
    if (rows.empty()) throw InputError(name + ": it needs a header and at least one stimulus");
  }

  [[nodiscard]] int row_count() const {
    return static_cast<int>(rows.size() / (1 + inputs.size()));
  }

  std::string name;
  std::vector<std::string> inputs;
  std::vector<float> rows;
  std::vector<std::string> labels;  ///< Empty if the targets are angles.
  std::map<std::string, std::vector<std::size_t>> rows_by_label;  ///< As a spreadsheet counts them.
  double widest_angle = 0;

 private:
  [[noreturn]] void refuse_cell(Cells cells, std::size_t column, const char* wanted) const {
    csv_.refuse_cell(column, header_[column], cells[column], wanted);
  }

  /// The index that pandas writes comes first, with no heading or as "Unnamed: 0". It is left out.
  void read_header(Cells cells) {
    header_.assign(cells.begin(), cells.end());
    // Beside another heading of the target, "#label" is an input's name. So is a lone "#".
    const bool bare_target = std::ranges::any_of(cells, names_target);
    const std::string first = heading_of(cells, 0);
    if (!first.empty() && !(bare_target && names_target(first))) header_[0] = first;
    spells_labels_ = csv_.plain() && bare_target;

    std::vector<std::size_t> targets;
    for (std::size_t column = 0; column < header_.size(); ++column) {
      const std::string heading = lower_case(header_[column]);
      if (names_target(heading)) {
        targets.push_back(column);
        has_labels_ = heading == "label";
      } else if (heading.empty() || heading.starts_with("unnamed: ")) {
        if (!targets.empty() || !inputs.empty()) unnamed_columns_.push_back(column);
      } else {
        input_columns_.push_back(column);
        inputs.push_back(header_[column]);
      }
    }
    if (targets.size() != 1) csv_.refuse(R"(the header needs one column "label" or "target_rad")");
    if (inputs.empty() || inputs.size() > most_cells)
      csv_.refuse("a table needs 1 to 16384 input columns");
    target_column_ = targets.front();
  }

  void read_row(Cells cells) {
    const std::size_t needed = std::max(target_column_, input_columns_.back()) + 1;
    const auto surplus = cells.subspan(std::min(needed, cells.size()));
    if (cells.size() < needed || !std::ranges::all_of(surplus, &std::string::empty)) {
      csv_.refuse(
          fmt::format("it has {} cells, but the header names {} columns{}", cells.size(), needed,
                      cells.size() > needed ? ". A decimal comma would do that: use a point" : ""));
    }
    for (const std::size_t column : unnamed_columns_) {
      if (column < needed && !cells[column].empty()) refuse_cell(cells, column, "under a heading");
    }
    const std::string& target = cells[target_column_];
    if (has_labels_) {
      if (target.empty()) refuse_cell(cells, target_column_, "a label");
      labels.push_back(class_of(target));
      rows_by_label[labels.back()].push_back(csv_.row());
      rows.push_back(0);
    } else if (const auto angle = csv_.number(target)) {
      widest_angle = std::max(widest_angle, std::abs(*angle));
      rows.push_back(AngleReward::wrapped(*angle));
    } else {
      refuse_cell(cells, target_column_, "an angle");
    }
    for (const std::size_t column : input_columns_) {
      const double value = csv_.number(cells[column]).value_or(-1);
      if (value < 0 || value > 1e30) refuse_cell(cells, column, "a number of 0 or more");
      rows.push_back(static_cast<float>(value) + 0.0F);
    }
  }

  [[nodiscard]] std::string class_of(std::string label) const {
    std::string dotted = label;
    if (!spells_labels_) std::ranges::replace(dotted, ',', '.');
    const auto number = as_number(dotted);
    if (!number) return label;
    // NumPy writes the class 3 as 3.000e+00, and pandas as 3.0 once its column has held a gap.
    if (!spells_labels_ && dotted.find("e+") != std::string::npos) return to_text(*number);
    return dotted.ends_with(".0") ? dotted.substr(0, dotted.size() - 2) : dotted;
  }

  CsvFile csv_;
  std::vector<std::string> header_;
  std::vector<std::size_t> input_columns_;
  std::vector<std::size_t> unnamed_columns_;
  std::size_t target_column_ = 0;
  bool has_labels_ = false;
  /// Stored results are named by their classes, so a plain file's labels stay as they are spelled.
  bool spells_labels_ = false;
};

/// Whether an input's values are row numbers: whole, and each one more than the last. Under a
/// heading such as "id" they need only be whole and all different, as after shuffling.
bool numbers_rows(const Sheet& sheet, std::size_t input) {
  std::vector<float> values;
  for (std::size_t at = 1 + input; at < sheet.rows.size(); at += 1 + sheet.inputs.size())
    values.push_back(sheet.rows[at]);
  if (values.size() < 3 || std::ranges::any_of(values, [](float x) { return x != std::floor(x); }))
    return false;
  const std::regex numbering(
      R"(((.*[ _.-])?(id|index|idx))|#|no\.?|nr\.?|number|row|sample|trial|\.\.\.1)");
  const std::string& heading = sheet.inputs[input];
  if (heading.size() < 100 && std::regex_match(lower_case(heading), numbering))
    return std::set(values.begin(), values.end()).size() == values.size();
  // So many rows don't hold each number once by chance, in any order.
  const bool is_long = values.size() >= 10;
  if (is_long) std::ranges::sort(values);
  const auto skips = [](float a, float b) { return b != a + 1; };
  return (is_long || values[0] <= 1) && std::ranges::adjacent_find(values, skips) == values.end();
}

std::string described_rows(const Sheet& sheet, const std::string& label) {
  const std::vector<std::size_t>& rows = sheet.rows_by_label.at(label);
  const auto shown = std::span(rows).first(std::min<std::size_t>(rows.size(), 3));
  return fmt::format(R"("{}" (row{} {}{}))", label, rows.size() > 1 ? "s" : "",
                     fmt::join(shown, ", "), shown.size() < rows.size() ? " and more" : "");
}

/// What would make a label a class that the user didn't mean.
std::vector<std::string> stray_labels(const Sheet& sheet) {
  std::vector<std::string> faults;
  std::map<std::string, std::string> by_meaning;
  for (const auto& [label, rows] : sheet.rows_by_label) {
    const std::string trimmed = boost::algorithm::trim_copy(label, std::locale::classic());
    const auto number = as_number(trimmed);
    const auto [twin, alone] =
        by_meaning.try_emplace(number ? to_text(*number + 0.0) : lower_case(trimmed), label);
    const std::string described = described_rows(sheet, label);
    if (!alone) {
      faults.push_back(
          fmt::format("the labels {} and {} differ only in {}. Spell each class in one way",
                      described_rows(sheet, twin->second), described,
                      number ? "how the number is written" : "case or spaces"));
    }
    if (is_missing(trimmed) || trimmed == "?")
      faults.push_back(described +
                       " looks like a missing label. Give it a class, or delete the row");
    const std::set<std::string_view> sums{"total", "totals", "grand total",
                                          "sum",   "mean",   "average"};
    if (sums.contains(twin->first) && rows.size() == 1 && label == sheet.labels.back())
      faults.push_back(described + " looks like a sum of the rows above it. Delete it");
  }
  return faults;
}

/// What would give a wrong answer.
std::vector<std::string> objections_to(const Sheet& sheet) {
  std::vector<std::string> faults;
  for (std::size_t input = 0; input < sheet.inputs.size(); ++input) {
    if (!numbers_rows(sheet, input)) continue;
    faults.push_back(fmt::format(
        R"(the column "{}" only numbers the rows. As an input cell it could give the labels away, so delete it)",
        sheet.inputs[input]));
  }
  if (sheet.widest_angle > 7) {
    faults.push_back(fmt::format(
        R"(the angles reach {}, and look like degrees. "target_rad" is in radians, so multiply them by pi / 180)",
        sheet.widest_angle));
  }
  std::ranges::move(stray_labels(sheet), std::back_inserter(faults));
  if (faults.empty()) return {};
  faults.resize(std::min<std::size_t>(faults.size(), 10));
  const std::string between = "\n" + sheet.name + ": ";
  return {fmt::format("{}: {}", sheet.name, fmt::join(faults, between))};
}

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

void append(Stimuli& stimuli, Sheet& sheet) {
  std::ranges::move(objections_to(sheet), std::back_inserter(stimuli.objections));
  std::vector<int> counts(stimuli.classes.size() + 1);
  std::map<std::string_view, float> indices;
  for (const std::string& label : stimuli.classes) indices.emplace(label, indices.size());
  for (std::size_t row = 0; row < sheet.labels.size(); ++row) {
    const auto found = indices.find(sheet.labels[row]);
    if (found == indices.end()) {
      throw InputError(fmt::format("{}: the label \"{}\" is not among those to learn", sheet.name,
                                   sheet.labels[row]));
    }
    sheet.rows[row * (1 + sheet.inputs.size())] = found->second;
    ++counts[static_cast<std::size_t>(found->second)];
  }
  for (std::size_t i = 0; i < sheet.rows.size(); ++i) {
    if (i % (1 + sheet.inputs.size()) != 0)
      stimuli.largest_value = std::max(stimuli.largest_value, sheet.rows[i]);
  }
  stimuli.test_rows = sheet.row_count();
  stimuli.commonest_share = std::ranges::max(counts) / static_cast<double>(stimuli.test_rows);
  stimuli.rows.insert(stimuli.rows.end(), sheet.rows.begin(), sheet.rows.end());
}

}  // namespace

std::string Stimuli::described_classes() const {
  const auto shown = std::span(classes).first(std::min<std::size_t>(classes.size(), 12));
  return fmt::format(R"({} classes: "{:.40}"{})", classes.size(), fmt::join(shown, R"(", ")"),
                     shown.size() < classes.size() ? " and more" : "");
}

Stimuli read_stimuli(const StimuliFile& learning, const std::optional<StimuliFile>& test) {
  Sheet sheet(learning);
  Stimuli stimuli{.input_cells = static_cast<int>(sheet.inputs.size()),
                  .learning_rows = sheet.row_count(),
                  .classes = sorted_classes(sheet.labels)};
  append(stimuli, sheet);
  if (test) {
    Sheet other(*test);
    if (other.inputs != sheet.inputs || other.labels.empty() != sheet.labels.empty()) {
      throw InputError(fmt::format("{}: its columns must be those of {}, in the same order",
                                   test->name, learning.name));
    }
    stimuli.first_test_row = stimuli.learning_rows;
    append(stimuli, other);
  }
  const std::string_view values(reinterpret_cast<const char*>(stimuli.rows.data()),
                                stimuli.rows.size() * sizeof(float));
  stimuli.digest = digest(fmt::format("{} {} {} {}", stimuli.input_cells, stimuli.learning_rows,
                                      digest(values), fmt::join(stimuli.classes, "\n")));
  return stimuli;
}

}  // namespace spikevote
