// What a cell or a shared group would compute anew at every step, such as a decay factor, is
// computed once: for the launch if constants alone decide it, and otherwise before each run. What
// parameters alone decide needs no pass, because the host works it out.
//
// Before:  step:   cell: count += chance(exp(drive))
// After:   trial:  cell: invariant = exp(drive);  run
//          step:   cell: count += chance(invariant)

#include <algorithm>

#include "compile/passes/analysis.hpp"

namespace spikevote::compile {
namespace {

class Hoister {
 public:
  explicit Hoister(Plan& plan) : plan_(plan), program_(plan.program), graph_(plan.program.graph) {}

  void run() {
    for_each_statement(program_.step, [&](const Statement& statement) {
      for (const Assignment& set : statement.sets) stepped_.insert(set.variable);
    });
    for_each_statement(program_.step, [&](Statement& statement) {
      if (program_.groups[statement.group].kind == Group::Kind::synapses) return;
      change_roots(statement, Rewriter(graph_, [&](NodeId id) { return hoisted(id, statement); }));
    });
    put_before_runs(program_.trial);
  }

 private:
  [[nodiscard]] bool is_costly_and_still(NodeId root) const {
    bool costly = false;
    for (const NodeId id :
         graph_.schedule({root}, [&](NodeId id) { return graph_[id].reach == 0; })) {
      const Node& node = graph_[id];
      const Op op = node.op;
      if (op == Op::steps || op == Op::time ||
          (node.is(Operation::reads_variable) && stepped_.contains(node.id)))
        return false;
      costly = costly || (!node.is_fixed() && node.is(Operation::costly));
    }
    return costly;
  }

  /// What stands in a node's place, or `none`.
  NodeId hoisted(NodeId id, const Statement& statement) {
    if (graph_[id].is_fixed() || graph_[id].op == Op::exact) return id;
    if (!is_costly_and_still(id)) return none;
    const int group = graph_[id].members() == 0 ? language::outer_group : statement.group;
    const auto [known, is_new] = known_.try_emplace({group, id});
    if (!is_new) return known->second;
    const bool constant = (graph_[id].reach & on::moment) == 0;
    const int variable = plan_.add_scratch(
        group, "invariant", constant ? Variable::Kind::constant : Variable::Kind::temporary);
    (constant ? plan_.prologue : before_runs_)
        .push_back({Statement::Kind::assign, statement.at, group, {{variable, id}}});
    return known->second = program_.load(variable);
  }

  void put_before_runs(Statements& statements) const {
    Statements all;
    for (Statement& statement : statements) {
      put_before_runs(statement.body);
      put_before_runs(statement.otherwise);
      if (statement.kind == Statement::Kind::run)
        std::ranges::copy(before_runs_, std::back_inserter(all));
      all.push_back(std::move(statement));
    }
    statements = std::move(all);
  }

  Plan& plan_;
  Program& program_;
  Graph& graph_;
  std::set<int> stepped_;  ///< The variables that the step sets.
  std::map<std::pair<int, NodeId>, NodeId> known_;
  Statements before_runs_;
};

}  // namespace

void hoist_invariants(Plan& plan) { Hoister(plan).run(); }

}  // namespace spikevote::compile
