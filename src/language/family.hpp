#pragma once

#include <mutex>

#include "language/assembly.hpp"
#include "language/parts/model_text.hpp"
#include "language/point.hpp"

namespace spikevote::language {

/// Changes whenever the same model gives other bits.
inline constexpr int numerics_version = 2;

/// A model in the language. compile/family.hpp adds the engines.
class ModelFamily : public Family {
 public:
  /// What was stored under an earlier numerics version keeps that version's tables.
  explicit ModelFamily(std::shared_ptr<const ModelText> text, int numerics = numerics_version);

  [[nodiscard]] const ModelText& text() const { return *text_; }
  [[nodiscard]] Choices choices(const Values& values) const;

  /// From the parts that the values choose, with all its switches open.
  [[nodiscard]] const Program& program(const Values& values) const {
    return assembly(values).program();
  }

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
  [[nodiscard]] const Assembly& assembly(const Values& values) const;

  std::shared_ptr<const ModelText> text_;
  int numerics_;
  std::shared_ptr<const KeyTable> keys_;
  mutable std::mutex mutex_;
  mutable std::map<Choices, Assembly> assemblies_;
};

}  // namespace spikevote::language
