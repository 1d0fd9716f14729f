#include "compile/plan.hpp"

namespace spikevote::compile {

/// Makes literals of the sizes and of `learning`, and keeps only the sections that the plan is for.
void specialise(Plan& plan, const language::Setting& setting) {
  Program& program = plan.program;
  for (Statements* section : program.sections()) {
    const bool makes = section == &program.constants || section == &program.states;
    if (makes != (plan.purpose == Purpose::make)) section->clear();
  }
  std::map<NodeId, double> known{{program.graph.leaf(Op::learning), learns(plan.purpose) ? 1 : 0}};
  for (const Group& group : program.groups) {
    plan.sizes.push_back(group.cells == none ? 1 : setting.cells(group));
    if (group.cells != none) known[program.graph.parameter(group.cells)] = setting.cells(group);
  }
  settle(program, known);
}

}  // namespace spikevote::compile
