#include "run/records.hpp"

#include <Eigen/Core>
#include <numbers>

namespace spikevote {
namespace {

/// The engines hold synapses by input. Results hold them by action cell.
template <class T>
Array by_action_cell(const T* values, std::size_t action_cells, std::size_t input_cells) {
  const auto rows = static_cast<Eigen::Index>(action_cells);
  const auto columns = static_cast<Eigen::Index>(input_cells);
  Array array{{action_cells, input_cells}, std::vector<float>(action_cells * input_cells)};
  // Adding zero turns the -0 that an upper bound of zero leaves into 0.
  Eigen::ArrayXXf::Map(array.values.data(), columns, rows) =
      Eigen::ArrayXX<T>::Map(values, rows, columns).transpose().template cast<float>() + 0.0F;
  return array;
}

constexpr std::array profile_names{"eligibility_profile", "weight_change_profile"};

/// The columns of a trial's line that are recorded as they are, by the record's suffix.
std::vector<std::pair<std::string, int>> recorded_columns(const std::vector<Measure>& scores) {
  std::vector<std::pair<std::string, int>> columns{
      {"target", Column::target}, {"decision", Column::decision}, {"reward", Column::reward}};
  for (int k = 0; k < std::ssize(scores); ++k)
    columns.emplace_back(scores[k].name, Column::scores + k);
  return columns;
}

}  // namespace

std::vector<Record> records(const Study& study) {
  const Settings& settings = study.settings;
  const Survey& survey = study.survey;
  const When profiles = settings.when("record.profiles");
  const When trials = settings.when("record.trials");
  const When gradient = settings.when("record.gradient");
  const When traces = settings.when("record.traces");
  const auto only_if = [](bool wanted, When when) { return wanted ? when : When::none; };
  const std::vector<std::string> synapse{"action_cell", "input_cell"};
  const std::vector<std::string> raster{"traced_trial", "step", "action_cell"};
  const char* choice = survey.classes.empty() ? "rad" : "1";

  std::vector<Record> all{
      {"weights", "mV", "weights", settings.when("record.weights"), synapse},
      {profile_names[0], "1", "mean eligibility, around the decision", profiles, {"offset"}},
      {profile_names[1], "mV", "mean weight change, around the target", profiles, {"offset"}},
      {"learning_reward",
       "1",
       "reward of each learning trial",
       only_if(settings.flag("record.rewards") && survey.learning_trials > 0, When::first),
       {"learning_trial"}},
      {"trial_target", choice, "target of each test trial", trials, {"trial"}},
      {"trial_decision", choice, "decision of each test trial", trials, {"trial"}},
      {"trial_reward", "1", "reward of each test trial", trials, {"trial"}},
      {"spike_counts",
       "1",
       "spikes in each test trial's last window",
       trials,
       {"trial", "action_cell"}},
      {"gradient_mean", "1", "mean of (R - b) G over a test", gradient, synapse},
      {"gradient_variance", "1", "sample variance of (R - b) G over a test", gradient, synapse},
      {"spikes", "1", "spikes in a traced trial's first window", traces, raster},
      {"membrane", "mV", "membrane potential, after any reset", traces, raster},
      {"traced_target", choice, "target of each traced trial", traces, {"traced_trial"}},
      {"traced_decision", choice, "decision of each traced trial", traces, {"traced_trial"}},
      {"path",
       "cm",
       "position before each window, and at the end",
       only_if(survey.windows > 1, traces),
       {"traced_trial", "window", "space"}},
      {"confusion",
       "1",
       "test trials by true and chosen class",
       only_if(!survey.classes.empty(), When::every),
       {"true_class", "chosen_class"}},
  };
  for (const auto& [name, unit, meaning] : survey.scores) {
    all.push_back({"trial_" + name, unit, meaning + " of each test trial", trials, {"trial"}});
  }
  std::erase_if(all, [](const Record& record) { return record.when == When::none; });
  return all;
}

std::size_t record_extent(const Study& study, std::string_view dimension) {
  const Survey& survey = study.survey;
  const std::map<std::string_view, std::size_t> extents{
      {"action_cell", survey.action_cells},
      {"offset", survey.action_cells},
      {"input_cell", survey.input_cells},
      {"learning_trial", survey.learning_trials},
      {"trial", survey.test_trials},
      {"traced_trial", study.settings.traced_trials().size()},
      {"step", survey.steps},
      {"window", survey.windows + 1},
      {"space", 2},
      {"true_class", survey.classes.size()},
      {"chosen_class", survey.classes.size()},
  };
  return extents.at(dimension);
}

double record_bytes(const Study& study) {
  const double tests = study.settings.blocks() + 1;
  double total = tests * static_cast<double>(study.survey.measures.size() * sizeof(double));
  for (const Record& record : records(study)) {
    double bytes = sizeof(float) * (record.when == When::every ? tests : 1);
    for (const auto& dimension : record.dimensions)
      bytes *= static_cast<double>(record_extent(study, dimension));
    total += bytes;
  }
  return total;
}

std::optional<Array> find_record(const History& history, const std::string& name, int block) {
  const auto named = history.records.find(name);
  const bool spoiled = history.non_finite_block >= 0 && block >= history.non_finite_block;
  if (named == history.records.end() || spoiled || block >= history.position.finished_tests())
    return std::nullopt;
  const auto found = named->second.find(block);
  if (found == named->second.end()) return std::nullopt;
  const Array& array = found->second;
  // Final weights are stored once, as the state. Their record holds only the shape.
  if (!array.values.empty()) return array;
  return by_action_cell(history.state.weights_mv.data(), array.shape.at(0), array.shape.at(1));
}

void drop_final_records(const Study& study, History& history) {
  for (const Record& record : records(study)) {
    if (record.when != When::last) continue;
    std::erase_if(history.records[record.name],
                  [&](const auto& entry) { return entry.first != study.settings.blocks(); });
  }
}

Recorder::Recorder(const Settings& settings, const TaskOutline& outline, History& history)
    : settings_(settings), outline_(outline), history_(history), block_(history.position.block) {}

bool Recorder::due(std::string_view key) const {
  const When when = settings_.when(key);
  return when == When::every || (when == When::first && block_ == 0) ||
         (when == When::last && block_ == settings_.blocks());
}

Detail Recorder::learning_detail() const { return {.results = settings_.flag("record.rewards")}; }

Detail Recorder::test_detail() const {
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
  if (!job.leg.detail.results) return;
  Array& rewards = history_.records["learning_reward"][0];
  for (int trial = 0; trial < job.leg.trials; ++trial)
    rewards.values.push_back(job.line(trial)[Column::reward]);
  rewards.shape = {rewards.values.size()};
}

void Recorder::add_test(const Job& job) {
  const auto cells = static_cast<std::size_t>(job.leg.model.action_cells);
  const bool classes = job.parameters->stimuli && !job.parameters->stimuli->classes.empty();
  for (int trial = 0; trial < job.leg.trials; ++trial) {
    const float* line = job.line(trial);
    if (classes) add_confusion(job, line);
    if (job.leg.detail.eligibility) add_profiles(job, line);
    if (!job.leg.detail.counts) continue;
    append("spike_counts", {line + job.leg.line.counts, cells}, {cells});
    for (const auto& [name, column] : recorded_columns(outline_.scores))
      append("trial_" + name, {line + column, 1});
  }
}

void Recorder::add_confusion(const Job& job, const float* line) {
  const std::size_t classes = job.parameters->stimuli->classes.size();
  Array& counts = history_.records["confusion"][block_];
  counts.shape = {classes, classes};
  counts.values.resize(classes * classes);
  ++counts.values[static_cast<std::size_t>(line[Column::target]) * classes +
                  static_cast<std::size_t>(line[Column::decision])];
}

/// Each trial adds g at the cells from N / 2 before the decision, or the target, on.
void Recorder::add_profiles(const Job& job, const float* line) {
  const Model& model = job.leg.model;
  const int cells = model.action_cells;
  const auto add = [&](const char* name, double angle_rad, double factor) {
    std::vector<double>& sums = history_.sums[name];
    sums.resize(cells);
    const auto centre = static_cast<int>(angle_rad * cells / (2 * std::numbers::pi));
    const float* eligibility = line + job.leg.line.eligibility;
    for (int k = 0; k < cells; ++k)
      sums[k] += factor * double{eligibility[(centre + k - cells / 2 + cells) % cells]};
  };
  add(profile_names[0], line[Column::decision], 1);
  add(profile_names[1], line[Column::target],
      double{model.learning.rate} *
          double{model.learning.advantage(line[Column::reward], job.memory)});
}

void Recorder::add_trace(const Job& job) {
  const float* line = job.line(0);
  const LineLayout& parts = job.leg.line;
  const auto steps = static_cast<std::size_t>(job.leg.model.steps);
  const auto cells = static_cast<std::size_t>(job.leg.model.action_cells);
  append("spikes", {line + parts.spikes, steps * cells}, {steps, cells});
  append("membrane", {line + parts.membrane_mv, steps * cells}, {steps, cells});
  append("traced_target", {line + Column::target, 1});
  append("traced_decision", {line + Column::decision, 1});
  if (parts.path != 0)
    append("path", {line + parts.path, line + parts.size}, {(parts.size - parts.path) / 2, 2});
}

void Recorder::finish_test(const Model& model, Batch& batch, std::size_t network) {
  const auto trials = static_cast<double>(outline_.test_trials);
  for (const char* name : profile_names) {
    if (!history_.sums.contains(name)) continue;
    for (const double sum : history_.sums[name])
      append(name, std::array{static_cast<float>(sum / trials)});
  }
  if (history_.sums.contains("gradient")) finish_gradient(model, history_.sums["gradient"]);
  if (!due("record.weights")) return;
  const auto cells = static_cast<std::size_t>(model.action_cells);
  const auto inputs = static_cast<std::size_t>(model.input_cells);
  history_.records["weights"][block_] =
      settings_.when("record.weights") == When::last
          ? Array{{cells, inputs}, {}}
          : by_action_cell(batch.state(network).weights_mv.data(), cells, inputs);
}

void Recorder::finish_gradient(const Model& model, const std::vector<double>& sums) {
  const auto trials = static_cast<double>(outline_.test_trials);
  const auto moments = Eigen::ArrayXXd::Map(sums.data(), std::ssize(sums) / 2, 2);
  const Eigen::ArrayXd mean = moments.col(0) / trials;
  const Eigen::ArrayXd variance = (moments.col(1) - mean * moments.col(0)).max(0) *
                                  (trials > 1 ? 1 / (trials - 1) : std::nan(""));
  history_.records["gradient_mean"][block_] =
      by_action_cell(mean.data(), model.action_cells, model.input_cells);
  history_.records["gradient_variance"][block_] =
      by_action_cell(variance.data(), model.action_cells, model.input_cells);
}

}  // namespace spikevote
