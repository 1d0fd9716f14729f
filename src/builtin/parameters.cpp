#include "builtin/parameters.hpp"

#include <algorithm>
#include <cmath>
#include <map>
#include <set>

#include "builtin/registry.hpp"
#include "family/family.hpp"

namespace spikevote {
namespace {

std::vector<Key> common_keys() {
  constexpr Range cells{1, most_cells};
  return {
      real_key("trial.duration_ms", 128, "ms", positive, "duration of a trial or decision window"),
      real_key("trial.dt_ms", 1, "ms", positive, "time step"),
      integer_key("input.cells", 256, cells, "input cells"),
      integer_key("neuron.cells", 256, cells, "action cells"),
      real_key("neuron.tau_ms", 10, "ms", positive, "membrane and trace time constant"),
      real_key("neuron.rest_mv", -70, "mV", any_value, "resting potential"),
      real_key("neuron.threshold_mv", -50, "mV", any_value, "threshold"),
      real_key("neuron.softness_mv", 5, "mV", positive, "width of the escape noise"),
      real_key("neuron.rate_at_threshold_hz", 1000, "Hz", non_negative, "escape rate at threshold"),
      flag_key("neuron.resets", true, "whether a spike resets the membrane"),
      real_key("neuron.reset_mv", -75, "mV", any_value, "potential after a spike"),
      real_key("neuron.refractory_ms", 0, "ms", non_negative, "silence after a spike"),
      real_key("lateral.strength", 0.325, "", any_value, "lateral strength; 0 is democratic"),
      real_key("lateral.width_cells", 7, "cells", positive, "width of the lateral excitation"),
      real_key("lateral.excitation_mv", 7, "mV", any_value, "peak lateral excitation"),
      real_key("lateral.inhibition_mv", 0.9, "mV", any_value, "uniform lateral inhibition"),
      choice_key("learning.rule", Rule::names(), "learning rule"),
      real_key("learning.rate", 0.005, "", any_value, "learning rate"),
      real_key("learning.baseline", 0, "", any_value, "reward baseline"),
      integer_key("learning.baseline_trials", 0, {0, 1e9},
                  "span of a running mean reward that is also subtracted; 0 for none"),
      real_key("learning.weight_min_mv", -1, "mV", any_value, "lower bound of a weight"),
      real_key("learning.weight_max_mv", 1, "mV", any_value, "upper bound of a weight"),
      real_key("learning.weight_initial_mv", 0, "mV", any_value, "initial weight"),
      real_key("learning.noise_mv", 0, "mV", non_negative, "range of the uniform weight noise"),
      real_key("learning.noise_offset", 0.25, "", any_value,
               "offset of the weight noise; 0.5 is unbiased, less drifts upward"),
      real_key("lesion.fraction", 0, "", zero_to_one, "share of action cells silenced"),
      choice_key("lesion.pattern", {"random", "arc"},
                 "pattern of the lesion; an arc starts at cell 0"),
      choice_key("task.kind", Task::names(), "task"),
  };
}

/// The keys of each rule and each task, by its name.
const std::map<std::string, std::vector<Key>>& component_keys() {
  static const auto keys = [] {
    auto all = Rule::keys();
    all.merge(Task::keys());
    return all;
  }();
  return keys;
}

}  // namespace

const std::shared_ptr<const KeyTable>& model_keys() {
  static const auto table = [] {
    auto keys = protocol_keys(1);
    std::ranges::move(common_keys(), std::back_inserter(keys));
    for (const auto& [name, own] : component_keys())
      keys.insert(keys.end(), own.begin(), own.end());
    return std::make_shared<const KeyTable>(keys);
  }();
  return table;
}

int Parameters::steps() const {
  const double steps = real("trial.duration_ms") / dt_ms();
  const double whole = std::round(steps);
  require(std::abs(steps - whole) <= 1e-9, {"trial.duration_ms", "trial.dt_ms"},
          "a trial must be a whole number of steps");
  require(whole >= 2 && whole <= most_steps, {"trial.duration_ms", "trial.dt_ms"},
          "a trial must have 2 to 100000 steps");
  return static_cast<int>(whole);
}

float Parameters::input_probability() const {
  const double probability = real("input.rate_hz") * dt_ms() / 1000;
  require(probability <= 1 + 1e-12, {"input.rate_hz", "trial.dt_ms"},
          "an input cell can spike at most once a step");
  return static_cast<float>(probability);
}

bool Parameters::uses(std::string_view key) const {
  const auto declares = [&](const auto& component) {
    return std::ranges::find(component.second, key, &Key::name) != component.second.end();
  };
  const auto& components = component_keys();
  return declares(*components.find(text("learning.rule"))) ||
         declares(*components.find(text("task.kind"))) ||
         std::ranges::none_of(components, declares);
}

}  // namespace spikevote
