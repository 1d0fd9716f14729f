// A network fails if one of its constants is not finite, or at a trial's end a measure or a cell's
// or shared variable. A synapse's states are too many for that, and the engines check them once in
// a block.

#include <algorithm>
#include <cmath>

#include "language/ir/builder.hpp"
#include "language/lower/fault_codes.hpp"
#include "language/lower/lower.hpp"

namespace spikevote::language {
namespace {

/// `otherwise` if the variable is finite, and else its code.
NodeId code_unless_finite(Program& program, int variable, NodeId otherwise) {
  Graph& graph = program.graph;
  const NodeId is_finite =
      graph.make(Op::less, graph.make(Op::abs, program.load(variable)), graph.literal(HUGE_VAL));
  return graph.make(Op::select, is_finite, otherwise, graph.literal(code::non_finite(variable)));
}

/// The code of the first constant, or else of the first variable, that is not finite.
NodeId worst_code(const Builder& here, bool of_constants) {
  Program& program = here.program;
  Graph& graph = program.graph;
  std::map<int, NodeId> codes;  // By group.
  for (auto variable = static_cast<int>(program.variables.size()); variable-- > 0;) {
    const Variable& own = program.variables[variable];
    const bool is_constant = own.kind == Variable::Kind::constant;
    if (!own.is_declared() || is_constant != of_constants ||
        (!is_constant && program.groups[own.group].kind == Group::Kind::synapses))
      continue;
    NodeId& code = codes.try_emplace(own.group, graph.literal(0)).first->second;
    code = code_unless_finite(program, variable, code);
  }
  NodeId worst = graph.literal(0);
  for (const auto& [group, code] : codes)
    worst = graph.make(Op::maximum, worst, here.extreme(group, Fold::max, code));
  return worst;
}

}  // namespace

void check_finiteness(Program& program) {
  Graph& graph = program.graph;
  const Builder making{program, program.constants, 0};
  const NodeId found = worst_code(making, true);
  const int of_constants = program.add_variable({Variable::Kind::constant, outer_group, "unsound"});
  making.assign(of_constants, found);

  Statements checks;
  NodeId worst = worst_code({program, checks, 0}, false);
  for (const Result& result : program.results) {
    if (result.rate_of != none) continue;
    const NodeId code = code_unless_finite(program, result.value, graph.literal(0));
    worst = graph.make(Op::maximum, worst,
                       graph.make(Op::select, program.load(result.counts), code, graph.literal(0)));
  }
  const NodeId constant = program.load(of_constants);
  checks.push_back({.kind = Statement::Kind::stop,
                    .condition = graph.make(Op::select, constant, constant, worst),
                    .check = program.add_check({Check::Kind::non_finite})});
  program.trial.insert(std::ranges::find_if(program.trial, &Statement::is_last_resort),
                       checks.begin(), checks.end());
}

}  // namespace spikevote::language
