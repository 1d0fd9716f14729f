#include "language/lower/equation_system.hpp"

#include <algorithm>

namespace spikevote::language {
namespace {

Search::Test is_held(const Graph& graph) {
  return [&graph](NodeId id) { return graph[id].is(Operation::held); };
}

/// A node's slope, from those of its operands. An operand that has none doesn't read the variable.
NodeId slope_from(Graph& graph, const Node& node, const std::map<NodeId, NodeId>& slopes) {
  const auto [a, b, c] = node.first_three();
  const auto reads = [&](NodeId id) { return slopes.contains(id); };
  const auto slope = [&](NodeId id) { return reads(id) ? slopes.at(id) : graph.literal(0); };
  if (std::ranges::any_of(node.operands, [&](NodeId id) { return slope(id) == none; })) return none;
  if (node.op == Op::negate) return graph.make(node.op, slope(a));
  if (node.op == Op::add || node.op == Op::subtract) return graph.make(node.op, slope(a), slope(b));
  if (node.op == Op::multiply && !reads(a)) return graph.make(node.op, a, slope(b));
  if ((node.op == Op::multiply || node.op == Op::divide) && !reads(b))
    return graph.add({.op = node.op, .operands = {slope(a), b}, .by_quantity = node.by_quantity});
  if (node.op == Op::select && !reads(a)) return graph.make(node.op, a, slope(b), slope(c));
  return none;
}

}  // namespace

EquationSystem::EquationSystem(Program& program, Lets& lets, const Statement& equations)
    : graph(program.graph),
      lets_(lets),
      reads_values_(
          graph, [this](NodeId id) { return places_.contains(id); }, is_held(graph)),
      reads_time_(
          graph, [this](NodeId id) { return graph[id].op == Op::time; },
          [this](NodeId id) {
            const Node& node = graph[id];
            return node.is(Operation::held) ||
                   (node.is(Operation::jumps) && node.op != Op::remainder && !reads_values_(id));
          }) {
  std::set<int> variables;
  for (const auto& [variable, change] : equations.sets) {
    variables.insert(variable);
    places_[program.load(variable)] = values.size();
    values.push_back(program.load(variable));
    changes.push_back(change);
  }
  changes = lets.written_out(changes, variables, equations.at);
  for (const NodeId change : changes) {
    std::vector<std::size_t>& read = read_.emplace_back();
    for (const NodeId id : graph.schedule({change}, is_held(graph))) {
      if (places_.contains(id)) read.push_back(places_.at(id));
    }
  }
}

NodeId EquationSystem::slope(std::size_t i, std::size_t j) {
  if (std::ranges::count(read_[i], j) == 0) return graph.literal(0);
  const auto [known, is_new] = slopes_.try_emplace({i, j});
  if (!is_new) return known->second;
  std::map<NodeId, NodeId> slopes{{values[j], graph.literal(1)}};
  for (const NodeId id : graph.schedule({changes[i]}, is_held(graph))) {
    const Node node = graph[id];
    if (!node.is(Operation::held) && std::ranges::any_of(node.operands, [&](NodeId operand) {
          return slopes.contains(operand);
        }))
      slopes[id] = slope_from(graph, node, slopes);
  }
  return known->second = slopes.at(changes[i]);
}

const std::vector<std::size_t>& EquationSystem::behind(std::size_t i) {
  const auto [known, is_new] = behind_.try_emplace(i, 1, i);
  std::vector<std::size_t>& found = known->second;
  if (!is_new) return found;
  std::vector<bool> seen(size());
  seen[i] = true;
  for (std::size_t k = 0; k < found.size(); ++k) {
    for (const std::size_t j : read_[found[k]]) {
      if (!seen[j]) found.push_back(j);
      seen[j] = true;
    }
  }
  std::ranges::sort(found);
  return found;
}

bool EquationSystem::is_in_a_loop(std::size_t i) {
  return std::ranges::any_of(
      behind(i), [&](std::size_t j) { return j != i && std::ranges::count(read_[j], i) > 0; });
}

Rewriter EquationSystem::moved_to(Values others, NodeId later) {
  const NodeId now = graph.leaf(Op::time);
  const NodeId then = graph.make(Op::add, now, later);
  const auto whole = [=, this, others = std::move(others)](NodeId id) {
    if (places_.contains(id)) return others[places_.at(id)];
    if (reads_values_(id)) return none;
    if (!reads_time_(id) || now == then) return id;
    if (graph[id].op != Op::remainder) return id == now ? then : none;
    // `t % D` moves on from its value at the start, and wraps around only between steps.
    const NodeId dividend = graph[id].operands[0];
    const NodeId moved = moved_to(values, later)(dividend);
    return graph.make(Op::add, id, graph.make(Op::subtract, moved, dividend));
  };
  return {graph, whole};
}

/// The outermost one that depends on some of `unwanted`.
NodeId EquationSystem::condition_within(const Values& expressions, Reach unwanted) const {
  const auto is_closed = [&](NodeId id) {
    return (graph[id].reach & unwanted) == 0 || graph[id].is(Operation::held);
  };
  std::vector<NodeId> nodes = graph.schedule(expressions, is_closed);
  for (std::ranges::reverse(nodes); const NodeId id : nodes) {
    const NodeId condition = graph[id].op == Op::select ? graph[id].operands[0] : id;
    if ((condition != id || lets_.is_truth(id)) && (graph[condition].reach & unwanted) != 0)
      return condition;
  }
  return none;
}

EquationSystem::Values EquationSystem::given(Values expressions, NodeId condition, bool holds) {
  const bool is_truth = lets_.is_truth(condition);
  const auto whole = [&](NodeId id) {
    if (id == condition) return is_truth || !holds ? graph.literal(holds ? 1 : 0) : id;
    return graph[id].is(Operation::held) ? id : none;
  };
  const auto rebuilt = [&](NodeId id) {
    const Op op = graph[id].op;
    const auto [a, b, c] = graph[id].first_three();
    if (op == Op::select && a == condition) return b;
    if ((op == Op::multiply || op == Op::divide) && a == graph.literal(0)) return a;
    return op == Op::multiply && b == graph.literal(0) ? b : id;
  };
  Rewriter in_this_case(graph, whole, rebuilt);
  for (NodeId& expression : expressions) expression = in_this_case(expression);
  return expressions;
}

NodeId EquationSystem::by_cases(const Values& expressions, std::size_t count, Reach unwanted,
                                const std::function<NodeId(const Values&)>& build, int depth) {
  constexpr int most_conditions = 6;
  const Values probed(expressions.begin(),
                      expressions.begin() + static_cast<std::ptrdiff_t>(count));
  if (std::ranges::none_of(probed, [&](NodeId id) { return (graph[id].reach & unwanted) != 0; }))
    return build(expressions);
  const NodeId condition = condition_within(probed, unwanted);
  if (condition == none || depth == most_conditions) return none;
  const NodeId yes =
      by_cases(given(expressions, condition, true), count, unwanted, build, depth + 1);
  if (yes == none) return none;
  const NodeId no =
      by_cases(given(expressions, condition, false), count, unwanted, build, depth + 1);
  return no == none ? none : graph.make(Op::select, condition, yes, no);
}

}  // namespace spikevote::language
