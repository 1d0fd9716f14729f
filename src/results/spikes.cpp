#include "results/spikes.hpp"

#include <fmt/format.h>

#include "results/tables.hpp"
#include "support/atomic_file.hpp"
#include "support/csv.hpp"

namespace spikevote {
namespace {

template <class T>
void append_one(DatasetSink& sink, std::size_t variable, T value) {
  sink.append(variable, std::as_bytes(std::span(&value, 1)));
}

enum SpikeVariable : std::uint8_t { times, cells, firsts, counts, sizes, spike_variables };

/// The cells of a CSV file that say which point it is.
std::string point_cells(const Study& study, std::size_t point) {
  std::string text;
  for (std::size_t a = 0; const std::size_t position : study.indices(point))
    text += label_cell(study.axes[a++], position) + ",";
  return text;
}

}  // namespace

void TrialSpikes::for_each(const std::function<void(int, int)>& action) const {
  if (!series) return;
  series->read([&](std::span<const float> rows) {
    for (std::size_t k = 0; k < rows.size(); k += 2)
      action(static_cast<int>(rows[k]), static_cast<int>(rows[k + 1]));
  });
}

void for_each_trial(const Results& results, std::size_t list, std::size_t point,
                    const std::function<void(const TrialSpikes&)>& action) {
  const auto plan = results.study().point(point);
  const Recording& recording = plan->recording;
  const Track& track = recording.spike_lists[list];
  for (int run = 0; run < results.runs(); ++run) {
    const History history =
        recording.has_steps_of(run) ? results.history(point, run).value_or(History()) : History();
    for (std::size_t k = 0; k < recording.trials.size(); ++k) {
      action({run, recording.trials[k], plan->dt_ms, track.members[0],
              recording.length(history, recording.trials[k]),
              results.series(track, point, run, *plan, history, k)});
    }
  }
}

SpikeVariables::SpikeVariables(
    const Results& results, Schema& schema,
    const std::function<std::vector<std::size_t>(const std::vector<std::string>&)>& after_axes)
    : results_(results), first_variable_(schema.variables.size()) {
  using enum Variable::Type;
  const std::vector<StoredTrack>& lists = results.study().survey.spike_lists;
  if (lists.empty()) return;
  const std::vector<std::size_t> by_trial = after_axes({"run", "step_trial"});
  for (std::size_t list = 0; list < lists.size(); ++list) {
    std::size_t total = 0;
    for (std::size_t point = 0; point < results.points(); ++point)
      for_each_trial(results, list, point, [&](const TrialSpikes& own) { total += own.count(); });
    after_axes(lists[list].dimensions);
    const std::vector<std::string> names = lists[list].spike_names();
    const std::vector by_spike{schema.dimensions.size()};
    // netCDF has no empty dimension, so a silent population gets one entry that no trial points at.
    schema.dimensions.push_back({.name = names[0], .unlabelled = std::max<std::size_t>(total, 1)});
    schema.variables.insert(
        schema.variables.end(),
        {{names[1 + times], "ms", "time of a spike in its trial", float64, by_spike},
         {names[1 + cells], "1", "cell that fired", int64, by_spike},
         {names[1 + firsts], "1", "number of the trial's first spike", int64, by_trial},
         {names[1 + counts], "1", "spikes in the trial", int64, by_trial},
         {names[1 + sizes], "1", "cells in the population", int64, after_axes({})}});
  }
  schema.variables.push_back(
      {"step_trial_ms", "ms", "length of the chosen trial", float64, by_trial});
  schema.variables.push_back(
      {"step_trial_number", "1", "number of the chosen trial", int64, by_trial});
}

void SpikeVariables::write_list(std::size_t list, DatasetSink& sink) const {
  const std::size_t first = first_variable_ + list * spike_variables;
  std::int64_t total = 0;
  for (std::size_t point = 0; point < results_.points(); ++point) {
    std::size_t size = 0;
    for_each_trial(results_, list, point, [&](const TrialSpikes& own) {
      size = own.cells.size;
      append_one(sink, first + firsts, std::exchange(total, total + own.count()));
      append_one<std::int64_t>(sink, first + counts, static_cast<std::int64_t>(own.count()));
      own.for_each([&](int step, int cell) {
        append_one(sink, first + times, own.time_ms(step));
        append_one<std::int64_t>(sink, first + cells, cell);
      });
    });
    append_one<std::int64_t>(sink, first + sizes, static_cast<std::int64_t>(size));
  }
  if (total > 0) return;
  append_one(sink, first + times, std::nan(""));
  append_one<std::int64_t>(sink, first + cells, -1);
}

void SpikeVariables::write(DatasetSink& sink) const {
  const std::size_t lists = results_.study().survey.spike_lists.size();
  for (std::size_t list = 0; list < lists; ++list) write_list(list, sink);
  for (std::size_t point = 0; lists > 0 && point < results_.points(); ++point) {
    for_each_trial(results_, 0, point, [&](const TrialSpikes& own) {
      append_one(sink, first_variable_ + lists * spike_variables,
                 own.steps ? own.time_ms(*own.steps) : std::nan(""));
      append_one(sink, first_variable_ + lists * spike_variables + 1, own.trial);
    });
  }
}

void write_spikes_csv(const Results& results, const std::filesystem::path& folder) {
  const Study& study = results.study();
  const bool has_runs = results.runs() > 1;
  const bool has_trials = study.settings.integers("record.step_trials").size() > 1;
  AtomicFile file(folder / "spikes.csv");
  for (const Axis& axis : study.axes) file.write(csv_text(axis.name) + ",");
  file.write(fmt::format("{}{}population,cell,time_ms\n", has_runs ? "run," : "",
                         has_trials ? "trial," : ""));
  for (std::size_t point = 0; point < results.points(); ++point) {
    for (std::size_t list = 0; list < study.survey.spike_lists.size(); ++list) {
      for_each_trial(results, list, point, [&](const TrialSpikes& own) {
        const std::string start = point_cells(study, point) +
                                  (has_runs ? fmt::format("{},", own.run) : "") +
                                  (has_trials ? fmt::format("{},", own.trial) : "") +
                                  study.survey.spike_lists[list].group() + ",";
        int last_step = -1;
        std::string end;
        own.for_each([&](int step, int cell) {
          if (std::exchange(last_step, step) != step) end = fmt::format(",{}\n", own.time_ms(step));
          file.write(start);
          file.write(own.cells.names ? csv_text(own.cells.names->at(cell)) : std::to_string(cell));
          file.write(end);
        });
      });
    }
  }
  file.commit();
}

std::vector<std::vector<std::string>> rate_table(const Results& results) {
  const Study& study = results.study();
  std::vector<std::vector<std::string>> rows{{"population", "cells", "spikes", "rate (Hz)"}};
  for (std::size_t point = 0; point < results.points(); ++point) {
    for (std::size_t list = 0; list < study.survey.spike_lists.size(); ++list) {
      std::size_t size = 0;
      std::size_t spikes = 0;
      double duration_ms = 0;
      for_each_trial(results, list, point, [&](const TrialSpikes& own) {
        size = own.cells.size;
        spikes += own.count();
        duration_ms += own.time_ms(own.steps.value_or(0));
      });
      rows.push_back(
          {study.survey.spike_lists[list].group() +
               (study.axes.empty() ? "" : " at " + study.describe(point)),
           std::to_string(size), std::to_string(spikes),
           duration_ms > 0 ? fmt::format("{:.4g}", 1000.0 * spikes / size / duration_ms) : "-"});
    }
  }
  return rows;
}

}  // namespace spikevote
