#pragma once

// A task owns the input rates, the readout and the rewards. It is a type with
//   name, keys(), a constructor from Parameters;
//   outline(parameters, outline): names its own measures, and changes the sizes that it decides;
//   begin(start): sets a trial up;
//   input_probability(cell): the chance of a spike in each step of this window;
//   act(votes, tally, random): reads the window's spikes out and returns what follows.
// Each trial works on its own copy of the task, so a task keeps a trial's state in its members.

#include <array>
#include <numbers>

#include "builtin/parameters.hpp"
#include "builtin/readout.hpp"
#include "family/survey.hpp"

namespace spikevote {

inline constexpr int most_scores = 3;

struct TaskOutline {
  int input_cells = 0;
  std::int64_t test_trials = 0;
  int most_windows = 1;
  float eligibility_decay = 0;  ///< From one window to the next.
  bool aims_at_angle = false;   ///< Whether targets and decisions are both angles.
  int classes = 0;              ///< Their number, if targets and decisions are classes.
  double chance_reward = std::numeric_limits<double>::quiet_NaN();
  std::vector<Measure> scores;  ///< Names Outcome::scores.
};

struct TrialStart {
  TrialId id;
  const Random& random;
  const float* stimuli;  ///< Stimuli::rows, where the engine can read them.
};

/// What follows a window. The last one's target and scores are the trial's.
struct Outcome {
  Decision decision;
  float reward = 0;
  bool rewarded = true;
  bool over = true;
  float target = 0;
  std::array<float, most_scores> scores{};
  std::array<float, 2> position_from{};  ///< For a task that moves.
  std::array<float, 2> position_to{};
};

/// The reward for a decision that should point at a target angle.
class AngleReward {
 public:
  static std::vector<Key> keys() {
    return {
        choice_key("reward.shape", {"gaussian", "box"}, "reward as a function of the error"),
        real_key("reward.width_rad", std::numbers::pi / 2, "rad", positive,
                 "reward width: the Gaussian's SD or the box's half-width"),
        real_key("task.rotation_rad", 0, "rad", any_value,
                 "rotation of the rewarded direction from the target"),
    };
  }

  /// The same angle in [0, 2 pi).
  static float wrapped(double angle_rad) {
    const double rest = std::fmod(angle_rad, 2 * std::numbers::pi);
    const auto result = static_cast<float>(rest < 0 ? rest + 2 * std::numbers::pi : rest);
    return result < math::two_pi ? result : 0;
  }

  explicit AngleReward(const Parameters& parameters)
      : width_rad_(parameters.single("reward.width_rad")),
        rotation_rad_(wrapped(parameters.real("task.rotation_rad"))),
        box_(parameters.text("reward.shape") == "box") {}

  void describe(TaskOutline& outline) const {
    using std::numbers::pi;
    const double width = width_rad_;
    outline.aims_at_angle = true;
    outline.chance_reward =
        box_ ? std::fmin(width / pi, 1)
             : width / std::sqrt(2 * pi) * std::erf(pi / (width * std::numbers::sqrt2));
    outline.scores = {{"error", "rad", "error"}};
  }

  [[nodiscard]] SPIKEVOTE_INLINE Outcome judge(Decision decision, float target_rad) const {
    const float rotated = target_rad + rotation_rad_;
    const float error =
        math::ring(decision.choice, rotated < math::two_pi ? rotated : rotated - math::two_pi);
    const float widths = error / width_rad_;
    const float reward =
        box_ ? select(error < width_rad_, 1.0F, 0.0F) : math::exp(-0.5F * (widths * widths));
    return {.decision = decision, .reward = reward, .target = target_rad, .scores = {error}};
  }

 private:
  float width_rad_;
  float rotation_rad_;
  bool box_;
};

/// Shared by the tasks whose input comes from place cells.
inline Key place_cell_rate_key() {
  return real_key("input.rate_hz", 350, "Hz", non_negative,
                  "scale of the tuning curve; on the ring its peak is about half of this");
}

}  // namespace spikevote
