#include "compile/engines/module.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <bit>
#include <cmath>

#include "compile/emit/writer.hpp"
#include "compile/jit/runtime.hpp"
#include "support/files.hpp"

namespace spikevote::compile {
namespace {

std::vector<int> variables_of(const std::vector<language::Probe>& probes) {
  std::vector<int> variables;
  for (const language::Probe& probe : probes) variables.push_back(probe.variable);
  return variables;
}

/// All that a module depends on, besides its shape.
std::string model_key(const language::ModelPoint& point) {
  std::string key = fmt::format(
      "{}{} {} {} {} {} {} {} ", point.program->digest, point.program->variant,
      variables_of(point.trial_probes), variables_of(point.test_probes), point.watched.spikes,
      point.is_driven, point.runs_apart(), point.recording.steps_are_learning);
  for (const auto& [variable, members] : point.watched.values)
    key += fmt::format("{} {} ", variable,
                       digest({reinterpret_cast<const char*>(members.data()),
                               members.size() * sizeof(members[0])}));
  return key;
}

}  // namespace

std::string Routine::whole_source() const {
  return runtime_source(plan->shape.target, plan->team) + source;
}

std::vector<float> Routine::fixed_values(const language::Setting& setting) const {
  const Graph& graph = plan->program.graph;
  std::vector<NodeId> nodes(placement->fixed_slots.size());
  for (const auto& [value, slot] : placement->fixed_slots) nodes[slot] = value.node;
  std::vector<float> values = setting.values_of(graph, nodes);
  for (const auto& [value, slot] : placement->fixed_slots) {
    if (value.part == FixedValue::Part::whole) continue;
    if (value.part == FixedValue::Part::code) {
      values[slot] = setting.formulas[value.place / numerics::formula_floats]
                                     [value.place % numerics::formula_floats];
      continue;
    }
    const auto bits = std::bit_cast<std::uint64_t>(setting.exact_value_of(graph, value.node).value);
    values[slot] =
        numerics::from_bits(value.part == FixedValue::Part::high_bits ? bits >> 32U : bits);
  }
  return values;
}

Module::Module(const language::ModelPoint& point, Shape own_shape)
    : shape(std::move(own_shape)), model(mask_wiring(*point.program, shape)) {
  std::vector<const Plan*> plans;
  const auto add = [&](Purpose purpose, const std::vector<language::Probe>& probes = {}) {
    auto& plan = routines_.at(static_cast<int>(purpose)).plan;
    plan = make_plan(model, shape, purpose, variables_of(probes),
                     watches(purpose) ? Watch(model, shape, point.watched) : Watch());
    plans.push_back(plan.get());
  };
  add(Purpose::make);
  add(Purpose::learn, point.trial_probes);
  add(point.is_driven ? Purpose::act : Purpose::test, point.test_probes);
  if (!point.watched.empty())
    point.recording.steps_are_learning ? add(Purpose::watch_learning, point.trial_probes)
                                       : add(Purpose::watch_test, point.test_probes);
  layout_ = std::make_unique<Layout>(model, shape, plans);
  for (auto& [plan, placement, source] : routines_) {
    if (!plan) continue;
    placement = std::make_unique<Placement>(*plan, *layout_);
    source = generate(*plan, *layout_, *placement);
  }
}

std::size_t Module::bytes(const language::ModelPoint& point) const {
  return sizeof(float) * layout_->extents(room_for(point)).back().offset;
}

std::size_t room_for(double synapses) {
  return static_cast<std::size_t>(1.06 * synapses + 6 * std::sqrt(synapses) + 32);
}

std::vector<std::size_t> room_for(const language::ModelPoint& point) {
  std::vector<std::size_t> room;
  for (const double count : point.members) room.push_back(room_for(count));
  room.insert(room.end(), point.delay_rows.begin(), point.delay_rows.end());
  return room;
}

Purpose usual_purpose(const language::ModelPoint& point) {
  return point.recording.has_every_trial ? Purpose::watch_learning : Purpose::learn;
}

const void* Modules::binary(const language::ModelPoint& point, Purpose purpose) const {
  Entry& own = entry(point);
  const bool tests =
      !point.is_driven && std::ranges::any_of(point.outlines, [](const PhaseOutline& phase) {
        return phase.test_trials > 0;
      });
  std::unique_lock lock(mutex_);
  for (const Purpose other : {purpose, usual_purpose(point), tests ? Purpose::test : purpose}) {
    auto& future = own.binaries.at(static_cast<int>(other));
    if (!future.valid())
      future = std::async(std::launch::async, compile_, std::cref(own.module[other]));
  }
  const auto wanted = own.binaries.at(static_cast<int>(purpose));
  lock.unlock();
  return wanted.get().get();
}

void Modules::prepare(const language::ModelPoint& point) const {
  binary(point, Purpose::make);
  binary(point, usual_purpose(point));
  if (!point.is_driven && point.outlines.front().test_trials > 0) binary(point, Purpose::test);
}

Modules::Entry& Modules::entry(const language::ModelPoint& point) const {
  const std::string key = model_key(point);
  const std::scoped_lock lock(mutex_);
  Entry*& known = by_sizes_[fmt::format("{}{}", key, point.members)];
  if (known != nullptr) return *known;
  Shape shape(point, target_, demand_, options_);
  std::unique_ptr<Entry>& own = entries_[key + shape.key()];
  if (!own) own = std::make_unique<Entry>(point, std::move(shape));
  return *(known = own.get());
}

}  // namespace spikevote::compile
