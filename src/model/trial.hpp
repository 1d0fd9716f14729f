#pragma once

// One trial, as every back end runs it. A back end supplies the phases as the members of a Network.
// On the GPU all threads of a block come through run_trial() together, with the same values.

#include "model/leg.hpp"

namespace spikevote {

/// Where a window's spikes and potentials go, as [step][cell]. Usually nowhere.
struct Traces {
  template <class Index>
  SPIKEVOTE_INLINE void write(Index at, bool spiked, float potential_mv) const {
    spikes[at] = spiked ? 1 : 0;
    membrane_mv[at] = potential_mv;
  }

  float* spikes = nullptr;
  float* membrane_mv = nullptr;
};

/// Where a network is in its leg.
struct Window {
  SPIKEVOTE_INLINE Window(const Leg& leg, int trial_index, int window_number)
      : trial(trial_index),
        number(window_number),
        random(leg.model.seed, leg.model.run, leg.id(trial), number) {}

  int trial;
  int number;
  Random random;
};

/// Sums a trial's windows up into its line of the log.
class TrialLog {
 public:
  SPIKEVOTE_INLINE TrialLog(const Leg& leg, float* log, const Window& window)
      : leg_(leg), line_(log + window.trial * leg.line.size), window_(window.number) {}

  [[nodiscard]] SPIKEVOTE_INLINE Traces traces() const {
    if (!leg_.detail.traces || window_ > 0) return {};
    return {line_ + leg_.line.spikes, line_ + leg_.line.membrane_mv};
  }

  template <class Network>
  SPIKEVOTE_INLINE void add(Network& network, Tally tally, const Outcome& outcome) {
    if (!leg_.detail.results) return;
    if (network.writes_results()) add_results(tally, outcome);
    if (leg_.detail.counts) network.write_counts(line_ + leg_.line.counts);
  }

  [[nodiscard]] SPIKEVOTE_INLINE float* eligibility() const {
    return line_ + leg_.line.eligibility;
  }

 private:
  SPIKEVOTE_INLINE void add_results(Tally tally, const Outcome& outcome) {
    const Model& model = leg_.model;
    const auto average = [&](int column, float value) {
      const float sum = window_ == 0 ? value : line_[column] + value;
      line_[column] = outcome.over ? sum / static_cast<float>(window_ + 1) : sum;
    };
    const float cell_seconds = static_cast<float>(model.action_cells) * model.window_s;
    line_[Column::reward] = window_ == 0 ? outcome.reward : line_[Column::reward] + outcome.reward;
    average(Column::agreement, outcome.decision.agreement);
    average(Column::undecided, outcome.decision.undecided ? 1 : 0);
    average(Column::rate_hz, static_cast<float>(tally.spikes) / cell_seconds);
    average(Column::peak_rate_hz, static_cast<float>(tally.busiest) / model.window_s);
    line_[Column::target] = outcome.target;
    line_[Column::decision] = outcome.decision.choice;
    for (int k = 0; k < most_scores; ++k) line_[Column::scores + k] = outcome.scores[k];
    if (leg_.line.path != 0) add_stroke(outcome);
  }

  SPIKEVOTE_INLINE void add_stroke(const Outcome& outcome) {
    float* path = line_ + leg_.line.path;
    for (int axis = 0; axis < 2; ++axis) {
      path[2 * window_ + axis] = outcome.position_from[axis];
      path[2 * window_ + 2 + axis] = outcome.position_to[axis];
    }
    if (!outcome.over) return;
    for (int k = 2 * window_ + 4; k < 2 * leg_.model.most_windows + 2; ++k) {
      path[k] = std::numeric_limits<float>::quiet_NaN();
    }
  }

  const Leg& leg_;
  float* line_;
  int window_;
};

/// What follows from a window's spikes.
struct Verdict {
  Update update;
  bool over = true;  ///< Whether the trial is.
};

/// Turns a window's outcome into its update, and moves the running baseline.
SPIKEVOTE_INLINE Update plan_update(const Model& model, const Outcome& outcome, int window,
                                    Memory& memory) {
  const Learning& learning = model.learning;
  Update update{.rewarded = outcome.rewarded,
                .every_input = model.carries_eligibility(),
                .first_window = window == 0};
  if (!outcome.rewarded) return update;

  update.advantage = learning.take_reward(outcome.reward, memory);
  update.gain = learning.rate * update.advantage / model.credit_scale;
  if (!std::isfinite(update.gain)) memory.non_finite = 1;
  const bool new_bounds = memory.weight_min_mv != learning.weight_min_mv ||
                          memory.weight_max_mv != learning.weight_max_mv;
  memory.weight_min_mv = learning.weight_min_mv;
  memory.weight_max_mv = learning.weight_max_mv;
  update.every_input = update.every_input || new_bounds || learning.noise_mv > 0;
  return update;
}

/// Reads a window's spikes out, lets the task act on them, and logs what came of it.
template <class Network>
SPIKEVOTE_INLINE Verdict judge_window(Network& network, const Leg& leg, float* log, bool finite) {
  const Window& now = network.window();
  const Tally tally = network.spike_train_reduction();
  Outcome outcome;
  network.continue_task([&](auto& task) { outcome = task.act(network, tally, now.random); });
  TrialLog(leg, log, now).add(network, tally, outcome);

  Update update;
  network.remember([&](Memory& memory) {
    if (!finite) memory.non_finite = 1;
    update = leg.first.test
                 ? Update{.advantage = leg.model.learning.advantage(outcome.reward, memory)}
                 : plan_update(leg.model, outcome, now.number, memory);
  });
  return {update, outcome.over};
}

/// Runs trial `index` of a leg, and writes its line of `log`. On the GPU every reference here is to
/// shared memory, so that little has to stay in registers from one phase to the next.
template <class Network>
SPIKEVOTE_INLINE void run_trial(Network& network, const Leg& leg, int index, const float* stimuli,
                                float* const& log) {
  const Window& now = network.window();
  network.move_on([&](Window& window, Task& task) {
    window = Window(leg, index, 0);
    leg.model.task.visit([&](auto kind) {
      kind.begin({leg.id(index), window.random, stimuli});
      task = Task(kind);
    });
  });

  while (true) {
    network.generate_spike_trains(now.random);
    const bool finite = network.integrate(now.random, TrialLog(leg, log, now).traces());
    if (leg.needs_credit()) network.assign_credit();
    const Verdict& verdict =
        network.decide([&] { return judge_window(network, leg, log, finite); });

    if (!leg.first.test) network.learn(verdict.update, now.random);
    if (leg.detail.eligibility)
      network.write_mean_eligibility(TrialLog(leg, log, now).eligibility());
    if (leg.detail.moments) network.add_moments(verdict.update.advantage);
    if (verdict.over) return;
    network.move_on([&](Window& window, Task& /*task*/) {
      window = Window(leg, window.trial, window.number + 1);
    });
  }
}

}  // namespace spikevote
