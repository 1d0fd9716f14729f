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
      if (const int table = program.table_of(node); table != none) {
        keys.insert(program.tables[table].key);
      } else if (node.op == Op::parameter) {
        keys.insert(program.parameters[node.id].key);
      }
      if (node.op == Op::formula) keys.insert(program.formulas[node.id].key);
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
  for (const Group& group : program.groups)
    roots.insert(roots.end(),
                 {group.has_own_delays() ? group.delay_ms : group.delay, group.where, group.count});
  std::vector<std::string> keys = keys_behind(program, roots);
  const auto add = [&](const std::string& key) {
    if (std::ranges::count(keys, key) == 0) keys.push_back(key);
  };
  for (const Parameter& parameter : program.parameters) {
    if (parameter.counts_cells)
      add(parameter.rows_of == none ? parameter.key : program.tables[parameter.rows_of].key);
  }
  for (const Group& group : program.groups) {
    if (group.has_own_delays()) add(program.parameters[dt_parameter].key);
    if (group.table != none) add(program.tables[group.table].key);
    if (group.rule.kind != Rule::Kind::table && group.rule.kind > Rule::Kind::each) add("seed");
  }
  return keys;
}

namespace {

/// A node's operation, with whatever it reads from the setting.
std::string node_text(const Node& node, const Program& program, const Setting& setting) {
  std::string text = fmt::format("{} {} {}", operation(node.op).name, node.members(), node.value);
  if (node.op == Op::parameter) text += fmt::format(" {}", setting.parameters[node.id]);
  if (const int table = program.table_of(node); table != none)
    text += setting.tables[table]->digest;
  if (node.op == Op::formula) text += fmt::format(" {}", fmt::join(setting.formulas[node.id], " "));
  if (node.op == Op::heading) text += fmt::format(" {}", setting.named_columns[node.id]);
  if (node.is(Operation::random)) text += fmt::format(" {}", node.id);
  return text;
}

}  // namespace

std::string wiring_digest(const Program& program, const Setting& setting) {
  const Graph& graph = program.graph;
  std::map<int, std::string> of_variables;
  std::map<int, std::string> of_groups;
  const auto of_expression = [&](NodeId root) {
    std::unordered_map<NodeId, std::string> known{{none, ""}};
    for (const NodeId id : graph.schedule({root})) {
      const Node& node = graph[id];
      std::string text = node_text(node, program, setting);
      if (node.is(Operation::reads_variable))
        text += fmt::format(" {} {}", static_cast<int>(node.fold), of_variables[node.id]);
      for (const NodeId operand : node.operands) text += known.at(operand);
      known[id] = digest(text);
    }
    return known.at(root);
  };
  const auto of_group = [&](int index) {
    const auto [known, is_new] = of_groups.try_emplace(index);
    const Group& group = program.groups[index];
    if (!is_new || group.is_complete()) return known->second;
    known->second =
        fmt::format("{} {} {} {}", of_expression(group.where), static_cast<int>(group.rule.kind),
                    group.rule.with_repeats, of_expression(group.count));
    if (group.table == none) return known->second;
    const std::vector<int>& edges = setting.edges_of(index);
    return known->second +=
           digest({reinterpret_cast<const char*>(edges.data()), edges.size() * sizeof(int)});
  };
  for (const Statement& statement : program.constants) {
    for (const auto& [variable, value] : statement.sets) {
      of_variables[variable] =
          fmt::format("{} {} {} {} {}", of_group(statement.group), statement.outgoing,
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
                             program.groups[group.to].name, of_group(variable.group)));
  }
  return digest(fmt::format("{}", fmt::join(lines, "\n")));
}

}  // namespace spikevote::language
