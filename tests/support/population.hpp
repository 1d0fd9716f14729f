#pragma once

#include <string>
#include <utility>
#include <vector>

#include "model/engine.hpp"

namespace spikevote::testing {

using Settings = std::vector<std::pair<std::string, Value>>;

inline Parameters parameters_with(const Settings& settings) {
  Parameters parameters;
  for (const auto& [key, value] : settings) parameters.set(key, value);
  return parameters;
}

inline Settings operator+(Settings first, const Settings& second) {
  first.insert(first.end(), second.begin(), second.end());
  return first;
}

inline Settings sizes(int inputs, int cells, int steps) {
  return {{"input.cells", inputs}, {"neuron.cells", cells}, {"trial.duration_ms", steps}};
}

inline constexpr Detail everything{
    .results = true, .counts = true, .eligibility = true, .traces = true};

/// One network on one engine.
class Population {
 public:
  Population(Engine& engine, Parameters parameters, std::uint32_t run = 0, const State& state = {})
      : parameters_(std::move(parameters)),
        model_(parameters_, run),
        batch_(engine.load({&model_, 1}, {&state, 1})) {}

  Job learn(std::uint64_t first, int trials, Detail detail = {.results = true}) {
    return advance({false, first}, trials, detail, {});
  }
  Job test(std::uint64_t first, int trials, Detail detail = {.results = true},
           std::span<double> moments = {}) {
    return advance({true, first}, trials, detail, moments);
  }

  [[nodiscard]] std::vector<float> weights() const { return batch_->state(0).weights_mv; }
  [[nodiscard]] const Model& model() const { return model_; }

 private:
  Job advance(TrialId first, int trials, Detail detail, std::span<double> moments) {
    Job job(0, parameters_, Leg(model_, first, trials, detail));
    job.moments = moments;
    batch_->advance({&job, 1});
    return job;
  }

  Parameters parameters_;
  Model model_;
  std::unique_ptr<Batch> batch_;
};

}  // namespace spikevote::testing
