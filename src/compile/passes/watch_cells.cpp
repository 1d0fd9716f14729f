// The step ends by writing out what is watched of cells and shared values. That joins the cells'
// last loop, so their variables can stay in registers.

#include "compile/plan.hpp"

namespace spikevote::compile {

void watch_cells(Plan& plan) {
  Program& program = plan.program;
  for (const int variable : plan.watch.variables()) {
    if (program.group_of(variable).kind == Group::Kind::synapses) continue;
    program.step.push_back({.kind = Statement::Kind::watch,
                            .group = program.variables[variable].group,
                            .count = program.load(variable)});
  }
}

}  // namespace spikevote::compile
