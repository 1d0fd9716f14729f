#include "language/family.hpp"

#include <algorithm>

#include "language/keys.hpp"
#include "language/lower/lower.hpp"
#include "language/surveyor.hpp"

namespace spikevote::language {

ModelFamily::ModelFamily(std::shared_ptr<const ModelText> text, int numerics)
    : text_(std::move(text)),
      numerics_(numerics),
      keys_(std::make_shared<KeyTable>(keys_of(*text_))) {
  // Where there is no choice, a mistake in the model shows before any in its study.
  if (const Values defaults(keys_); choices(defaults).empty())
    static_cast<void>(assembly(defaults));
}

Choices ModelFamily::choices(const Values& values) const {
  Choices all;
  for (const syntax::Group& group : text_->own().groups) {
    if (group.has_choice) all[choice_key_of(group)] = values.text(choice_key_of(group));
  }
  return all;
}

const Assembly& ModelFamily::assembly(const Values& values) const {
  const Choices wanted = choices(values);
  const std::scoped_lock lock(mutex_);
  if (const auto known = assemblies_.find(wanted); known != assemblies_.end()) return known->second;
  return assemblies_.try_emplace(wanted, read_model(*text_, wanted), *keys_, numerics_)
      .first->second;
}

std::vector<Key> ModelFamily::settings_keys() const {
  return {choice_key("numerics.method", {"exact"}, "arithmetic"),
          numerics_version_key(numerics_version),
          real_key("analysis.saturation", 100, "Hz", positive,
                   "a population's mean rate that draws a warning")};
}

std::shared_ptr<const Point> ModelFamily::point(std::vector<Phase> phases, const Values& settings,
                                                const Files& files) const {
  const Program& own_program = program(phases.front().parameters);
  std::set<int> shown;
  for (int variable = 0; variable < std::ssize(own_program.variables); ++variable) {
    if (own_program.variables[variable].role == Variable::Role::shown_let &&
        std::ranges::count(settings.names("record.by_step"), own_program.name_of(variable)) > 0)
      shown.insert(variable);
  }
  const auto own = plain_point(std::move(phases), files, false, shown);
  own->record_as(settings);
  return own;
}

std::shared_ptr<ModelPoint> ModelFamily::plain_point(std::vector<Phase> phases, const Files& files,
                                                     bool is_driven,
                                                     const std::set<int>& shown) const {
  const Values& first = phases.front().parameters;
  for (const auto& [key, part] : choices(first)) {
    for (const Phase& phase : phases)
      phase.parameters.require(phase.parameters.text(key) == part, {key},
                               "a phase can't change this key from " + part);
  }
  const Assembly& own = assembly(first);
  return own.point(std::move(phases), files, is_driven, shown);
}

std::unique_ptr<Surveyor> ModelFamily::surveyor(const Values& /*settings*/) const {
  return make_surveyor(*this);
}

void ModelFamily::identify(const Values& parameters, const Files& files,
                           const std::function<void(std::string_view, const Value&)>& state) const {
  assembly(parameters).identify(parameters, files, state);
}

}  // namespace spikevote::language
