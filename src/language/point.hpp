#pragma once

#include <set>
#include "family/family.hpp"
#include "language/interpret/interpreter.hpp"

namespace spikevote::language {

Measure measure_of(const Result& result);

class ModelPoint final : public Point, public Census {
 public:
  /// Throws InputError if the values don't suit the model.
  ModelPoint(std::shared_ptr<const Program> model, std::vector<Phase> all_phases,
             std::vector<Setting> all_settings, Census census,
             const std::vector<std::string>& structural);

  /// Throws KeyError if it can't.
  void record_as(const Values& study_settings);

  [[nodiscard]] Circuit circuit() const override;
  [[nodiscard]] std::vector<Recordable> recordables() const override;
  [[nodiscard]] State state_with(const Array& weights) const override;
  [[nodiscard]] Effect effect_of(std::string_view key) const override;
  [[nodiscard]] std::string state_sizes() const override;
  [[nodiscard]] std::string misfit(const std::string& other_sizes) const override;
  [[nodiscard]] std::string methods() const override;
  /// Whether its networks need jobs of their own, since a program drives them or their trials are
  /// recorded.
  [[nodiscard]] bool runs_apart() const;

  /// The variables that are probed after trials or steps.
  [[nodiscard]] std::set<int> probed_variables() const;
  /// The floats that a variable takes.
  [[nodiscard]] double floats_of(int variable) const;

  std::shared_ptr<const Program> program;  ///< The variant that its parameters choose.
  std::vector<Setting> settings;           ///< For each phase.
  std::vector<Probe> trial_probes;
  std::vector<Probe> test_probes;
  Watched watched;
  bool is_driven = false;  ///< By a program, whose trials without learning keep their changes.

 private:
  void describe_sizes();
  void outline(std::size_t phase);
};

inline const ModelPoint& as_model(const Point& point) {
  return dynamic_cast<const ModelPoint&>(point);
}

}  // namespace spikevote::language
