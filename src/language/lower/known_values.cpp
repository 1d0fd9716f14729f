// Within a trial, a constant that parameters decide is replaced by its definition. So is a `let`
// that parameters and the time decide.
//
//     constant tau = 2 * base
//     x' = -x / tau                  becomes     x' = -x / (2 * base)

#include "language/ir/walk.hpp"
#include "language/lower/lower.hpp"

namespace spikevote::language {

void write_out_known_values(Program& program) {
  Graph& graph = program.graph;
  std::map<int, NodeId> definitions;
  Rewriter written_out(graph, [&](NodeId id) {
    const auto found =
        graph[id].op == Op::load ? definitions.find(graph[id].id) : definitions.end();
    return found != definitions.end() ? found->second : none;
  });
  Search leaves_the_clock = off_the_clock(graph);

  for (Statements* section : program.sections()) {
    for_each_statement(*section, [&](Statement& statement) {
      // What makes a network stays as it is, since stored states need the same wiring.
      if (section != &program.constants && section != &program.states)
        change_roots(statement, std::ref(written_out));
      for (const auto& [variable, value] : statement.sets) {
        const Variable& own = program.variables[variable];
        if (own.kind != Variable::Kind::constant && own.role != Variable::Role::let) continue;
        if (const NodeId known = written_out(value); !leaves_the_clock(known))
          definitions[variable] = known;
      }
    });
  }
}

}  // namespace spikevote::language
