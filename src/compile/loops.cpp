// Cuts statements into loops: as few as keep "each statement for all members before the next", and
// over only the synapses of cells that have an event.

#include <algorithm>
#include <optional>
#include <utility>

#include "compile/analysis.hpp"

namespace spikevote::compile {
namespace {

using Kind = Statement::Kind;

/// The variables that a statement reads of other members than the one that it is evaluated for.
std::set<int> read_across(const Graph& graph, const Statement& statement) {
  std::set<int> read;
  for (const NodeId id : graph.schedule(statement.roots())) {
    const Node& node = graph[id];
    if (node.is(Operation::reads_variable) && (node.op != Op::load || node.members() == on::pre))
      read.insert(node.id);
  }
  return read;
}

/// The event lists that are up to date, and the groups that have caught up for them.
struct Known {
  std::map<std::pair<int, NodeId>, int> lists;
  std::set<std::pair<int, int>> caught_up;
};

class LoopFormer {
 public:
  LoopFormer(Plan& plan, bool in_step, Known known = {})
      : plan_(plan), graph_(plan.program.graph), in_step_(in_step), known_(std::move(known)) {}

  Passes passes(const Statements& statements) {
    for (const Statement& statement : statements) {
      add(statement);
      std::span one(&statement, 1);
      for_each_statement(one, [&](const Statement& inner) { forget_after(inner); });
    }
    close();
    return std::move(done_);
  }

 private:
  void add(const Statement& statement) {
    const Group& group = plan_.program.groups[statement.group];
    if (statement.is_control()) return add_control(statement);
    if (statement.kind == Kind::catch_up || statement.kind == Kind::connect)
      return open({statement.kind == Kind::connect ? Pass::Kind::connect : Pass::Kind::catch_up,
                   statement.group,
                   {{statement}}});
    if (statement.kind == Kind::gather) return add_gather(statement);
    if (group.kind == Group::Kind::shared)
      return open({Pass::Kind::shared, statement.group, {{statement}}});
    if (group.kind == Group::Kind::synapses) return add_sweep(statement);
    join({Pass::Kind::cells, statement.group}, statement, none);
    append({statement});
  }

  void add_control(const Statement& statement) {
    Pass pass{Pass::Kind::control, none, {{statement}}};
    pass.lines[0].statement.body.clear();
    pass.lines[0].statement.otherwise.clear();
    const Known inherited = statement.kind == Kind::branch ? known_ : Known();
    pass.body = LoopFormer(plan_, in_step_, inherited).passes(statement.body);
    pass.otherwise = LoopFormer(plan_, in_step_, inherited).passes(statement.otherwise);
    open(std::move(pass));
  }

  void add_gather(Statement statement) {
    const Group& group = plan_.program.groups[statement.group];
    const Gate gate = best_gate(plan_, statement);
    statement.condition = gate.rest;
    if (statement.outgoing || group.sparse) {
      open({Pass::Kind::gather, statement.group});
    } else {
      join({Pass::Kind::cells, group.to}, statement, gate.cell_condition);
    }
    const int events = list_of(group.from, gate.cell_condition);
    for (const int variable : variables_read(graph_, statement)) {
      if (events != none && !group.sparse &&
          plan_.program.variables[variable].group == statement.group)
        plan_.lists[events].summed.insert(variable);
    }
    const auto deferral = plan_.deferrals.find(statement.group);
    if (deferral != plan_.deferrals.end() &&
        overlap(variables_read(graph_, statement), deferral->second.changed))
      catch_up(statement.group, events);
    append({statement, events});
  }

  void add_sweep(Statement statement) {
    const Group& group = plan_.program.groups[statement.group];
    const bool all_visited = plan_.options.fuse && open_ && open_->kind == Pass::Kind::synapses &&
                             open_->group == statement.group && open_->events == none;
    const Gate gate = all_visited ? Gate{none, statement.condition} : best_gate(plan_, statement);
    const bool by_column = gate.by_column;
    statement.condition = gate.rest;
    const int population = by_column ? group.to : group.from;
    const auto known = known_.lists.find({population, gate.cell_condition});
    if (gate.cell_condition != none && known == known_.lists.end()) close();
    join({.kind = Pass::Kind::synapses,
          .group = statement.group,
          .events = known != known_.lists.end() ? known->second : none,
          .by_column = by_column},
         statement, none);
    const int events = list_of(population, gate.cell_condition);
    current().events = events;
    catch_up(statement.group, events);
    append({statement});
  }

  /// Lets the statement into the open loop if that is like `loop`, and no member of it would see
  /// another's work too early or too late. Otherwise opens `loop`.
  void join(Pass loop, const Statement& statement, NodeId gate) {
    const bool alike = plan_.options.fuse && open_ && open_->kind == loop.kind &&
                       open_->group == loop.group && open_->events == loop.events &&
                       open_->by_column == loop.by_column;
    const bool overtakes = std::ranges::any_of(
        statement.sets, [&](const Assignment& set) { return read_across_.contains(set.variable); });
    if (!alike || overtakes || overlap(read_across(graph_, statement), written_) ||
        overlap(variables_read(graph_, {gate}), written_))
      open(std::move(loop));
  }

  void append(Pass::Line line) {
    read_across_.merge(read_across(graph_, line.statement));
    for (const Assignment& set : line.statement.sets) written_.insert(set.variable);
    current().lines.push_back(std::move(line));
  }

  int list_of(int population, NodeId condition) {
    if (condition == none) return none;
    const auto [known, is_new] =
        known_.lists.try_emplace({population, condition}, plan_.lists.size());
    if (is_new) {
      plan_.lists.push_back({population, condition});
      for (const auto kind : {Pass::Kind::mark, Pass::Kind::list})
        before_.push_back({.kind = kind, .group = population, .events = known->second});
    }
    return known->second;
  }

  void catch_up(int group, int events) {
    if (!in_step_ || !plan_.deferrals.contains(group)) return;
    if (plan_.program.groups[group].sparse) {
      current().replays = true;
    } else if (known_.caught_up.emplace(group, events).second) {
      before_.push_back({.kind = Pass::Kind::catch_up, .group = group, .events = events});
    }
  }

  Pass& current() { return *open_; }  // NOLINT(*-optional-access): its callers have opened one

  void forget_after(const Statement& statement) {
    if (statement.kind == Kind::run) known_ = {};
    for (const Assignment& set : statement.sets) {
      std::erase_if(known_.lists, [&](const auto& list) {
        return variables_read(graph_, {list.first.second}).contains(set.variable);
      });
      std::erase_if(known_.caught_up, [&](const auto& entry) {
        return plan_.deferrals.at(entry.first).recorded == set.variable;
      });
    }
    if (statement.kind == Kind::repeat) known_ = {};
  }

  void open(Pass pass) {
    close();
    open_ = std::move(pass);
  }

  /// Whether a mark, a list or a catching up can change places with an earlier pass.
  [[nodiscard]] bool can_overtake(const Pass& pass, const Pass& earlier) const {
    using enum Pass::Kind;
    if (earlier.kind == mark || earlier.kind == list) return pass.kind < earlier.kind;
    if (earlier.kind == catch_up) return pass.kind != catch_up && earlier.events != none;
    if (earlier.kind != cells && earlier.kind != shared) return false;
    const std::set<int> needed = variables_read(graph_, {plan_.lists[pass.events].condition});
    return std::ranges::none_of(earlier.lines, [&](const Pass::Line& line) {
      return std::ranges::any_of(line.statement.sets, [&](const Assignment& set) {
        if (pass.kind != catch_up) return needed.contains(set.variable);
        return set.variable >= plan_.model_variables || line.statement.group == pass.group;
      });
    });
  }

  /// Whether a population's loop, such as for the terms of a sum, can go before shared statements.
  [[nodiscard]] bool is_free_of(const Pass& loop, const Pass& earlier) const {
    if (loop.kind != Pass::Kind::cells) return false;
    if (earlier.kind == Pass::Kind::control) {
      const auto is_free = [&](const Pass& inner) { return is_free_of(loop, inner); };
      if (earlier.lines[0].statement.kind != Kind::branch ||
          !std::ranges::all_of(earlier.body, is_free) ||
          !std::ranges::all_of(earlier.otherwise, is_free))
        return false;
    } else if (earlier.kind != Pass::Kind::shared) {
      return false;
    }
    const auto feeds = [&](const Statement& writer, const Statement& reader) {
      const std::set<int> read = variables_read(graph_, reader);
      return std::ranges::any_of(
          writer.sets, [&](const Assignment& set) { return read.contains(set.variable); });
    };
    const Statement& other = earlier.lines[0].statement;
    return std::ranges::none_of(loop.lines, [&](const Pass::Line& line) {
      return feeds(other, line.statement) || feeds(line.statement, other);
    });
  }

  /// What a loop needs goes as early as it can, so that several share their barriers.
  void close() {
    for (Pass& pass : std::exchange(before_, {})) {
      auto place = done_.end();
      while (plan_.options.fuse && pass.events != none && place != done_.begin() &&
             can_overtake(pass, place[-1]))
        --place;
      done_.insert(place, std::move(pass));
    }
    if (open_) {
      auto place = done_.end();
      while (plan_.options.fuse && place != done_.begin() && is_free_of(*open_, place[-1])) --place;
      done_.insert(place, std::move(*open_));
    }
    open_.reset();
    written_.clear();
    read_across_.clear();
  }

  Plan& plan_;
  const Graph& graph_;
  bool in_step_;
  Known known_;
  Passes done_;
  Passes before_;  ///< What the open loop needs first.
  std::optional<Pass> open_;
  std::set<int> written_;
  std::set<int> read_across_;
};

/// Counts the loops that use each variable. One that needs an array in any case counts twice.
void count_uses(const Plan& plan, const Passes& passes, std::map<int, int>& uses) {
  const Graph& graph = plan.program.graph;
  for (const Pass& pass : passes) {
    std::set<int> used;
    if (pass.kind == Pass::Kind::mark)
      used = variables_read(graph, {plan.lists[pass.events].condition});
    for (const auto& [statement, events] : pass.lines) {
      used.merge(variables_read(graph, statement));
      for (const Assignment& set : statement.sets) used.insert(set.variable);
      for (const int variable : read_across(graph, statement)) ++uses[variable];
    }
    for (const int variable : used) uses[variable] += pass.kind == Pass::Kind::gather ? 2 : 1;
    count_uses(plan, pass.body, uses);
    count_uses(plan, pass.otherwise, uses);
  }
}

}  // namespace

void form_loops(Plan& plan) {
  Program& program = plan.program;
  plan.passes[&plan.prologue] = LoopFormer(plan, false).passes(plan.prologue);
  for (const Statements* section : program.sections())
    plan.passes[section] = LoopFormer(plan, section == &program.step).passes(*section);

  std::map<int, int> uses;
  for (const auto& [section, passes] : plan.passes) count_uses(plan, passes, uses);
  for (const auto& [group, deferral] : plan.deferrals) {
    for (const int variable : deferral.changed) ++uses[variable];
  }
  for (const auto& [variable, count] : uses) {
    const bool temporary = variable < plan.model_variables &&
                           program.variables[variable].kind == Variable::Kind::temporary;
    if (temporary && count == 1) plan.local.insert(variable);
  }
}

}  // namespace spikevote::compile
