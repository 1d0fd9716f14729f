#include "language/state.hpp"

#include <algorithm>
#include <stdexcept>

namespace spikevote::language {
namespace {

/// A longer ring starts with first values, as a new one does, so that no spike arrives twice.
void refit_ring(const Program& program, Simulation& simulation, const State& state, int ring) {
  const Variable& own = program.variables[ring];
  const std::size_t width = simulation.read(own.ring_arrival).size();
  std::vector<float> past = state.floats.at(program.name_of(ring));
  const auto oldest = static_cast<std::size_t>(state.floats.at(program.name_of(own.ring_head))[0]);
  std::ranges::rotate(past, past.begin() + static_cast<std::ptrdiff_t>(oldest * width));
  std::vector<float> rows = simulation.read(ring);
  std::copy_n(past.rbegin(), std::min(past.size(), rows.size()), rows.rbegin());
  simulation.write(ring, rows);
  simulation.write(own.ring_arrival, std::span(rows).first(width));
  simulation.write(own.ring_head, std::array{0.0F});
}

}  // namespace

// The array with no name holds the wiring's numerics version, unless that is 1.
bool has_old_wiring(const State& state) {
  return !state.empty() && (!state.floats.contains("") || state.floats.at("").empty());
}

State state_of(const Program& program, Simulation& simulation, bool has_old_wiring) {
  State state;
  state.floats[""].assign(has_old_wiring ? 0 : 1, 2);
  for (int variable = 0; variable < std::ssize(program.variables); ++variable) {
    if (program.variables[variable].kind != Variable::Kind::state) continue;
    std::vector<float>& values = state.floats[program.name_of(variable)] =
        simulation.read(variable);
    for (float& value : values) value += 0.0F;  // Back ends differ in the sign of a zero.
  }
  return state;
}

void restore(const Program& program, Simulation& simulation, const State& state) {
  std::vector<int> other_rings;
  for (int variable = 0; variable < std::ssize(program.variables); ++variable) {
    const Variable& own = program.variables[variable];
    if (own.kind != Variable::Kind::state && own.kind != Variable::Kind::trial_state) continue;
    const auto found = state.floats.find(program.name_of(variable));
    if (found == state.floats.end() && (own.kind != Variable::Kind::state || !own.is_declared()))
      continue;
    if (found != state.floats.end() && found->second.size() == simulation.read(variable).size()) {
      simulation.write(variable, found->second);
    } else if (own.ring_arrival != none) {
      other_rings.push_back(variable);
    } else {
      throw std::runtime_error("the stored " + program.name_of(variable) +
                               " doesn't fit this model's");
    }
  }
  for (const int ring : other_rings) refit_ring(program, simulation, state, ring);
}

void set_past(const Program& program, Simulation& simulation, int variable,
              const std::string& synapses, std::span<const float> rows) {
  const std::string name = program.name_of(variable) + " on its way to " + synapses;
  for (int ring = 0; ring < std::ssize(program.variables); ++ring) {
    const Variable& own = program.variables[ring];
    if (own.kind != Variable::Kind::state || program.name_of(ring) != name) continue;
    std::vector<float> past(simulation.read(ring).size());
    if (past.empty()) continue;
    std::copy_n(rows.rbegin(), std::min(rows.size(), past.size()), past.rbegin());
    simulation.write(ring, past);
    if (own.ring_arrival != none)
      simulation.write(own.ring_arrival, std::span(past).first(simulation.read(variable).size()));
  }
}

}  // namespace spikevote::language
