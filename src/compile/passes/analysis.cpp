#include "compile/passes/analysis.hpp"

#include <algorithm>
#include <cmath>

namespace spikevote::compile {
namespace {

bool stays_finite(const Program& program, NodeId root) {
  const Graph& graph = program.graph;
  const auto is_sound = [&](NodeId id) {
    return graph[id].reach == 0 || graph[id].is(Operation::truth);
  };
  constexpr std::array harmless{Op::index,   Op::negate,  Op::add,     Op::subtract, Op::multiply,
                                Op::mul_add, Op::minimum, Op::maximum, Op::abs,      Op::select};
  return std::ranges::all_of(graph.schedule({root}, is_sound), [&](NodeId id) {
    const Node& node = graph[id];
    if (node.op == Op::literal) return std::isfinite(node.value);
    if (node.op == Op::load || node.op == Op::past || node.op == Op::lagged)
      return program.variables[node.id].kind != Variable::Kind::temporary;
    return is_sound(id) || std::ranges::count(harmless, node.op) > 0;
  });
}

/// Whether the statement changes nothing, or adds nothing, while a cell's variable is 0.
bool needs(Plan& plan, const Statement& statement, NodeId factor) {
  return std::ranges::all_of(statement.sets, [&](const Assignment& set) {
    const NodeId left =
        with_zeros(plan.program, set.value, [&](NodeId id) { return id == factor; });
    if (statement.kind == Statement::Kind::assign) return left == plan.program.load(set.variable);
    return statement.fold == Fold::sum && plan.program.graph.is(left, 0);
  });
}

/// Whether a variable is only ever set to a truth, as a spike is, or to a delayed one.
bool holds_events(const Program& program, int variable) {
  bool events = true;
  for_each_statement(program.step, [&](const Statement& statement) {
    for (const auto& [target, value] : statement.sets) {
      if (target != variable) continue;
      if (statement.kind == Statement::Kind::read_ring) {
        events = events && holds_events(program, statement.ring);
        continue;
      }
      const Node& node = program.graph[value];
      const bool copies = node.op == Op::load && node.id < variable;
      events = events && (node.is(Operation::truth) || node.op == Op::literal ||
                          (copies && holds_events(program, node.id)));
    }
  });
  return events;
}

/// `side` is on::pre or on::cell.
Gate gate_of(Plan& plan, const Statement& statement, Reach side) {
  Graph& graph = plan.program.graph;
  if (!plan.options.follow_events) return {none, statement.condition};
  Gate gate;
  for (const NodeId part : graph.conjuncts(statement.condition)) {
    NodeId& all = graph[part].members() == side ? gate.cell_condition : gate.rest;
    all = graph.both(all, part);
  }
  if (gate.cell_condition != none) gate.kind = Gate::Kind::condition;
  for (const NodeId id : graph.schedule(statement.roots())) {
    const Node node = graph[id];
    if ((node.op != Op::load && node.op != Op::past) || node.members() != side ||
        (node.reach & on::moment) == 0)
      continue;
    const auto kind = holds_events(plan.program, node.id) ? Gate::Kind::event : Gate::Kind::factor;
    if (!plan.options.skip || kind <= gate.kind || !needs(plan, statement, id)) continue;
    gate.kind = kind;
    gate.cell_condition = id;
  }
  gate.cell_condition = as_own_cell(graph, gate.cell_condition);
  return gate;
}

/// A spike that each synapse sees after its own delay.
Gate arrival_gate(Plan& plan, const Statement& statement) {
  Graph& graph = plan.program.graph;
  for (const NodeId id : graph.schedule(statement.roots())) {
    if (!plan.options.follow_events || graph[id].op != Op::lagged ||
        !plan.shape.binary.contains(graph[id].id))
      continue;
    Gate gate{id};
    for (const NodeId part : graph.conjuncts(statement.condition)) {
      if (part == id || part == graph.truth_of(id)) {
        gate.kind = Gate::Kind::condition;
      } else {
        gate.rest = graph.both(gate.rest, part);
      }
    }
    if (gate.kind == Gate::Kind::open && plan.options.skip && needs(plan, statement, id))
      gate.kind = Gate::Kind::event;
    if (gate.kind != Gate::Kind::open) return gate;
  }
  return {none, statement.condition};
}

}  // namespace

std::set<int> variables_read(const Graph& graph, const std::vector<NodeId>& roots) {
  std::set<int> read;
  for (const NodeId id : graph.schedule(roots)) {
    if (graph[id].is(Operation::reads_variable)) read.insert(graph[id].id);
  }
  return read;
}

std::set<int> variables_read(const Graph& graph, const Statement& statement) {
  std::set<int> read = variables_read(graph, statement.roots());
  if (statement.ring != none) read.insert(statement.ring);
  if (statement.mask != none) read.insert(statement.mask);
  return read;
}

bool overlap(const std::set<int>& a, const std::set<int>& b) {
  return std::ranges::any_of(a, [&](int item) { return b.contains(item); });
}

NodeId as_own_cell(Graph& graph, NodeId id) {
  return Rewriter(graph, {}, [&](NodeId part) {
    Node node = graph[part];
    if (!node.operands.empty() || node.members() != on::pre) return part;
    node.reach ^= on::pre | on::cell;
    return graph.add(node);
  })(id);
}

NodeId with_zeros(Program& program, NodeId root, const std::function<bool(NodeId)>& is_zero) {
  Graph& graph = program.graph;
  const NodeId zero = graph.literal(0);
  const auto zeroed = [&](NodeId id) { return is_zero(id) ? zero : none; };
  return Rewriter(graph, zeroed, [&](NodeId id) {
    const Node node = graph[id];
    const auto [a, b, c] = node.first_three();
    if (node.op == Op::subtract && b == zero) return a;
    if (node.op != Op::multiply && node.op != Op::mul_add) return id;
    const bool vanishes =
        (a == zero && stays_finite(program, b)) || (b == zero && stays_finite(program, a));
    if (!vanishes) return id;
    return node.op == Op::multiply ? zero : c;
  })(root);
}

Gate best_gate(Plan& plan, const Statement& statement) {
  const Gate none_at_all{none, statement.condition};
  if (statement.outgoing) return none_at_all;
  // Rows would bring such a sum its terms in the wrong order.
  if (plan.program.groups[statement.group].has_own_delays() &&
      statement.kind != Statement::Kind::send) {
    const Gate arrival = arrival_gate(plan, statement);
    if (arrival.kind != Gate::Kind::open || statement.kind == Statement::Kind::gather)
      return arrival;
  }
  Gate gate = gate_of(plan, statement, on::pre);
  if (statement.kind != Statement::Kind::assign) return gate;
  if (const Gate column = gate_of(plan, statement, on::cell); column.kind > gate.kind) {
    gate = column;
    gate.by_column = true;
  }
  // A trace is seldom 0, and only dense rows are as quick to visit from a list as in a sweep.
  const bool costly = plan.program.groups[statement.group].sparse || gate.by_column;
  return gate.kind == Gate::Kind::factor && costly ? none_at_all : gate;
}

}  // namespace spikevote::compile
