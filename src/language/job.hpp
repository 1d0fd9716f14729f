#pragma once

// What every back end does for a model's network.

#include <functional>
#include <optional>

#include "language/ir/setting.hpp"

namespace spikevote::language {

/// Why a network stopped: one of the program's checks, and the count or the code that failed it.
struct Fault {
  int check = none;
  float code = 0;
};

/// A variable whose values a job brings back.
struct Probe {
  int variable;
  std::vector<std::uint32_t> members;  ///< Of sparse synapses none are listed, and all are taken.
};

/// What is kept of a trial's steps.
struct Watched {
  [[nodiscard]] bool empty() const { return values.empty() && spikes.empty(); }

  std::vector<Probe> values;
  int every = 1;            ///< So many steps make a row of those.
  std::vector<int> spikes;  ///< Variables of cells, which are listed wherever they aren't 0.
};

/// What was seen in some of those steps.
struct Steps {
  struct Spike {
    int step;
    int cell;
    float count;
  };

  int end = 0;  ///< The steps that the trial has finished.
  std::size_t rows = 0;
  std::vector<std::vector<float>> values;
  std::vector<std::vector<Spike>> spikes;  ///< By step, and then by cell.
};

/// How a job's trials went for one network.
struct Outcome {
  int finished = 0;  ///< The trials before any fault. Only they have a log, and probes by trial.
  int non_finite = none;  ///< With `checks_state`, the first `state` that was not finite.
  std::optional<Fault> fault;
};

/// Consecutive trials of a network, or of neighbours that have always had the same setting, and
/// what came of them.
struct Job {
  /// Of the first network.
  [[nodiscard]] Outcome outcome() const {
    return troubles.contains(network) ? troubles.at(network) : Outcome{trials};
  }

  std::size_t network = 0;
  /// If it is another than the network last ran with, the constants are computed again.
  const Setting* setting = nullptr;
  bool learning = false;
  bool discards = false;           ///< Each trial's changes to the state are thrown away.
  std::uint64_t first_trial = 0;   ///< For the random numbers.
  std::uint64_t first_number = 0;  ///< For `trial_number`.
  int trials = 0;
  bool checks_state = false;
  std::span<const Probe> probes;  ///< After each trial: the point's own, or none.
  const Watched* watched =
      nullptr;  ///< The point's own, if the job is one trial whose steps are kept.
  /// Gets them while the trial runs. Other jobs' may be called at the same time, on other threads.
  std::function<void(const Steps&)> watch;
  std::size_t count = 1;  ///< Of networks. Only one can be probed.
  bool logs = true;
  bool adds_up = false;  ///< The results go to Simulations::sums().

  std::vector<std::vector<float>> probed;  ///< For each probe, its rows.
  std::vector<float>
      log;  ///< For each network, trial and result: its value, and whether it counts.
  std::int64_t steps = 0;
  std::map<std::size_t, Outcome> troubles;  ///< By network. The others have finished.
};

/// A network's variables. Dense synapses are in the order [pre][post], sparse ones in that order
/// without the gaps, and a ring is [row][cell].
class Simulation {
 public:
  Simulation() = default;
  Simulation(const Simulation&) = delete;
  Simulation& operator=(const Simulation&) = delete;
  virtual ~Simulation() = default;

  [[nodiscard]] virtual std::vector<float> read(int variable) = 0;
  /// The pre- or postsynaptic cell of each of a group's sparse synapses.
  [[nodiscard]] virtual std::vector<float> ends(int group, bool pre) = 0;
  /// There must be as many values as read() gives.
  virtual void write(int variable, std::span<const float> values) = 0;
};

/// One that a CPU thread runs. Its jobs are for itself alone, and always get a log.
class HostSimulation : public Simulation {
 public:
  virtual void run(Job& job) = 0;
};

}  // namespace spikevote::language
