#include "language/lower/variant.hpp"

namespace spikevote::language {

Program variant_of(Program program, const std::string& name) {
  program.variant = name;
  std::map<NodeId, double> known;
  for (std::size_t k = 0; k < name.size(); ++k) {
    if (name[k] != left_open) known[program.switches[k]] = name[k] == switched_on ? 1 : 0;
  }
  for (Variable& variable : program.variables) {
    const NodeId needed = variable.needed_if;
    if (needed == none) continue;
    if (known.contains(needed) ? known.at(needed) == 0 : program.graph.is(needed, 0))
      variable.kind = Variable::Kind::absent;
  }
  const auto is_absent = [&](int variable) {
    return program.variables[variable].kind == Variable::Kind::absent;
  };
  for (NodeId id = 0; id < program.graph.size(); ++id) {
    if (program.graph[id].is(Operation::reads_variable) && is_absent(program.graph[id].id))
      known[id] = 0;
  }
  settle(program, known);
  for (Statements* section : program.sections()) {
    replace_statements(*section, [&](Statement& statement, Statements& kept) {
      const auto dropped =
          std::erase_if(statement.sets, [&](const auto& set) { return is_absent(set.variable); });
      const bool is_hollow = statement.kind == Statement::Kind::branch && statement.body.empty() &&
                             statement.otherwise.empty();
      if (!is_hollow && (dropped == 0 || !statement.sets.empty()))
        kept.push_back(std::move(statement));
    });
  }
  return program;
}

}  // namespace spikevote::language
