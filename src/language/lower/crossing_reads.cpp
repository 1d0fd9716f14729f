// If one cell reads what another is about to store, the new values wait in temporaries.
//
//     x = ring.x[i + 1]      becomes     next = ring.x[i + 1]
//                                        x = next

#include <algorithm>

#include "language/ir/builder.hpp"
#include "language/lower/lower.hpp"

namespace spikevote::language {

void separate_crossing_reads(Program& program) {
  const Graph& graph = program.graph;
  for (Statements* section : program.sections()) {
    replace_statements(*section, [&](Statement& statement, Statements& out) {
      const bool crosses =
          statement.kind == Statement::Kind::assign &&
          std::ranges::any_of(graph.schedule(statement.roots()), [&](NodeId id) {
            return graph[id].op == Op::element &&
                   std::ranges::count(statement.sets, graph[id].id, &Assignment::variable) > 0;
          });
      for (std::size_t k = 0; crosses && k < statement.sets.size(); ++k) {
        auto& [variable, value] = statement.sets[k];
        value = Builder{program, out, statement.at, program.variables[variable].needed_if}.hold(
            statement.group, value, "next");
      }
      out.push_back(std::move(statement));
    });
  }
}

}  // namespace spikevote::language
