#include "compile/plan.hpp"

namespace spikevote::compile {

/// Makes literals of the sizes and of `learning`, and keeps only the sections that the plan is for.
void specialise(Plan& plan) {
  Program& program = plan.program;
  for (Statements* section : program.sections()) {
    const bool makes = section == &program.constants || section == &program.states;
    if (makes != (plan.purpose == Purpose::make)) section->clear();
  }
  std::map<NodeId, double> known{{program.graph.leaf(Op::learning), learns(plan.purpose) ? 1 : 0}};
  for (int k = 0; k < std::ssize(program.groups); ++k) {
    const int cells = program.groups[k].cells;
    if (cells != none) known[program.graph.parameter(cells)] = plan.cells(k);
  }
  settle(program, known);
}

}  // namespace spikevote::compile
