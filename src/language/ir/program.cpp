#include "language/ir/program.hpp"

#include <algorithm>
#include <utility>

#include "language/ir/walk.hpp"

namespace spikevote::language {

std::vector<NodeId> Statement::roots() const {
  std::vector<NodeId> all{condition, count, slots};
  for (const Assignment& set : sets) all.push_back(set.value);
  return all;
}

NodeId Program::load(int variable, Reach side) {
  const Group::Kind kind = group_of(variable).kind;
  Reach reach = kind == Group::Kind::shared ? 0 : on::member;
  if (kind == Group::Kind::population) reach = side;
  if (variables[variable].kind != Variable::Kind::constant) reach |= on::moment;
  return graph.add({.op = Op::load, .id = variable, .reach = reach | on::network});
}

int Program::add_variable(Variable variable) {
  variables.push_back(std::move(variable));
  return static_cast<int>(variables.size()) - 1;
}

int Program::add_check(Check check) {
  checks.push_back(check);
  return static_cast<int>(checks.size()) - 1;
}

NodeId Program::add_switch(NodeId condition) {
  if (graph[condition].op != Op::literal && std::ranges::count(switches, condition) == 0)
    switches.push_back(condition);
  return condition;
}

int Program::table_of(const Node& node) const {
  if (node.op == Op::edge) return groups[node.id].table;
  if (node.op == Op::parameter) return parameters[node.id].rows_of;
  return node.is(Operation::reads_table) ? node.id : none;
}

bool Program::is_plainly_tested(int group) const {
  bool is_plain = !groups[group].has_repeats() && !groups[group].has_own_delays();
  for_each_statement(constants, [&](const Statement& statement) {
    is_plain = is_plain && (statement.group != group || statement.rule.kind == Rule::Kind::tested);
  });
  return is_plain;
}

std::string Program::name_of(int variable) const {
  // A `pre` or `post` variable, and so each of its helpers, is already named after its synapses.
  const std::string& name = variables[variable].name;
  return name.find('.') != std::string::npos ? name : group_of(variable).name + "." + name;
}

void replace_statements(Statements& statements,
                        const std::function<void(Statement&, Statements&)>& replace) {
  for (Statement& statement : std::exchange(statements, {})) {
    replace_statements(statement.body, replace);
    replace_statements(statement.otherwise, replace);
    replace(statement, statements);
  }
}

void change_roots(Statement& statement, const std::function<NodeId(NodeId)>& change) {
  const auto update = [&](NodeId& root) { root = root == none ? none : change(root); };
  update(statement.condition);
  update(statement.count);
  update(statement.slots);
  for (Assignment& set : statement.sets) update(set.value);
}

void change_roots(Program& program, const std::function<NodeId(NodeId)>& change) {
  for (Statements* section : program.sections())
    for_each_statement(*section, [&](Statement& statement) { change_roots(statement, change); });
}

void settle(Program& program, const std::map<NodeId, double>& known) {
  Graph& graph = program.graph;
  Rewriter settled(
      graph, [&](NodeId id) { return known.contains(id) ? graph.literal(known.at(id)) : none; });
  change_roots(program, std::ref(settled));
  for (Statements* section : program.sections()) {
    replace_statements(*section, [&](Statement& statement, Statements& kept) {
      using enum Statement::Kind;
      const bool decided =
          statement.condition != none && graph[statement.condition].op == Op::literal;
      const bool holds = decided && graph[statement.condition].value != 0;
      if (decided && statement.kind == branch) {
        std::ranges::move(holds ? statement.body : statement.otherwise, std::back_inserter(kept));
      } else if (!decided || holds || (statement.kind != assign && statement.kind != stop)) {
        kept.push_back(std::move(statement));
      }
    });
  }
}

}  // namespace spikevote::language
