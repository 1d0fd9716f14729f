#include "language/lower/lets.hpp"

#include <fmt/format.h>

#include <utility>

#include "language/ir/walk.hpp"

namespace spikevote::language {

void Lets::pass(const Statement& statement) {
  ++moment_;
  for (const auto& [variable, value] : statement.sets) {
    last_written_[variable] = moment_;
    if (program_.variables[variable].role == Variable::Role::let)
      lets_[variable] = {value, moment_};
  }
}

bool Lets::is_truth(NodeId id) const {
  return graph_[is_let(id) ? lets_.at(graph_[id].id).value : id].is(Operation::truth);
}

bool Lets::has_changed(NodeId id, const Let& since) const {
  if (!graph_[id].is(Operation::reads_variable)) return false;
  const auto written = last_written_.find(graph_[id].id);
  return written != last_written_.end() && written->second > since.moment;
}

std::set<int> Lets::lets_under(std::vector<NodeId> roots, Offset at) {
  std::set<int> found;
  while (!roots.empty()) {
    for (const NodeId id : graph_.schedule(std::exchange(roots, {}))) {
      if (is_let(id) && found.insert(graph_[id].id).second)
        roots.push_back(lets_.at(graph_[id].id).value);
      if (++nodes_searched_ < std::size_t{20} * most::terms) continue;
      program_.source->fail(
          at, fmt::format("the model is over the limit of {} terms, once its lets are written out",
                          most::terms));
    }
  }
  return found;
}

NodeId Lets::as_it_was(NodeId id, int let) {
  const auto [kept, is_new] = lets_.at(let).kept.try_emplace(id);
  if (is_new)
    kept->second =
        program_.add_variable({.group = program_.variables[let].group, .name = "earlier"});
  return program_.load(kept->second);
}

std::vector<NodeId> Lets::written_out(std::vector<NodeId> roots, const std::set<int>& variables,
                                      Offset at) {
  std::map<int, NodeId> definitions;
  const auto definition_of = [&](NodeId id) {
    return is_let(id) && definitions.contains(graph_[id].id) ? definitions.at(graph_[id].id) : none;
  };
  for (const int variable : lets_under(roots, at)) {
    const Let& let = lets_.at(variable);
    const auto moves = [&](NodeId id) {
      const Node& node = graph_[id];
      if (const NodeId inner = definition_of(id); inner != none) return !graph_[inner].is_steady();
      return node.op == Op::time ||
             (node.op == Op::load && variables.contains(node.id) && !has_changed(id, let));
    };
    const auto varies = [&](NodeId id) {
      return graph_[id].operands.empty()
                 ? !graph_[id].is_steady() && definition_of(id) == none
                 : !graph_[id].is_steady() && !graph_[id].is(Operation::pure);
    };
    const auto is_held = [&](NodeId id) { return graph_[id].is(Operation::held); };
    if (!Search(graph_, moves, is_held)(let.value) && Search(graph_, varies)(let.value)) continue;
    definitions[variable] = Rewriter(graph_, [&](NodeId id) {
      return has_changed(id, let) ? as_it_was(id, variable) : definition_of(id);
    })(let.value);
  }
  Rewriter seen_through(graph_, definition_of);
  for (NodeId& root : roots) root = seen_through(root);
  return roots;
}

void Lets::finish() {
  for (Statements* section : program_.sections()) {
    for_each_statement(*section, [&](Statement& statement) {
      if (statement.sets.empty() || !lets_.contains(statement.sets[0].variable)) return;
      for (const auto& [value, variable] : lets_.at(statement.sets[0].variable).kept)
        statement.sets.push_back({variable, value});
    });
  }
}

}  // namespace spikevote::language
