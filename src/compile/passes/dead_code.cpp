#include <algorithm>

#include "compile/passes/analysis.hpp"

namespace spikevote::compile {
namespace {

void drop_unless_live(Statements& statements, const std::set<int>& live) {
  for (Statement& statement : statements) {
    drop_unless_live(statement.body, live);
    drop_unless_live(statement.otherwise, live);
    std::erase_if(statement.sets,
                  [&](const Assignment& set) { return !live.contains(set.variable); });
  }
  std::erase_if(statements, [](const Statement& statement) {
    return !statement.is_loop() && statement.kind != Statement::Kind::stop &&
           statement.sets.empty() && statement.body.empty() && statement.otherwise.empty();
  });
}

}  // namespace

/// Drops what nothing reads. A test leaves only its measures, so that is all its learning too.
void drop_dead_code(Plan& plan) {
  Program& program = plan.program;
  std::multimap<int, int> needs;
  std::vector<int> pending = plan.probed;
  std::ranges::copy(plan.watch.variables(), std::back_inserter(pending));
  for (const Statements* section : program.sections()) {
    for_each_statement(*section, [&](const Statement& statement) {
      for (const int read : variables_read(program.graph, statement)) {
        if (statement.sets.empty()) pending.push_back(read);
        for (const Assignment& set : statement.sets) needs.emplace(set.variable, read);
      }
    });
  }
  for (int variable = 0; variable < plan.model_variables; ++variable) {
    if (program.variables[variable].kind == Variable::Kind::result ||
        (!discards(plan.purpose) && plan.is_kept(variable)))
      pending.push_back(variable);
  }
  std::set<int> live;
  while (!pending.empty()) {
    const int variable = pending.back();
    pending.pop_back();
    if (!live.insert(variable).second) continue;
    for (auto [need, end] = needs.equal_range(variable); need != end; ++need)
      pending.push_back(need->second);
  }
  for (Statements* section : program.sections()) drop_unless_live(*section, live);
}

}  // namespace spikevote::compile
