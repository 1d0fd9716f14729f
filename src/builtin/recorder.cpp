#include "builtin/recorder.hpp"

#include <Eigen/Core>
#include <numbers>

#include "builtin/records.hpp"

namespace spikevote {
namespace {

/// The columns of a trial's line that are recorded as they are, by the record's suffix.
std::vector<std::pair<std::string, int>> recorded_columns(const std::vector<Measure>& scores) {
  std::vector<std::pair<std::string, int>> columns{
      {"target", Column::target}, {"decision", Column::decision}, {"reward", Column::reward}};
  for (int k = 0; k < std::ssize(scores); ++k)
    columns.emplace_back(scores[k].name, Column::scores + k);
  return columns;
}

}  // namespace

Recorder::Recorder(const BuiltinPoint& point, History& history)
    : point_(point),
      outline_(point.tasks[phase_index(point.phases, history.position.block)]),
      history_(history),
      block_(history.position.block) {}

LogOptions Recorder::learning_log() const {
  return {.results = point_.settings.flag("record.rewards")};
}

LogOptions Recorder::test_log() const {
  return {.results = true,
          .counts = due("record.trials"),
          .eligibility = due("record.profiles"),
          .moments = due("record.gradient")};
}

std::span<double> Recorder::moments(const Model& model) {
  std::vector<double>& sums = history_.sums["gradient"];
  sums.resize(2 * model.synapses());
  return sums;
}

void Recorder::append(const std::string& name, std::span<const float> row,
                      std::vector<std::size_t> row_shape) {
  Array& array = history_.records[name][block_];
  array.values.insert(array.values.end(), row.begin(), row.end());
  row_shape.insert(row_shape.begin(), array.values.size() / row.size());
  array.shape = std::move(row_shape);
}

void Recorder::add_learning(const Job& job) {
  if (!learning_log().results) return;
  Array& rewards = history_.records["learning_reward"][0];
  for (int trial = 0; trial < job.series.trials; ++trial)
    rewards.values.push_back(job.line(trial)[Column::reward]);
  rewards.shape = {rewards.values.size()};
}

void Recorder::add_test(const Job& job) {
  std::vector<double>& sums = history_.sums["columns"];
  sums.resize(Column::count);
  const auto cells = static_cast<std::size_t>(job.series.model.action_cells);
  for (int trial = 0; trial < job.series.trials; ++trial) {
    const float* line = job.line(trial);
    for (int column = 0; column < Column::count; ++column) sums[column] += double{line[column]};
    if (outline_.classes > 0) add_confusion(line);
    if (job.series.logged.eligibility) add_profiles(job, line);
    if (!job.series.logged.counts) continue;
    append("spike_counts", {line + job.series.line.counts, cells}, {cells});
    for (const auto& [name, column] : recorded_columns(outline_.scores))
      append("trial_" + name, {line + column, 1});
  }
}

void Recorder::add_confusion(const float* line) {
  const auto classes = static_cast<std::size_t>(outline_.classes);
  Array& counts = history_.records["confusion"][block_];
  counts.shape = {classes, classes};
  counts.values.resize(classes * classes);
  ++counts.values[static_cast<std::size_t>(line[Column::target]) * classes +
                  static_cast<std::size_t>(line[Column::decision])];
}

/// Each trial adds g at the cells from N / 2 before the decision, or the target, on.
void Recorder::add_profiles(const Job& job, const float* line) {
  const Model& model = job.series.model;
  const int cells = model.action_cells;
  const auto add = [&](const char* name, double angle_rad, double factor) {
    std::vector<double>& sums = history_.sums[name];
    sums.resize(cells);
    const auto centre = static_cast<int>(angle_rad * cells / (2 * std::numbers::pi));
    const float* eligibility = line + job.series.line.eligibility;
    for (int k = 0; k < cells; ++k)
      sums[k] += factor * double{eligibility[(centre + k - cells / 2 + cells) % cells]};
  };
  add(profile_names[0], line[Column::decision], 1);
  add(profile_names[1], line[Column::target],
      double{model.learning.rate} *
          double{model.learning.advantage(line[Column::reward], job.learned)});
}

void Recorder::add_trace(const Job& job) {
  const float* line = job.line(0);
  const LineLayout& parts = job.series.line;
  const auto steps = static_cast<std::size_t>(job.series.model.steps);
  const auto cells = static_cast<std::size_t>(job.series.model.action_cells);
  append("spikes", {line + parts.spikes, steps * cells}, {steps, cells});
  append("membrane", {line + parts.membrane_mv, steps * cells}, {steps, cells});
  append("traced_target", {line + Column::target, 1});
  append("traced_decision", {line + Column::decision, 1});
  if (parts.path != 0)
    append("path", {line + parts.path, line + parts.size}, {(parts.size - parts.path) / 2, 2});
}

void Recorder::add_measures(const Job& last) {
  if (last.learned.non_finite != 0 && history_.failed_block < 0) history_.failed_block = block_;
  const auto keep = [&](const std::string& name, double sum, double count) {
    history_.measures[name].push_back(history_.failed_block < 0 ? sum / count : std::nan(""));
  };
  const auto keep_mean = [&](const std::string& name, int column) {
    keep(name, history_.sums["columns"][column], static_cast<double>(outline_.test_trials));
  };
  keep_mean("reward", Column::reward);
  keep_mean("agreement", Column::agreement);
  keep_mean("undecided", Column::undecided);
  keep_mean("rate", Column::rate_hz);
  keep_mean("peak_rate", Column::peak_rate_hz);
  for (int k = 0; k < std::ssize(outline_.scores); ++k)
    keep_mean(outline_.scores[k].name, Column::scores + k);
  keep("clamped", static_cast<double>(last.clamped),
       static_cast<double>(last.series.model.synapses()));
}

void Recorder::finish_test(const Job& last, TrialBatch& batch) {
  add_measures(last);
  const Model& model = last.series.model;
  const auto trials = static_cast<double>(outline_.test_trials);
  for (const char* name : profile_names) {
    if (!history_.sums.contains(name)) continue;
    for (const double sum : history_.sums[name])
      append(name, std::array{static_cast<float>(sum / trials)});
  }
  if (history_.sums.contains("gradient")) finish_gradient(model, history_.sums["gradient"]);
  history_.sums.clear();
  if (!due("record.weights")) return;
  const auto cells = static_cast<std::size_t>(model.action_cells);
  const auto inputs = static_cast<std::size_t>(model.input_cells);
  history_.records["weights"][block_] =
      point_.settings.text("record.weights") == "final"
          ? Array{{cells, inputs}, {}}
          : by_action_cell(batch.state(last.network).weights_mv.data(), cells, inputs);
}

void Recorder::finish_gradient(const Model& model, const std::vector<double>& sums) {
  const auto trials = static_cast<double>(outline_.test_trials);
  const auto moments = Eigen::ArrayXXd::Map(sums.data(), std::ssize(sums) / 2, 2);
  const Eigen::ArrayXd mean = moments.col(0) / trials;
  const Eigen::ArrayXd variance = (moments.col(1) - mean * moments.col(0)).max(0) *
                                  (trials > 1 ? 1 / (trials - 1) : std::nan(""));
  const auto keep = [&](const char* name, const Eigen::ArrayXf& values) {
    history_.records[name][block_] =
        by_action_cell(values.data(), model.action_cells, model.input_cells);
  };
  keep("gradient_mean", mean.cast<float>());
  keep("gradient_variance", variance.cast<float>());
}

}  // namespace spikevote
