#pragma once

#include <memory>

#include "builtin/stimuli.hpp"
#include "family/key.hpp"

namespace spikevote {

inline constexpr int most_cells = 16'384;
inline constexpr int most_steps = 100'000;

/// The keys of the model, with those of every registered rule and task.
const std::shared_ptr<const KeyTable>& model_keys();

/// Everything that defines a network, apart from its run index.
class Parameters : public Values {
 public:
  Parameters() : Values(model_keys()) {}
  explicit Parameters(const Values& values) : Values(values) {}

  [[nodiscard]] double dt_ms() const { return real("trial.dt_ms"); }
  /// T. Throws KeyError unless the duration is a whole number of steps.
  [[nodiscard]] int steps() const;
  /// lambda = 1 - dt / tau.
  [[nodiscard]] double decay() const { return 1 - dt_ms() / real("neuron.tau_ms"); }
  /// The probability of a spike in one step at `input.rate_hz`. Throws KeyError if it exceeds 1.
  [[nodiscard]] float input_probability() const;

  /// Whether the key has an effect under this rule and task.
  [[nodiscard]] bool uses(std::string_view key) const;

  std::shared_ptr<const Stimuli> stimuli;  ///< What `table.file` and `table.test_file` hold.
};

}  // namespace spikevote
