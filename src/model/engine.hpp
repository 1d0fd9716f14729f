#pragma once

#include <memory>
#include <span>
#include <string>
#include <vector>

#include "model/leg.hpp"

namespace spikevote {

enum class MathMode : std::uint8_t { exact, fast };

/// All that a network has learned.
struct State {
  /// [input cell][action cell]. If empty, every weight has its initial value.
  std::vector<float> weights_mv;
  std::vector<double> precise_weights_mv;  ///< The reference back end's own copy.
  Memory memory;
};

/// A leg for one network of a batch to run, and what came of it.
struct Job {
  Job(std::size_t network_index, const Parameters& settings, const Leg& work)
      : network(network_index), parameters(&settings), leg(work) {}

  [[nodiscard]] const float* line(int trial) const { return &log[trial * leg.line.size]; }
  [[nodiscard]] const float* stimuli() const {
    return parameters->stimuli ? parameters->stimuli->rows.data() : nullptr;
  }

  std::size_t network;
  const Parameters* parameters;  ///< Those that the leg's model was made from.
  Leg leg;
  /// With Detail::moments, the caller's sums to add to: [sum, sum of squares][input][action].
  std::span<double> moments;

  std::vector<float> log;    ///< A line for each trial.
  Memory memory;             ///< After the leg.
  std::int64_t clamped = 0;  ///< The number of weights at a bound, after a test leg.
};

/// Networks that an engine holds in its memory.
class Batch {
 public:
  Batch() = default;
  Batch(const Batch&) = delete;
  Batch& operator=(const Batch&) = delete;
  virtual ~Batch() = default;

  /// Runs the jobs, at most one for each network.
  virtual void advance(std::span<Job> jobs) = 0;
  [[nodiscard]] virtual State state(std::size_t network) = 0;
};

/// Bytes of an engine's memory.
struct Footprint {
  std::size_t network = 0;  ///< For each network of a batch.
  std::size_t scratch = 0;  ///< For each network that is running.
};

class Engine {
 public:
  Engine() = default;
  Engine(const Engine&) = delete;
  Engine& operator=(const Engine&) = delete;
  virtual ~Engine() = default;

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
  [[nodiscard]] virtual std::unique_ptr<Batch> load(std::span<const Model> models,
                                                    std::span<const State> states) = 0;
};

}  // namespace spikevote
