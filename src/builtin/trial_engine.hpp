#pragma once

#include <memory>
#include <span>
#include <string>
#include <vector>

#include "builtin/trial_series.hpp"
#include "family/engine.hpp"

namespace spikevote {

enum class MathMode : std::uint8_t { exact, fast };

/// All that a network has learned.
struct NetworkState {
  /// [input cell][action cell]. If empty, every weight has its initial value.
  std::vector<float> weights_mv;
  std::vector<double> precise_weights_mv;  ///< The reference back end's own copy.
  LearningState learned;
};

/// A series for one network of a batch to run, and what came of it.
struct Job {
  Job(std::size_t network_index, const Parameters& settings, const TrialSeries& work)
      : network(network_index), parameters(&settings), series(work) {}

  [[nodiscard]] const float* line(int trial) const { return &log[trial * series.line.size]; }
  [[nodiscard]] const float* stimuli() const {
    return parameters->stimuli ? parameters->stimuli->rows.data() : nullptr;
  }

  std::size_t network;
  const Parameters* parameters;  ///< Those that the series' model was made from.
  TrialSeries series;
  /// With LogOptions::moments, the caller's sums to add to: [sum, sum of squares][input][action].
  std::span<double> moments;

  std::vector<float> log;    ///< A line for each trial.
  LearningState learned;     ///< After the series.
  std::int64_t clamped = 0;  ///< The number of weights at a bound, after a test series.
};

/// Networks that an engine holds in its memory.
class TrialBatch {
 public:
  TrialBatch() = default;
  TrialBatch(const TrialBatch&) = delete;
  TrialBatch& operator=(const TrialBatch&) = delete;
  virtual ~TrialBatch() = default;

  /// Runs the jobs, at most one for each network.
  virtual void advance(std::span<Job> jobs) = 0;
  [[nodiscard]] virtual NetworkState state(std::size_t network) = 0;
};

/// Runs the built-in model's trials. builtin/engine.hpp makes an Engine of it.
class TrialEngine {
 public:
  TrialEngine() = default;
  TrialEngine(const TrialEngine&) = delete;
  TrialEngine& operator=(const TrialEngine&) = delete;
  virtual ~TrialEngine() = default;

  /// "cuda", "cpu" or "reference".
  [[nodiscard]] virtual std::string backend() const = 0;
  /// The hardware, for people.
  [[nodiscard]] virtual std::string description() const = 0;
  /// The bytes that batches may take.
  [[nodiscard]] virtual std::size_t capacity() const = 0;
  [[nodiscard]] virtual Footprint footprint(const Model& model) const = 0;
  /// The number of networks that keeps the hardware busy.
  [[nodiscard]] virtual std::size_t full_batch() const = 0;

  /// The models give the networks' sizes and initial weights.
  [[nodiscard]] virtual std::unique_ptr<TrialBatch> load(std::span<const Model> models,
                                                         std::span<const NetworkState> states) = 0;
};

}  // namespace spikevote
