#include "language/data/events.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <cmath>
#include <tuple>
#include <utility>

#include <boost/algorithm/string/case_conv.hpp>
#include <boost/algorithm/string/predicate.hpp>
#include "language/data/arrays.hpp"
#include "language/data/table_header.hpp"
#include "numerics/indices.hpp"
#include "support/error.hpp"
#include "support/limits.hpp"
#include "support/text.hpp"

namespace spikevote::language {
namespace {

bool is_index(double number) {
  return number >= 0 && number < 0x1p24 && number == std::floor(number);
}

class EventRows {
 public:
  EventRows(CsvFile& csv, std::vector<std::string> headings)
      : csv_(csv), headings_(std::move(headings)) {
    for (std::string& heading : headings_) boost::to_lower(heading, std::locale::classic());
    const bool is_nest = !column("cell");
    cell_ = column(is_nest ? "sender" : "cell").value_or(0);
    first_cell_ = is_nest ? 1 : 0;
    if (column("time_ms").has_value() == column("time_s").has_value())
      csv.refuse(fmt::format(
          R"(the times need one column whose heading gives their unit: "time_ms" or "time_s". The header has: {})",
          fmt::join(headings_, ", ")));
    time_ = column("time_ms").value_or(column("time_s").value_or(0));
    unit_ms_ = column("time_s") ? 1000 : 1;
    sample_ = column("sample");
    label_ = column("label");
    for (std::size_t place = 0; place < headings_.size() && !sample_; ++place) {
      for (const char* start : {"population", "trial", "run", "sample"}) {
        if (headings_[place].starts_with(start)) constant_columns_.emplace(place, "");
      }
    }
  }

  void add(Cells cells) {
    if (cells.size() < headings_.size() || without_blank_end(cells).size() > headings_.size())
      csv_.refuse(fmt::format("it has {}, but the header names {}", counted(cells.size(), "cell"),
                              counted(headings_.size(), "column")));
    for (auto& [place, first] : constant_columns_) {
      if (first.empty()) first = cells[place];
      if (first != cells[place])
        csv_.refuse(fmt::format(
            R"(this is a second {}. Keep only one, or number them in a column "sample")",
            headings_[place]));
    }
    const int sample = sample_ ? index(cells, *sample_, 0) : 0;
    if (sample >= std::ssize(table.values)) table.values.resize(sample + 1, std::nanf(""));
    if (label_ && !is_missing(cells[*label_])) set_label(cells, *label_, table.values[sample]);
    if (sample_ && is_missing(cells[cell_]) && is_missing(cells[time_]))
      return;  // A sample with no spikes.

    const double time = csv_.number(cells[time_]).value_or(-1);
    if (time < 0) csv_.refuse_cell(time_, headings_[time_], cells[time_], "a time of 0 or more");
    table.events.push_back({time * unit_ms_ + 0.0, sample, index(cells, cell_, first_cell_)});
  }

  Table table{.columns = 1, .values = {std::nanf("")}};

 private:
  [[nodiscard]] std::optional<std::size_t> column(std::string_view heading) const {
    if (std::ranges::count(headings_, heading) > 1)
      csv_.refuse(fmt::format(R"(it has two columns "{}")", heading));
    const auto found = std::ranges::find(headings_, heading);
    return found == headings_.end() ? std::nullopt
                                    : std::optional<std::size_t>(found - headings_.begin());
  }

  int index(Cells cells, std::size_t place, int first) {
    const double number = csv_.number(cells[place]).value_or(-1) - first;
    if (!is_index(number))
      csv_.refuse_cell(place, headings_[place], cells[place],
                       fmt::format("a whole number from {} to 16 million", first));
    return static_cast<int>(number);
  }

  void set_label(Cells cells, std::size_t place, float& label) {
    const double number = csv_.number(cells[place]).value_or(HUGE_VAL);
    if (std::abs(number) > 3.4e38)
      csv_.refuse_cell(place, headings_[place], cells[place], "a number");
    if (!std::isnan(label) && label != table_value(number))
      csv_.refuse(fmt::format("its sample already has the label {}", label));
    label = table_value(number);
  }

  CsvFile& csv_;
  std::vector<std::string> headings_;
  std::size_t cell_;
  int first_cell_;  ///< NEST counts its cells from 1.
  std::size_t time_;
  double unit_ms_;
  std::optional<std::size_t> sample_;
  std::optional<std::size_t> label_;
  std::map<std::size_t, std::string> constant_columns_;  ///< Those whose spikes must not be mixed.
};

Table from_text(const std::string& name, std::string_view text) {
  const bool is_old_nest = name.ends_with(".gdf");
  const auto names_cells = [](const std::string& cell) {
    return boost::iequals(uncommented(cell), "cell") || boost::iequals(uncommented(cell), "sender");
  };
  CsvFile csv = is_old_nest ? open_table(name, text) : CsvFile(name, text, [&](Cells cells) {
    return cells.size() > 1 && std::ranges::any_of(cells, names_cells);
  });
  if (!csv.has_table())
    throw InputError(
        name + R"(: events need a header with the columns "cell", and "time_ms" or "time_s")");
  TableHeader header =
      is_old_nest ? TableHeader{false, {"sender", "time_ms"}} : header_in_first_row(csv);
  std::optional<EventRows> rows;
  csv.for_each_row([&](Cells cells) {
    if (!rows) rows.emplace(csv, header.headings);
    if (!std::exchange(header.is_row, false) && !cells.empty()) rows->add(cells);
  });
  return std::move(rows->table);  // NOLINT(*-optional-access): the table has a row
}

Table from_heidelberg(const std::string& name, std::string_view bytes) {
  const Hdf5File file(name, bytes);
  const auto times_s = file.lists("/spikes/times");
  const auto units = file.lists("/spikes/units");
  // A float32 that is meant to lie on a step may be half of its last digit short of it.
  const double unit_ms =
      file.precision_of_lists("/spikes/times") == 4 ? 1000 * (1 + 0x1p-24) : 1000;
  Table table{.columns = 1,
              .values = file.has("/labels") ? file.table("/labels").values
                                            : std::vector(times_s.size(), std::nanf(""))};
  if (units.size() != times_s.size() || table.values.size() != times_s.size())
    throw InputError(
        name + ": /spikes/times, /spikes/units and /labels differ in their numbers of samples");
  for (int sample = 0; sample < std::ssize(units); ++sample) {
    const auto refuse = [&](const std::string& why) {
      throw InputError(fmt::format("{}: sample {}: {}", name, sample, why));
    };
    if (units[sample].size() != times_s[sample].size())
      refuse("its times and its units differ in number");
    for (std::size_t k = 0; k < units[sample].size(); ++k) {
      const double time_s = times_s[sample][k];
      if (!std::isfinite(time_s) || time_s < 0)
        refuse(fmt::format("{} is not a time of 0 or more", time_s));
      if (!is_index(units[sample][k]))
        refuse(fmt::format("the unit {} is not a whole number from 0 to 16 million",
                           units[sample][k]));
      table.events.push_back({time_s * unit_ms + 0.0, sample, static_cast<int>(units[sample][k])});
    }
  }
  return table;
}

}  // namespace

Table read_events(const std::string& name, std::string_view bytes) {
  Table table = is_hdf5(bytes) ? from_heidelberg(name, bytes) : from_text(name, bytes);
  if (table.events.size() > limits::table_values / 4)
    throw InputError(name + ": it is over the limit of 500 million spikes");
  const auto order = [](const Event& event) {
    return std::tie(event.sample, event.time_ms, event.cell);
  };
  if (!std::ranges::is_sorted(table.events, {}, order)) std::ranges::sort(table.events, {}, order);
  table.finish();
  return table;
}

std::vector<int> index_events(const Table& table, double dt_ms) {
  using enum numerics::EventIndex::Part;
  std::array<std::vector<int>, parts> arrays;
  for (const auto& [time_ms, sample, cell] : table.events) {
    // 0.3 / 0.1 is just under 3 in double. No trial reaches the last step that an int can count.
    const auto step = static_cast<int>(std::min(time_ms / dt_ms * (1 + 1e-14), 2e9));
    const bool is_first = std::ssize(arrays[sample_starts]) <= sample;
    if (is_first)
      arrays[sample_starts].resize(sample + 1, static_cast<int>(arrays[busy_steps].size()));
    if (is_first || arrays[busy_steps].back() != step) {
      arrays[busy_steps].push_back(step);
      arrays[step_starts].push_back(static_cast<int>(arrays[cells].size()));
    }
    arrays[cells].push_back(cell);
  }
  arrays[sample_starts].resize(table.rows + 1, static_cast<int>(arrays[busy_steps].size()));
  arrays[step_starts].push_back(static_cast<int>(arrays[cells].size()));
  for (std::size_t k = 0; k < arrays[busy_steps].size(); ++k)
    std::sort(arrays[cells].begin() + arrays[step_starts][k],
              arrays[cells].begin() + arrays[step_starts][k + 1]);

  std::vector<int> index(parts);
  for (std::size_t part = 0; part < parts; ++part) {
    index[part] = static_cast<int>(index.size());
    index.insert(index.end(), arrays.at(part).begin(), arrays.at(part).end());
  }
  return index;
}

}  // namespace spikevote::language
