#include "language/signs_of_life.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "support/files.hpp"

namespace spikevote::language {

void add_watches(ModelPoint& point, double saturation_hz) {
  const Program& program = *point.program;
  for (const Result& result : program.results) {
    if (result.rate_of == none) continue;
    const std::string& name = program.groups[result.rate_of].name;
    // Cells with no synapses onto them fire as fast as they were told to.
    if (std::ranges::count(program.groups, result.rate_of, &Group::to) > 0)
      point.watches.push_back(
          {result.name, "the cells of " + name, std::min(saturation_hz, 500 / point.dt_ms)});
    point.signs_of_life.push_back(
        {{result.name, result.name + " in learning"},
         program.source->cite(
             result.at,
             fmt::format(
                 R"("{0}" never fired. Check its input and its threshold, or watch them with: spikevote simulate MODEL --show {0}.VARIABLE)",
                 name))});
  }
  for (const auto& [group, plasticity] : program.plastic) {
    const std::string& name = program.groups[group].name;
    point.signs_of_life.push_back(
        {{"change of " + name},
         program.source->cite(
             plasticity.at,
             fmt::format(
                 R"(the weights of "{}" never changed. Check that its learning rate, its traces and its reward aren't 0)",
                 name))});
  }
}

void watch_weights(Network& network, Simulations& simulations, std::size_t index) {
  const Program& program = *as_model(*network.point).program;
  if (network.run != 0 || network.history.has_failed()) return;
  auto& measures = network.history.measures;
  const bool is_first = network.history.position == Position();
  for (const auto& [group, plasticity] : program.plastic) {
    const std::string& name = program.groups[group].name;
    std::vector<double>& first = measures["digest of " + name];
    std::vector<double>& change = measures["change of " + name];
    if (!is_first && (first.empty() || change == std::vector{1.0})) continue;
    std::string all;
    for (const int variable : plasticity.variables) {
      const std::vector<float> values = simulations[index].read(variable);
      all += digest({reinterpret_cast<const char*>(values.data()), values.size() * sizeof(float)});
    }
    const auto now = static_cast<double>(std::stoull(digest(all).substr(0, 12), nullptr, 16));
    is_first ? first = {now} : change = {now != first[0] ? 1.0 : 0.0};
  }
}

void note_firing_in_learning(const Result& rate, History& history) {
  history.measures[rate.name + " in learning"] = {1};
}

}  // namespace spikevote::language
