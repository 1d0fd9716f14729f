#pragma once

#include <mutex>

#include "language/model_data.hpp"
#include "language/point.hpp"

namespace spikevote::language {

/// A model with one choice of its parts, and what its points share. It is thread-safe.
class Assembly {
 public:
  /// `all_keys` are those of every choice.
  Assembly(Program model, const KeyTable& all_keys, int numerics);

  /// With all its switches open.
  [[nodiscard]] const Program& program() const { return program_; }

  [[nodiscard]] std::shared_ptr<ModelPoint> point(std::vector<Phase> phases, const Files& files,
                                                  bool is_driven, const std::set<int>& shown) const;

  /// See Family::identify().
  void identify(Values parameters, const Files& files,
                const std::function<void(std::string_view, const Value&)>& state) const;

 private:
  void fill_in_defaults(Values& values) const;
  [[nodiscard]] std::vector<float> code_of(const Formula& formula, const Values& values) const;
  [[nodiscard]] Setting setting_of(const Values& values, const Files& files) const;
  [[nodiscard]] std::shared_ptr<const Program> variant_for(const std::vector<Setting>& settings,
                                                           bool is_driven) const;

  Program program_;
  ModelData data_;
  KeyTable keys_;
  std::vector<std::string> structural_keys_;
  std::vector<bool> can_be_driven_;  ///< For each switch, whether a program can change it.
  mutable std::mutex mutex_;
  mutable std::map<std::string, std::shared_ptr<const Program>> variants_;
  mutable std::map<std::vector<Value>, Census> censuses_;  ///< By the structural keys.
};

}  // namespace spikevote::language
