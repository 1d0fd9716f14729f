// How far the effect of each parameter and table reaches, so that a study can refuse to sweep one
// that has none.

#include <algorithm>
#include <utility>

#include "language/check/checker.hpp"

namespace spikevote::language {

namespace {

/// Of all the keys behind some expressions. Each definition is followed once.
void raise_uses(Program& program, KeyUse use, std::vector<NodeId> roots,
                std::multimap<int, const Statement*>& definitions) {
  const auto raise = [&](KeyUse& known) { known = std::max(known, use); };
  while (!roots.empty()) {
    for (const NodeId id : program.graph.schedule(std::exchange(roots, {}))) {
      const Node& node = program.graph[id];
      if (node.op == Op::parameter) raise(program.parameters[node.id].use);
      if (const int table = program.table_of(node); table != none) raise(program.tables[table].use);
      if (!node.is(Operation::reads_variable)) continue;
      if (const auto definition = definitions.extract(node.id))
        std::ranges::copy(definition.mapped()->roots(), std::back_inserter(roots));
    }
  }
}

}  // namespace

void Checker::note_key_uses() {
  // Constants and temporaries only pass values on. All else that a section does is an effect.
  std::multimap<int, const Statement*> definitions;
  std::array<std::vector<NodeId>, 4> effects;
  const auto roots_of = [&](KeyUse use) -> auto& { return effects.at(static_cast<int>(use)); };
  for (const Statements* section : program_.sections()) {
    const KeyUse use = section == &program_.states ? KeyUse::first_values : KeyUse::trials;
    for_each_statement(*section, [&](const Statement& statement) {
      const int variable = statement.sets.empty() ? none : statement.sets[0].variable;
      const auto kind =
          variable == none ? Variable::Kind::state : program_.variables[variable].kind;
      const bool passes_on = kind == Variable::Kind::constant || kind == Variable::Kind::temporary;
      if (passes_on) definitions.emplace(variable, &statement);
      if (kind == Variable::Kind::temporary) return;
      std::ranges::copy(statement.roots(),
                        std::back_inserter(roots_of(passes_on ? KeyUse::constants : use)));
    });
  }
  for (const Group& group : program_.groups) {
    roots_of(KeyUse::trials).push_back(group.delay_ms);
    if (group.table != none) program_.tables[group.table].use = KeyUse::trials;
    if (group.cells != none) roots_of(KeyUse::trials).push_back(graph_.parameter(group.cells));
  }
  roots_of(KeyUse::trials).push_back(graph_.parameter(dt_parameter));

  for (const KeyUse use : {KeyUse::trials, KeyUse::first_values, KeyUse::constants})
    raise_uses(program_, use, roots_of(use), definitions);
}

}  // namespace spikevote::language
