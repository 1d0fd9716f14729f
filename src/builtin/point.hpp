#pragma once

#include "builtin/model.hpp"
#include "family/family.hpp"

namespace spikevote {

class BuiltinPoint final : public Point {
 public:
  /// Throws KeyError if the values don't fit together.
  BuiltinPoint(std::vector<Phase> all_phases, std::vector<Parameters> own, Values study_settings);

  /// Whether a `record.*` key asks for this block's test.
  [[nodiscard]] bool due(std::string_view key, int block) const;
  [[nodiscard]] const std::vector<std::int64_t>& traced() const {
    return std::get<std::vector<std::int64_t>>(settings["record.traced_trials"]);
  }

  [[nodiscard]] Circuit circuit() const override;
  [[nodiscard]] std::vector<Recordable> recordables() const override;
  [[nodiscard]] Effect effect_of(std::string_view key) const override;
  [[nodiscard]] std::string state_sizes() const override;
  [[nodiscard]] std::int64_t traced_trials(int block) const override {
    return due("record.traces", block) ? std::ssize(traced()) : 0;
  }
  [[nodiscard]] std::optional<Array> record(const History& history, std::uint32_t run,
                                            const std::string& name, int block) const override;
  [[nodiscard]] State state_with(const Array& weights) const override;

  Values settings;
  /// For each phase. The models are run 0's.
  std::vector<Parameters> parameters;
  std::vector<Model> models;
  std::vector<TaskOutline> tasks;

 private:
  void check_same_sizes(std::size_t phase) const;
  void check_records(std::size_t phase) const;
  void note_doubts(std::size_t phase);
};

inline const BuiltinPoint& as_builtin(const Point& point) {
  return dynamic_cast<const BuiltinPoint&>(point);
}

}  // namespace spikevote
