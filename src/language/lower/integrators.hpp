#pragma once

// The formulas for one step of the length h. Each gives the variables' next values as x plus an
// increment, or as a choice among such sums, which is the form that carries.cpp looks for.

#include "language/lower/equation_system.hpp"

namespace spikevote::language {

struct Stepped {
  std::vector<NodeId> values;
  std::vector<System::Method> methods;  ///< Only for Integrator::automatic.
};

/// The step ends when the model's does, so it starts at t + dt - h.
Stepped step_system(EquationSystem& system, Integrator integrator, NodeId h);

}  // namespace spikevote::language
