#include "study/simulation.hpp"

#include <fmt/format.h>

#include <numeric>

#include "study/toml.hpp"
#include "study/validate.hpp"
#include "support/error.hpp"
#include "support/process.hpp"

namespace spikevote {
namespace {

std::vector<std::int64_t> first_numbers(std::size_t count) {
  std::vector<std::int64_t> numbers(count);
  std::iota(numbers.begin(), numbers.end(), 0);
  return numbers;
}

}  // namespace

Study as_simulation(Study study, const SimulationOptions& options) {
  if (study.model.empty())
    throw InputError(
        study.name +
        ": simulate needs a model. experiments/gallery/vote.model is the built-in model as one");
  if (options.trials < 1 || options.trials > 10'000)
    throw InputError("simulate takes from 1 to 10,000 trials");
  const auto choose = [&](const std::string& key, Value value) {
    if (study.origins.contains(key) && study.origins.at(key) == command_line) return;
    (study.keys().network.find(key) != nullptr ? study.parameters : study.settings)
        .set(key, std::move(value));
    study.origins[key] = key == "record.by_step" ? "--show" : study.name;
  };
  std::vector<std::string> populations;
  std::size_t most_shown = 0;
  for (const Recordable& what : study.point(0)->recordables()) {
    if (what.kind == Recordable::Kind::spikes) populations.push_back(what.group());
    if (std::ranges::count(options.shown, what.name) > 0 && !what.members.empty())
      most_shown = std::max(most_shown, what.members[0].size);
  }

  study.search.reset();
  study.phase_blocks.clear();
  study.phase_changes.clear();
  for (const Key& key : study.settings.table().keys()) {
    if (key.name.starts_with("record.") || key.name == "plot.path" || key.is_table)
      choose(key.name, key.fallback);
  }
  choose("runs", 1);
  choose("protocol.blocks", 1);
  choose("protocol.learning_trials", options.trials);
  choose("protocol.test_trials", 0);
  choose("record.spikes", populations);
  choose("record.by_step", options.shown);
  choose("record.step_trials", first_numbers(options.trials));
  choose("record.step_runs", first_numbers(0));
  choose("record.step_cells", first_numbers(most_shown > 256 ? 16 : 0));
  study.survey = {};
  study.warnings.clear();
  validate(study);
  return study;
}

std::string simulation_hint(const Study& study, const std::string& file) {
  if (study.search || study.survey.learns || study.survey.learning_trials < 2 ||
      !study.survey.spike_lists.empty())
    return "";
  return fmt::format(
      "Nothing in this model learns, and the study has {:.0f} trials. For one trial and its "
      "spikes, run: {}",
      study.survey.trials * study.settings.runs(), shell_line({"spikevote", "simulate", file}));
}

}  // namespace spikevote
