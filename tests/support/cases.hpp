#pragma once

#include <map>

#include "tests/support/population.hpp"

namespace spikevote::testing {

/// Every rule with every task, on small populations.
inline std::map<std::string, Parameters> rule_and_task_cases() {
  const std::map<std::string, Changes> rules{
      {"gradient", {}},
      {"hebbian", {{"learning.hebbian_ms", 5}, {"learning.baseline_trials", 3}}},
      {"stdp", {{"learning.rule", "r-stdp"}, {"neuron.refractory_ms", 2}}}};
  const Changes maze{{"task.kind", "maze"},
                     {"maze.timeout_s", 0.6},
                     {"maze.speed_cm_per_s", 400},
                     {"maze.field_width_cm", 30},
                     {"maze.eligibility_s", 0.1}};
  const std::vector<std::vector<float>> rows{
      {0.5, 0, 0.1F, 1}, {0, 0.4F, 0.2F, 0}, {0.1F, 0.1F, 0.9F, 0}};
  std::map<std::string, Parameters> cases;
  for (const auto& [name, rule] : rules) {
    const Changes small =
        rule + Changes{{"neuron.cells", 36}, {"trial.duration_ms", 30}, {"lateral.width_cells", 1}};
    cases.emplace("ring_" + name, parameters_with(small + Changes{{"input.cells", 50}}));
    cases.emplace("maze_" + name, parameters_with(small + maze + Changes{{"input.cells", 25}}));
    cases.emplace("classes_" + name, table_task(small, rows, true));
    cases.emplace("angles_" + name, table_task(small, rows));
  }
  return cases;
}

/// Sizes and settings that take the ring through each path of the engines.
inline std::map<std::string, Parameters> ring_cases() {
  const Changes democratic{{"lateral.strength", 0}};
  const std::map<std::string, Changes> changes{
      {"default_democratic", democratic},
      {"default_lateral", {}},
      {"size_1", sizes(1, 1, 2)},
      {"size_31", sizes(33, 31, 9) + Changes{{"neuron.rest_mv", -58}}},
      {"size_32", sizes(31, 32, 10) + democratic},
      {"size_33", sizes(32, 33, 33)},
      {"size_190", sizes(90, 190, 48) + democratic},
      {"size_255", sizes(257, 255, 31)},
      {"size_257", sizes(255, 257, 32)},
      {"one_input", sizes(1, 100, 65)},
      {"one_cell", sizes(1500, 1, 257)},
      {"off_chip", sizes(96, 224, 1100) + Changes{{"lateral.strength", 0.1}}},
      {"wide_democratic", sizes(300, 600, 140) + democratic},
      {"threads_1024", sizes(64, 1024, 20)},
      {"cells_2100", sizes(40, 2100, 19)},
      {"dense_input",
       sizes(200, 64, 128) + Changes{{"input.overlap_rad", 50}, {"input.rate_hz", 1000}}},
      {"fine_steps", sizes(24, 40, 12) + Changes{{"trial.dt_ms", 0.1}}},
      {"wide_hat", {{"lateral.width_cells", 14}}},
      {"hat_round_the_ring",
       sizes(16, 70, 20) + Changes{{"lateral.width_cells", 30}, {"lateral.strength", 0.05}}},
      {"silent", sizes(40, 40, 40) + Changes{{"neuron.threshold_mv", 500}}},
      {"saturated", sizes(40, 40, 40) + Changes{{"neuron.threshold_mv", -600}}},
      {"noise",
       sizes(35, 70, 20) + Changes{{"learning.noise_mv", 0.01}, {"learning.weight_max_mv", 0}}},
      {"box_fixed",
       sizes(30, 50, 20) +
           Changes{{"reward.shape", "box"}, {"task.target", "fixed"}, {"neuron.resets", false}}},
      {"lesion", sizes(30, 90, 40) + Changes{{"lesion.fraction", 0.4}, {"task.rotation_rad", 2}}},
      {"subnormal_traces", sizes(4, 8, 3000) + Changes{{"input.rate_hz", 2},
                                                       {"learning.weight_initial_mv", 0.5},
                                                       {"neuron.rate_at_threshold_hz", 10},
                                                       {"learning.rule", "r-stdp"},
                                                       {"learning.stdp_depression_ms", 2}}},
  };
  std::map<std::string, Parameters> cases;
  for (const auto& [name, own] : changes) cases.emplace(name, parameters_with(own));
  return cases;
}

inline std::map<std::string, Parameters> all_cases() {
  auto cases = ring_cases();
  cases.merge(rule_and_task_cases());
  return cases;
}

}  // namespace spikevote::testing
