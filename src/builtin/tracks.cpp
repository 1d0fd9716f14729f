#include "builtin/tracks.hpp"

#include <algorithm>
#include <cmath>

#include "builtin/maze_records.hpp"

namespace spikevote {
namespace {

/// Sources that are no column of a trial's line.
enum Source : std::uint8_t { weights = Column::count, spike_counts, spike_trains, potentials };

/// A task's own measures lie where this phase's task puts them. NaN if it has none of that name.
float column_of(const Track& track, const Network& network, const Job& job, int trial) {
  const BuiltinPoint& point = as_builtin(*network.point);
  if (track.source == Column::target && job.parameters->text("task.kind") == Maze::name)
    return bearing_rad(*job.parameters, network.run, job.series.id(trial));
  if (track.source != Column::scores) return job.line(trial)[track.source];
  const auto& scores =
      point.tasks[phase_index(point.phases, network.history.position.block)].scores;
  const auto found = std::ranges::find(scores, track.name, &Measure::name);
  return found == scores.end() ? std::nanf("")
                               : job.line(trial)[Column::scores + (found - scores.begin())];
}

}  // namespace

std::vector<Recordable> builtin_recordables(const BuiltinPoint& point) {
  using Kind = Recordable::Kind;
  const Model& model = point.models.front();
  const Recordable::Members cells{"action_cell", static_cast<std::size_t>(model.action_cells)};
  const Recordable::Members inputs{"input_cell", static_cast<std::size_t>(model.input_cells)};
  const std::vector trial{Cadence::by_trial};
  const std::vector step{Cadence::by_step};
  const std::vector unless_step{Cadence::final, Cadence::by_block, Cadence::by_trial};
  const char* choice = point.tasks.front().classes > 0 ? "1" : "rad";
  std::vector<Recordable> all{
      {"feed.w", "mV", "weight", Kind::dense, {cells, inputs}, weights, unless_step},
      {"action.spike", "1", "spike", Kind::spikes, {cells}, spike_trains, step},
      {"action.u", "mV", "membrane potential", Kind::cells, {cells}, potentials, step},
      {"action.count", "1", "spikes in the last window", Kind::cells, {cells}, spike_counts, trial},
      {"task.target", choice, "target", Kind::shared, {}, Column::target, trial},
      {"task.decision", choice, "decision", Kind::shared, {}, Column::decision, trial}};
  const std::map<std::string, int> columns{{"reward", Column::reward},
                                           {"agreement", Column::agreement},
                                           {"undecided", Column::undecided},
                                           {"rate", Column::rate_hz},
                                           {"peak_rate", Column::peak_rate_hz}};
  for (const TaskOutline& task : point.tasks) {
    for (const auto& [name, unit, meaning] : measures(task)) {
      if (name == "clamped" || std::ranges::count(all, name, &Recordable::name) > 0) continue;
      const int column = columns.contains(name) ? columns.at(name) : int{Column::scores};
      all.push_back({name, unit, meaning, Kind::measure, {}, column, trial});
    }
  }
  return all;
}

std::optional<std::int64_t> log_for_tracks(const Network& network, Order& order,
                                           LogOptions& logged) {
  const Recording& recording = network.point->recording;
  for (const Track& track : recording.tracks) {
    if (track.cadence != Cadence::by_trial ||
        network.history.position.step != Position::Step::learning)
      continue;
    logged.results = true;
    logged.counts = logged.counts || track.source == spike_counts;
    if (track.source == weights) order.trials = 1;
  }
  const auto chosen = recording.chosen_trial(network, order);
  if (chosen) logged.results = logged.traces = true;
  return chosen;
}

void keep_weights(Network& network, int block, std::size_t index, TrialBatch& batch) {
  network.point->recording.keep_block(
      network, block, [&](const Track& /*track*/) { return batch.state(index).weights_mv; });
}

void keep_trials(Network& network, const Job& job, TrialBatch& batch) {
  const Recording& recording = network.point->recording;
  for (const Track& track : recording.tracks) {
    if (track.cadence != Cadence::by_trial) continue;
    std::vector<float> rows;
    if (track.source == weights) rows = track.row_of(batch.state(job.network).weights_mv);
    for (int trial = 0; trial < job.series.trials && track.source != weights; ++trial) {
      if (track.source == spike_counts) {
        std::copy_n(job.line(trial) + job.series.line.counts, job.series.model.action_cells,
                    std::back_inserter(rows));
      } else {
        rows.push_back(column_of(track, network, job, trial));
      }
    }
    recording.keep(network, track, job.series.trials, rows);
  }
}

void keep_steps(Network& network, const Job& job, std::int64_t trial) {
  const Recording& recording = network.point->recording;
  const Model& model = job.series.model;
  for (const Track& track : recording.tracks) {
    if (track.cadence != Cadence::by_step) continue;
    const LineLayout& parts = job.series.line;
    const float* first =
        job.line(0) + (track.source == potentials ? parts.membrane_mv : parts.spikes);
    const auto cells = track.picks();
    const std::ptrdiff_t count = model.steps / recording.every;
    std::vector<float> rows(count * cells.size());
    for (std::ptrdiff_t step = 0; step < model.steps && count > 0; ++step) {
      if (!recording.counts_spikes(track) && (step + 1) % recording.every != 0) continue;
      float* row = &rows[std::min(step / recording.every, count - 1) * cells.size()];
      for (const std::uint32_t cell : cells) *row++ += first[step * model.action_cells + cell];
    }
    recording.keep(network, track, model.steps / recording.every, rows, trial, true);
  }
}

}  // namespace spikevote
