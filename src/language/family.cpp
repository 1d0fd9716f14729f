#include "language/family.hpp"

#include <algorithm>

#include "language/interpret/interpreter.hpp"
#include "language/limits.hpp"
#include "language/lower/variant.hpp"
#include "language/structure.hpp"
#include "language/surveyor.hpp"
#include "support/error.hpp"

namespace spikevote::language {
namespace {

std::vector<Key> keys_of(const Program& program) {
  std::vector<Key> keys = protocol_keys(0);
  keys.back().meaning =
      "trials in a test, whose changes are thrown away; 0 to measure while learning";
  for (const auto& [name, fallback, unit, meaning, counts_cells, use, rows_of] :
       program.parameters) {
    if (rows_of != none) continue;
    const std::string own = name.substr(name.find('.') + 1);
    const Range range = name == "trial.dt_ms" ? positive : any_value;
    keys.push_back(
        counts_cells ? integer_key(name, static_cast<std::int64_t>(fallback), {1, most::cells}, own)
                     : real_key(name, fallback, unit.name, range, own));
    if (!meaning.empty()) keys.back().meaning = meaning;
    if (name != "trial.dt_ms") continue;
    keys.push_back(choice_key("trial.integrator",
                              {integrator_names.begin(), integrator_names.end()},
                              "integrator of the groups that declare none"));
  }
  for (const TableKey& table : program.tables) {
    const char* usual = table.holds_events ? "spike times" : "a table of numbers";
    keys.push_back(path_key(table.key, table.meaning.empty() ? usual : table.meaning));
    keys.back().fallback = table.path;
  }
  return keys;
}

}  // namespace

ModelFamily::ModelFamily(Program model, int numerics)
    : program_(std::make_shared<Program>(std::move(model))),
      data_(*program_, numerics),
      keys_(std::make_shared<KeyTable>(keys_of(*program_))),
      structural_keys_(structural_keys(*program_)) {
  const auto is_fixed = [&](const std::string& key) {
    return key == "trial.dt_ms" || keys_->find(key)->is_path ||
           std::ranges::count(structural_keys_, key) > 0;
  };
  for (const NodeId condition : program_->switches)
    can_be_driven_.push_back(!std::ranges::all_of(keys_behind(*program_, {condition}), is_fixed));
}

std::vector<Key> ModelFamily::settings_keys() const {
  return {choice_key("numerics.method", {"exact"}, "arithmetic"),
          numerics_version_key(numerics_version)};
}

Setting ModelFamily::setting_of(const Values& values, const Files& files) const {
  Setting setting(*program_);
  setting.seed = values.integer("seed");
  setting.integrator =
      static_cast<Integrator>(std::ranges::find(integrator_names, values.text("trial.integrator")) -
                              integrator_names.begin());
  for (int k = 0; k < std::ssize(program_->parameters); ++k) {
    const Parameter& parameter = program_->parameters[k];
    if (parameter.rows_of != none) continue;
    setting.set(*program_, k,
                parameter.counts_cells ? values.count(parameter.key) : values.real(parameter.key));
  }
  data_.supply(setting, values, files);
  check_limits(*program_, setting, values);
  return setting;
}

std::shared_ptr<const Point> ModelFamily::point(std::vector<Phase> phases, const Values& settings,
                                                const Files& files) const {
  std::set<int> shown;
  for (int variable = 0; variable < std::ssize(program_->variables); ++variable) {
    if (program_->variables[variable].role == Variable::Role::shown_let &&
        std::ranges::count(settings.names("record.by_step"), program_->name_of(variable)) > 0)
      shown.insert(variable);
  }
  const auto own = plain_point(std::move(phases), files, false, shown);
  own->record_as(settings);
  return own;
}

std::shared_ptr<const Program> ModelFamily::variant_for(const std::vector<Setting>& settings,
                                                        bool is_driven) const {
  std::string name;
  for (const Setting& setting : settings) {
    const std::vector<float> values = setting.values_of(program_->graph, program_->switches);
    for (std::size_t k = 0; k < values.size(); ++k) {
      const char letter = values[k] != 0 ? switched_on : switched_off;
      if (k == name.size()) name += letter;
      if (name[k] != letter || (is_driven && can_be_driven_[k])) name[k] = left_open;
    }
  }
  const std::scoped_lock lock(mutex_);
  auto& known = variants_[name];
  if (!known) known = std::make_shared<Program>(variant_of(*program_, name));
  return known;
}

std::shared_ptr<ModelPoint> ModelFamily::plain_point(std::vector<Phase> phases, const Files& files,
                                                     bool is_driven,
                                                     const std::set<int>& shown) const {
  std::vector<Setting> settings;
  settings.reserve(phases.size());
  for (const Phase& phase : phases)
    settings.emplace_back(setting_of(phase.parameters, files)).shown = shown;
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

std::unique_ptr<Surveyor> ModelFamily::surveyor(const Values& /*settings*/) const {
  return make_surveyor(*program_);
}

void ModelFamily::identify(const Values& parameters, const Files& files,
                           const std::function<void(std::string_view, const Value&)>& state) const {
  state("model", program_->digest);
  for (const Heading& heading : program_->headings) {
    state(program_->tables[heading.table].key + " " + heading.text,
          std::int64_t{data_.table(heading.table, parameters, files)->column_named(heading.text)});
  }
  for (int k = 0; k < std::ssize(program_->tables); ++k)
    state(program_->tables[k].key, data_.table(k, parameters, files)->digest);
  for (const Key& key : keys_->keys()) {
    if (!key.is_path && parameters[key.name] != key.fallback) state(key.name, parameters[key.name]);
  }
}

}  // namespace spikevote::language
