// Cuts statements into loops, which visit only the synapses of cells that have an event.
//
// Before:  cells: spike = v > 1
//          cells: input = sum(w for links if pre.spike)
// After:   for cells:  spike = v > 1;  input = 0;  mark spike for list 0
//          make list 0
//          for the rows of links in list 0:  post.input += w

#include <algorithm>
#include <utility>

#include "compile/passes/analysis.hpp"
#include "compile/schedule/sequence.hpp"

namespace spikevote::compile {
namespace {

/// The event lists that are up to date, and the groups that have caught up for them.
struct Known {
  std::map<std::pair<int, NodeId>, int> lists;
  std::set<std::pair<int, int>> caught_up;
};

class LoopFormer {
 public:
  LoopFormer(Plan& plan, bool in_step, Known known = {})
      : plan_(plan),
        graph_(plan.program.graph),
        in_step_(in_step),
        known_(std::move(known)),
        sequence_(plan) {}

  Loops form(const Statements& statements) {
    for (const Statement& statement : statements) {
      add(statement);
      std::span one(&statement, 1);
      for_each_statement(one, [&](const Statement& inner) { forget_after(inner); });
    }
    return sequence_.take();
  }

 private:
  using Kind = Statement::Kind;

  void add(const Statement& statement) {
    const Group& group = plan_.program.groups[statement.group];
    if (statement.is_control()) return add_control(statement);
    if (statement.kind == Kind::gather) return add_gather(statement);
    if (statement.kind == Kind::post)
      return sequence_.add({Loop::Kind::post, statement.group, {{statement}}});
    if (group.kind == Group::Kind::shared)
      return sequence_.add({Loop::Kind::shared, none, {{statement}}});
    if (group.kind == Group::Kind::population)
      return sequence_.add({Loop::Kind::cells, statement.group, {{statement}}});
    if (statement.kind == Kind::assign || statement.kind == Kind::send)
      return add_change(statement);
    sequence_.add({statement.kind == Kind::catch_up ? Loop::Kind::catch_up : Loop::Kind::connect,
                   statement.group,
                   {{statement}}});
  }

  void add_control(const Statement& statement) {
    Loop loop{Loop::Kind::control, none, {{statement}}};
    loop.lines[0].statement.body.clear();
    loop.lines[0].statement.otherwise.clear();
    const Known inherited = statement.kind == Kind::branch ? known_ : Known();
    loop.body = LoopFormer(plan_, in_step_, inherited).form(statement.body);
    loop.otherwise = LoopFormer(plan_, in_step_, inherited).form(statement.otherwise);
    sequence_.add(std::move(loop));
  }

  void add_gather(Statement statement) {
    const Group& group = plan_.program.groups[statement.group];
    const Gate gate = best_gate(plan_, statement);
    statement.condition = gate.rest;
    const int events = list_of(group.from, gate.cell_condition);
    const auto deferral = plan_.deferrals.find(statement.group);
    const bool replays = deferral != plan_.deferrals.end() &&
                         overlap(variables_read(graph_, statement), deferral->second.changed) &&
                         catch_up(statement.group, events);

    if (statement.outgoing || (group.sparse && events == none))
      return sequence_.add({Loop::Kind::gather, statement.group, {{statement}}});
    if (!group.sparse) {
      if (events != none) prefetch_rows(statement, plan_.schedule.lists[events]);
      return sequence_.add({Loop::Kind::cells, group.to, {{statement, events}}});
    }
    const Assignment clear{statement.sets[0].variable,
                           graph_.literal(language::identity_of(statement.fold))};
    sequence_.add_early(
        {Loop::Kind::cells, group.to, {{{Kind::assign, statement.at, group.to, {clear}}}}});
    sequence_.add_early(
        {Loop::Kind::synapses, statement.group, {{statement}}, events, false, replays});
  }

  /// Many networks' own synapses outgrow a GPU's cache. A wide row can be on its way from memory
  /// while the list is made.
  void prefetch_rows(const Statement& gather, EventList& list) const {
    if (!plan_.shape.target.gpu || plan_.team.roomy || plan_.stride(gather.group) < 128) return;
    for (const int variable : variables_read(graph_, gather)) {
      const Variable& own = plan_.program.variables[variable];
      if (own.group == gather.group && own.role != Variable::Role::mask &&
          !plan_.is_common(variable))
        list.prefetched.insert(variable);
    }
  }

  void add_change(Statement statement) {
    const Group& group = plan_.program.groups[statement.group];
    const Gate gate = statement.kind == Kind::assign && sequence_.ends_with_sweep(statement.group)
                          ? Gate{none, statement.condition}
                          : best_gate(plan_, statement);
    statement.condition = gate.rest;
    const int events = list_of(gate.by_column ? group.to : group.from, gate.cell_condition);
    const bool replays = catch_up(statement.group, events);
    Loop loop{Loop::Kind::synapses, statement.group, {{statement}}, events,
              gate.by_column,       replays};
    events == none ? sequence_.add(std::move(loop)) : sequence_.add_early(std::move(loop));
  }

  int list_of(int population, NodeId condition) {
    if (condition == none) return none;
    std::vector<EventList>& lists = plan_.schedule.lists;
    const auto [known, is_new] = known_.lists.try_emplace({population, condition}, lists.size());
    const int list = known->second;
    if (!is_new) return list;
    if (lists.emplace_back(EventList{population, condition, {}, graph_[condition].op == Op::lagged})
            .is_ring)
      return list;
    const Statement mark{.kind = Kind::mark, .group = population, .condition = condition};
    // A row of a ring of spikes already is their marks.
    const bool is_marked =
        graph_[condition].op == Op::past && plan_.shape.binary.contains(graph_[condition].id);
    const auto post = plan_.posts.find(is_marked ? graph_[condition].id : none);
    lists[list].is_posted = post != plan_.posts.end() && post->second.last_step == condition;
    if (!is_marked) sequence_.add_early({Loop::Kind::cells, population, {{mark, list}}});
    sequence_.add_early(
        {Loop::Kind::list, population, std::vector<Loop::Line>(is_marked ? 1 : 0, {mark}), list});
    return list;
  }

  /// Brings a list's deferred dense rows up to date. Returns true for deferred sparse synapses,
  /// which catch up one by one as they are visited.
  bool catch_up(int group, int events) {
    if (!in_step_ || !plan_.deferrals.contains(group)) return false;
    if (plan_.program.groups[group].sparse) return true;
    if (known_.caught_up.emplace(group, events).second)
      sequence_.add_early({.kind = Loop::Kind::catch_up, .group = group, .events = events});
    return false;
  }

  void forget_after(const Statement& statement) {
    if (statement.is_loop()) known_ = {};
    for (const Assignment& set : statement.sets) {
      std::erase_if(known_.lists, [&](const auto& list) {
        return variables_read(graph_, {list.first.second}).contains(set.variable);
      });
      std::erase_if(known_.caught_up, [&](const auto& entry) {
        return plan_.deferrals.at(entry.first).recorded == set.variable;
      });
    }
  }

  Plan& plan_;
  Graph& graph_;
  bool in_step_;
  Known known_;
  Sequence sequence_;
};

/// A temporary needs no array if only one loop uses it, and there only its own member.
std::set<int> local_temporaries(const Plan& plan) {
  std::map<int, int> uses;
  for (const Loops* section : plan.schedule.sections()) {
    for_each_loop(*section, [&](Loop loop) {
      if (loop.kind == Loop::Kind::catch_up) return;
      loop.replays = false;
      for (const auto& [resource, access] : accesses_of(plan, loop)) {
        if (resource.kind != Resource::Kind::variable) continue;
        const bool is_own = plan.program.variables[resource.index].group == loop.group &&
                            (loop.kind == Loop::Kind::synapses || access.widest() == Scope::thread);
        uses[resource.index] += is_own ? 1 : 2;
      }
    });
  }
  for (const auto& [group, deferral] : plan.deferrals) {
    for (const int variable : deferral.changed) ++uses[variable];
  }
  std::set<int> local;
  for (const auto& [variable, count] : uses) {
    if (count == 1 && variable < plan.model_variables &&
        plan.program.variables[variable].kind == Variable::Kind::temporary)
      local.insert(variable);
  }
  return local;
}

}  // namespace

void form_loops(Plan& plan) {
  const Program& program = plan.program;
  Schedule& schedule = plan.schedule;
  Statements trial = program.trial_states;
  std::ranges::copy(program.trial, std::back_inserter(trial));

  schedule.constants = LoopFormer(plan, false).form(program.constants);
  schedule.states = LoopFormer(plan, false).form(program.states);
  schedule.prologue = LoopFormer(plan, false).form(plan.prologue);
  schedule.step = LoopFormer(plan, true).form(program.step);
  schedule.trial = LoopFormer(plan, false).form(trial);
  schedule.local = local_temporaries(plan);
}

}  // namespace spikevote::compile
