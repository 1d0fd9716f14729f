#include "language/assembly.hpp"

#include <fmt/format.h>
#include <algorithm>
#include "language/check/checker.hpp"
#include "language/interpret/interpreter.hpp"
#include "language/keys.hpp"
#include "language/limits.hpp"
#include "language/lower/variant.hpp"
#include "language/structure.hpp"
#include "support/error.hpp"
#include "support/files.hpp"

namespace spikevote::language {

Assembly::Assembly(Program model, const KeyTable& all_keys, int numerics)
    : program_(std::move(model)),
      data_(program_, numerics),
      keys_(keys_of(program_)),
      structural_keys_(structural_keys(program_)) {
  for (const Key& key : all_keys.keys()) {
    if (keys_.find(key.name) == nullptr && key.choices.empty())
      program_.absent_keys.insert(key.name);
  }
  const auto is_fixed = [&](const std::string& key) {
    return key == "trial.dt_ms" || keys_.find(key)->is_path ||
           std::ranges::count(structural_keys_, key) > 0;
  };
  for (const NodeId condition : program_.switches)
    can_be_driven_.push_back(!std::ranges::all_of(keys_behind(program_, {condition}), is_fixed));
}

void Assembly::fill_in_defaults(Values& values) const {
  for (const Key& own : keys_.keys()) {
    const Key& common = *values.table().find(own.name);
    if (!common.has_many_defaults) continue;
    if (values.is_default(own.name)) {
      values.set(own.name, own.fallback);
    } else if (own.unit != common.unit) {
      throw KeyError(
          {own.name},
          fmt::format(
              R"(the parts give "{}" different units, so one number can't set it. Declare it in one unit, or rename one)",
              own.name));
    }
  }
}

std::vector<float> Assembly::code_of(const Formula& formula, const Values& values) const {
  const std::string& text = values.text(formula.key);
  try {
    return text == formula.text ? formula.code : encode_formula(program_, formula, text);
  } catch (const InputError& error) {
    throw KeyError({formula.key}, error.what());
  }
}

Setting Assembly::setting_of(const Values& values, const Files& files) const {
  Setting setting(program_);
  setting.seed = values.integer("seed");
  setting.integrator =
      static_cast<Integrator>(std::ranges::find(integrator_names, values.text("trial.integrator")) -
                              integrator_names.begin());
  for (int k = 0; k < std::ssize(program_.parameters); ++k) {
    const Parameter& parameter = program_.parameters[k];
    if (parameter.rows_of != none) continue;
    setting.set(program_, k,
                parameter.counts_cells ? values.count(parameter.key) : values.real(parameter.key));
  }
  for (std::size_t k = 0; k < program_.formulas.size(); ++k)
    setting.formulas[k] = code_of(program_.formulas[k], values);
  data_.supply(setting, values, files);
  check_limits(program_, setting, values);
  return setting;
}

std::shared_ptr<const Program> Assembly::variant_for(const std::vector<Setting>& settings,
                                                     bool is_driven) const {
  std::string name;
  for (const Setting& setting : settings) {
    const std::vector<float> values = setting.values_of(program_.graph, program_.switches);
    for (std::size_t k = 0; k < values.size(); ++k) {
      const char letter = values[k] != 0 ? switched_on : switched_off;
      if (k == name.size()) name += letter;
      if (name[k] != letter || (is_driven && can_be_driven_[k])) name[k] = left_open;
    }
  }
  const std::scoped_lock lock(mutex_);
  auto& known = variants_[name];
  if (!known) known = std::make_shared<Program>(variant_of(program_, name));
  return known;
}

std::shared_ptr<ModelPoint> Assembly::point(std::vector<Phase> phases, const Files& files,
                                            bool is_driven, const std::set<int>& shown) const {
  std::vector<Setting> settings;
  settings.reserve(phases.size());
  for (Phase& phase : phases) {
    fill_in_defaults(phase.parameters);
    settings.emplace_back(setting_of(phase.parameters, files)).shown = shown;
  }
  const auto variant = variant_for(settings, is_driven);
  // The seed changes which synapses there are, but hardly how many.
  std::vector<Value> structure;
  for (const std::string& key : structural_keys_) {
    if (key != "seed") structure.push_back(phases.front().parameters[key]);
  }
  const std::scoped_lock lock(mutex_);
  Census& census = censuses_[structure];
  if (census.members.empty()) {
    Setting sample = settings.front();
    sample.seed = 0;
    census = take_census(*variant, sample);
  }
  auto point = std::make_shared<ModelPoint>(variant, std::move(phases), std::move(settings), census,
                                            structural_keys_);
  point->is_driven = is_driven;
  return point;
}

void Assembly::identify(Values parameters, const Files& files,
                        const std::function<void(std::string_view, const Value&)>& state) const {
  fill_in_defaults(parameters);
  state("model", program_.digest);
  for (const Heading& heading : program_.headings) {
    state(program_.tables[heading.table].key + " " + heading.text,
          std::int64_t{data_.table(heading.table, parameters, files)->column_named(heading.text)});
  }
  for (int k = 0; k < std::ssize(program_.tables); ++k)
    state(program_.tables[k].key, data_.table(k, parameters, files)->digest);
  for (const Key& key : keys_.keys()) {
    if (!key.is_path && parameters[key.name] != key.fallback) state(key.name, parameters[key.name]);
  }
}

}  // namespace spikevote::language
