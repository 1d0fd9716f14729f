// Between runs, a trial sweeps whole groups of synapses: it sets an eligibility to 0, and later
// adds it to the weights. In a row that no step has touched the eligibility is still 0, so neither
// sweep need go there. The first trial of a launch takes every row as touched, since it knows
// nothing of what came before.

#include <algorithm>

#include "compile/passes/analysis.hpp"
#include "compile/passes/deferral/skip.hpp"

namespace spikevote::compile {
namespace {

using Kind = Statement::Kind;

class Sparer {
 public:
  Sparer(Plan& plan, int group)
      : plan_(plan),
        program_(plan.program),
        graph_(plan.program.graph),
        group_(group),
        deferral_(plan.deferrals.at(group)),
        zeros_(zero_at_first(plan.program, group)) {}

  void run() {
    Statements updates;
    for_each_statement(program_.trial, [&](const Statement& statement) {
      if (!is_sweep(statement)) return;
      updates.push_back(statement);
      for (const Assignment& change : statement.sets) zeros_.erase(change.variable);
    });
    if (zeros_.empty()) return;
    const Group own = program_.groups[group_];
    touched_ = plan_.add_scratch(own.from, "touched in " + own.name);
    const int fresh = plan_.add_scratch(language::outer_group, own.name + " is fresh");

    if (stands_still(program_, updates, {.zeros = zeros_, .may_clip = clips_last(updates)})) {
      for_each_statement(program_.trial, [&](Statement& statement) {
        if (is_sweep(statement)) narrow(statement);
      });
    }
    for (Statement& statement : program_.trial_states) {
      if (is_sweep(statement) && std::ranges::all_of(statement.sets, [&](const Assignment& reset) {
            return zeros_.contains(reset.variable);
          }))
        narrow(statement);
    }
    note_touches(program_.step);
    note_touches(program_.trial);
    for (const int flag : {touched_, fresh}) plan_.prologue.push_back(set(flag, graph_.literal(1)));
    program_.trial_states.push_back(set(touched_, program_.load(fresh)));
    program_.trial_states.push_back(set(fresh, graph_.literal(0)));
  }

 private:
  [[nodiscard]] bool is_sweep(const Statement& statement) const {
    return statement.kind == Kind::assign && statement.group == group_;
  }

  /// Whether what the first trial has clipped stays clipped.
  [[nodiscard]] bool clips_last(const Statements& updates) const {
    const auto lasts = [&](const Assignment& change) {
      return program_.variables[change.variable].kind != Variable::Kind::trial_state &&
             !deferral_.changed.contains(change.variable);
    };
    const auto in_every_trial = std::ranges::count_if(
        program_.trial, [&](const Statement& statement) { return is_sweep(statement); });
    return !discards(plan_.purpose) && in_every_trial == std::ssize(updates) &&
           std::ranges::all_of(updates, [&](const Statement& update) {
             return std::ranges::all_of(update.sets, lasts);
           });
  }

  void narrow(Statement& statement) {
    statement.condition = graph_.both(program_.load(touched_, on::pre), statement.condition);
  }

  /// Catching up forgets which rows were busy, so they are noted just before.
  void note_touches(Statements& statements) {
    for_each_statement(statements, [&](Statement& branch) {
      if (branch.body.empty() || branch.body[0].kind != Kind::catch_up ||
          branch.body[0].group != group_)
        return;
      const NodeId either =
          graph_.make(Op::logical_or, program_.load(touched_), program_.load(deferral_.busy));
      branch.body.insert(branch.body.begin(), set(touched_, either));
    });
  }

  [[nodiscard]] Statement set(int variable, NodeId value) const {
    return {Kind::assign,
            deferral_.replay.front().at,
            program_.variables[variable].group,
            {{variable, value}}};
  }

  Plan& plan_;
  Program& program_;
  Graph& graph_;
  int group_;
  const Deferral& deferral_;
  std::set<int> zeros_;  ///< The variables that are 0 in an untouched row.
  int touched_ = none;   ///< For each presynaptic cell, in this trial.
};

}  // namespace

void spare_untouched_rows(Plan& plan) {
  for (const auto& [group, deferral] : plan.deferrals) {
    if (deferral.busy != none && deferral.settled == none) Sparer(plan, group).run();
  }
}

}  // namespace spikevote::compile
