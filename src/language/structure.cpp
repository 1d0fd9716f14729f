#include "language/structure.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <set>
#include <utility>

#include "support/files.hpp"

namespace spikevote::language {

std::vector<std::string> keys_behind(const Program& program, std::vector<NodeId> roots) {
  std::multimap<int, const Statement*> definitions;
  for (const Statement& statement : program.constants) {
    for (const Assignment& set : statement.sets) definitions.emplace(set.variable, &statement);
  }
  std::set<std::string> keys;
  while (!roots.empty()) {
    for (const NodeId id : program.graph.schedule(std::exchange(roots, {}))) {
      const Node& node = program.graph[id];
      if (node.op == Op::parameter) keys.insert(program.parameters[node.id].key);
      if (node.op == Op::rows || node.op == Op::entry) keys.insert(program.tables[node.id].key);
      if (node.is(Operation::random)) keys.insert("seed");
      if (!node.is(Operation::reads_variable)) continue;
      if (const auto definition = definitions.extract(node.id))
        std::ranges::copy(definition.mapped()->roots(), std::back_inserter(roots));
    }
  }
  return {keys.begin(), keys.end()};
}

std::vector<std::string> structural_keys(const Program& program) {
  std::vector<NodeId> roots;
  for (const Group& group : program.groups) roots.insert(roots.end(), {group.delay, group.where});
  std::vector<std::string> keys = keys_behind(program, roots);
  for (const Parameter& parameter : program.parameters) {
    if (parameter.counts_cells && std::ranges::count(keys, parameter.key) == 0)
      keys.push_back(parameter.key);
  }
  return keys;
}

std::string wiring_digest(const Program& program, const Setting& setting) {
  const Graph& graph = program.graph;
  std::map<int, std::string> of_variables;
  std::map<int, std::string> of_groups;
  const auto of_expression = [&](NodeId root) {
    std::unordered_map<NodeId, std::string> known{{none, ""}};
    for (const NodeId id : graph.schedule({root})) {
      const Node& node = graph[id];
      std::string text =
          fmt::format("{} {} {}", operation(node.op).name, node.members(), node.value);
      if (node.op == Op::parameter) text += fmt::format(" {}", setting.parameters[node.id]);
      if (node.op == Op::rows || node.op == Op::entry) text += setting.tables[node.id]->digest;
      if (node.op == Op::heading) text += fmt::format(" {}", setting.named_columns[node.id]);
      if (node.is(Operation::random)) text += fmt::format(" {}", node.id);
      if (node.is(Operation::reads_variable))
        text += fmt::format(" {} {}", static_cast<int>(node.fold), of_variables[node.id]);
      for (const NodeId operand : node.operands) text += known.at(operand);
      known[id] = digest(text);
    }
    return known.at(root);
  };
  // The last `where` is the last thing that can matter.
  const auto last = std::ranges::find_if(
      program.constants.rbegin(), program.constants.rend(),
      [](auto& statement) { return statement.kind == Statement::Kind::connect; });
  for (const Statement& statement : std::span(program.constants.begin(), last.base())) {
    if (statement.kind == Statement::Kind::connect)
      of_groups[statement.group] = of_expression(program.groups[statement.group].where);
    for (const auto& [variable, value] : statement.sets) {
      of_variables[variable] =
          fmt::format("{} {} {} {} {}", of_groups[statement.group], statement.outgoing,
                      static_cast<int>(statement.fold), of_expression(statement.condition),
                      of_expression(value));
    }
  }
  // Only synapses that have a state take anything over.
  std::set<std::string> lines;
  for (const Variable& variable : program.variables) {
    const Group& group = program.groups[variable.group];
    if (variable.kind != Variable::Kind::state || group.kind != Group::Kind::synapses) continue;
    lines.insert(fmt::format("{} {} {} {}", group.name, program.groups[group.from].name,
                             program.groups[group.to].name, of_groups[variable.group]));
  }
  return digest(fmt::format("{}", fmt::join(lines, "\n")));
}

}  // namespace spikevote::language
