#pragma once

#include <mutex>

#include "language/model_data.hpp"
#include "language/point.hpp"

namespace spikevote::language {

/// Changes whenever the same model gives other bits.
inline constexpr int numerics_version = 2;

/// A model in the language. compile/family.hpp adds the engines.
class ModelFamily : public Family {
 public:
  /// What was stored under an earlier numerics version keeps that version's tables.
  explicit ModelFamily(Program model, int numerics = numerics_version);

  /// With all its switches open.
  [[nodiscard]] const Program& program() const { return *program_; }

  [[nodiscard]] std::shared_ptr<const KeyTable> keys() const override { return keys_; }
  [[nodiscard]] std::vector<Key> settings_keys() const override;
  [[nodiscard]] std::shared_ptr<const Point> point(std::vector<Phase> phases,
                                                   const Values& settings,
                                                   const Files& files) const override;
  /// A point that records nothing. A driven one's parameters may change while it lives.
  [[nodiscard]] std::shared_ptr<ModelPoint> plain_point(std::vector<Phase> phases,
                                                        const Files& files, bool is_driven = false,
                                                        const std::set<int>& shown = {}) const;
  [[nodiscard]] std::unique_ptr<Surveyor> surveyor(const Values& settings) const override;
  void identify(const Values& parameters, const Files& files,
                const std::function<void(std::string_view, const Value&)>& state) const override;

 private:
  [[nodiscard]] Setting setting_of(const Values& values, const Files& files) const;
  [[nodiscard]] std::shared_ptr<const Program> variant_for(const std::vector<Setting>& settings,
                                                           bool is_driven) const;

  std::shared_ptr<const Program> program_;
  ModelData data_;
  std::shared_ptr<const KeyTable> keys_;
  std::vector<std::string> structural_keys_;
  std::vector<bool> can_be_driven_;  ///< For each switch, whether a program can change it.

  mutable std::mutex mutex_;

  mutable std::map<std::string, std::shared_ptr<const Program>> variants_;
  mutable std::map<std::vector<Value>, Census> censuses_;  ///< By the structural keys.
};

}  // namespace spikevote::language
