// Dense synapses defer all their statements. Sparse ones, whose cells are scattered, defer only a
// run of statements that read no cell, and carry out their events at once.

#include <algorithm>

#include <utility>
#include "compile/passes/analysis.hpp"
#include "compile/passes/deferral/skip.hpp"
#include "support/portable.hpp"

namespace spikevote::compile {
namespace {

using Kind = Statement::Kind;

class Deferrer {
 public:
  Deferrer(Plan& plan, int group)
      : plan_(plan),
        program_(plan.program),
        graph_(plan.program.graph),
        group_(group),
        own_(plan.program.groups[group]) {}

  void run() {
    for (std::size_t top = 0; top < program_.step.size(); ++top)
      survey(program_.step, top, top, false);
    if (!std::ranges::any_of(uses_, &Use::sweeps) || !is_worthwhile() || !choose()) return;
    choose_history();
    deferral_.recorded =
        plan_.add_scratch(language::outer_group, "steps that " + own_.name + " lags");
    plan_.prologue.push_back(set(deferral_.recorded, graph_.literal(0)));
    if (plan_.options.skip && !own_.sparse) find_skips();
    if (!own_.sparse) choose_tile();
    rewrite_step();
    program_.trial = with_catching_up(std::move(program_.trial));
    plan_.deferrals[group_] = std::move(deferral_);
  }

 private:
  /// A statement of the step that has to do with the group.
  struct Use {
    Statements* list;
    std::size_t index;
    std::size_t top;  ///< The statement of the step that it is, or stands under.
    bool guarded;     ///< By a branch.
    bool follows_events;
    bool sweeps;  ///< It changes synapses, whatever the cells do.
    bool deferred = false;

    [[nodiscard]] bool follows(const Use& other) const {
      return list == other.list && index == other.index + 1;
    }
    [[nodiscard]] Statement& statement() const { return (*list)[index]; }
  };

  void survey(Statements& list, std::size_t index, std::size_t top, bool guarded) {
    Statement& statement = list[index];
    for (Statements* inner : {&statement.body, &statement.otherwise}) {
      for (std::size_t k = 0; k < inner->size(); ++k) survey(*inner, k, top, true);
    }
    if (statement.group != group_) return;
    const bool assigns = statement.kind == Kind::assign;
    const Gate::Kind gate = best_gate(plan_, statement).kind;
    // A factor that can be 0, such as a trace, may well not be.
    uses_.push_back({&list, index, top, guarded, gate != Gate::Kind::open,
                     assigns && gate < Gate::Kind::event});
  }

  [[nodiscard]] bool is_worthwhile() const {
    if (own_.sparse) return plan_.shape.target.gpu;  // A CPU's cache holds them.
    return plan_.cells(own_.to) >= plan_.shape.target.width && plan_.cells(own_.from) >= 4;
  }

  bool refuse(const Statement& statement, const char* why) {
    plan_.obstacles.try_emplace(group_, statement.at, why);
    return false;
  }

  /// Whether a part of a deferred statement must be recorded.
  [[nodiscard]] bool is_recorded(NodeId id) const {
    const Node& node = graph_[id];
    if (node.members() == 0) return node.reach != 0;
    return (node.members() == on::pre || node.members() == on::cell) &&
           (node.reach & on::moment) != 0;
  }

  bool can_replay(const Statement& statement) {
    for (const NodeId id :
         graph_.schedule(statement.roots(), [&](NodeId part) { return is_recorded(part); })) {
      const Node& node = graph_[id];
      if (is_recorded(id)) {
        if (own_.sparse && node.members() != 0)
          return refuse(statement, "reads a cell's variable for every sparse synapse");
        if (seen_.insert(id).second)
          recorded_floats_ += node.members() == 0
                                  ? 1
                                  : plan_.cells(node.members() == on::pre ? own_.from : own_.to);
      } else if (node.op == Op::lagged) {
        return refuse(statement, "reads a delayed variable for every synapse");
      } else if (node.op == Op::element &&
                 program_.variables[node.id].kind != Variable::Kind::constant) {
        return refuse(statement, "reads a variable of another cell, which each synapse chooses");
      }
    }
    return true;
  }

  /// Marks the uses to defer, if all the others can live with that.
  bool choose() {
    for (Use& use : uses_) {
      const Statement& statement = use.statement();
      use.deferred = own_.sparse ? use.sweeps : statement.kind == Kind::assign;
      if (!use.deferred) continue;
      in_one_place_ = in_one_place_ && (last_ == nullptr || use.follows(*last_));
      if (own_.sparse && !in_one_place_)
        return refuse(statement, "is a second place at which all the sparse synapses change");
      if (!can_replay(statement)) return false;
      for (const Assignment& change : statement.sets) deferral_.changed.insert(change.variable);
      deferral_.replay.push_back(statement);
      if (first_ == nullptr) first_ = &use;
      last_ = &use;
    }
    for (const Use& use : uses_) {
      if (!use.deferred && !lives_with_it(use)) return false;
    }
    bool free = true;
    for_each_statement(program_.trial, [&](const Statement& loop) {
      if (loop.kind != Kind::run) return;
      for (const Statement& statement : loop.otherwise)
        free = free &&
               (!reads_changed(statement) || refuse(statement, "reads them before every step"));
    });
    return free;
  }

  [[nodiscard]] bool reads_changed(const Statement& statement) const {
    return overlap(variables_read(graph_, statement), deferral_.changed);
  }

  bool lives_with_it(const Use& use) {
    const Statement& statement = use.statement();
    const auto is_temporary = [&](int variable) {
      return program_.variables[variable].kind == Variable::Kind::temporary;
    };
    if (statement.kind == Kind::assign) {
      // A replay has only its own temporaries.
      const std::set<int> read = variables_read(graph_, statement);
      const bool takes = std::ranges::any_of(read, [&](int variable) {
        return is_temporary(variable) && deferral_.changed.contains(variable);
      });
      const bool gives = std::ranges::any_of(deferral_.replay, [&](const Statement& deferred) {
        return is_temporary(statement.sets[0].variable) &&
               variables_read(graph_, deferred).contains(statement.sets[0].variable);
      });
      return !(takes || gives) ||
             refuse(statement, "shares a value with the statements for all synapses");
    }
    if (!reads_changed(statement)) return true;

    for (const int variable : variables_read(graph_, statement)) {
      if (deferral_.changed.contains(variable)) gathered_.insert(variable);
    }
    if (!use.follows_events) return refuse(statement, "reads all of them at every step");
    return own_.sparse || &use < first_ || use.top > last_->top ||
           refuse(statement, "reads them between two of their blocks");
  }

  /// A GPU keeps the history in shared memory, and a CPU in its cache.
  void choose_history() {
    const std::size_t budget =
        plan_.shape.target.gpu ? std::min<std::size_t>(plan_.shape.target.shared_bytes / 3, 20'000)
                               : 200'000;
    deferral_.steps = own_.sparse ? 64 : 32;
    while (deferral_.steps > 8 && deferral_.steps * recorded_floats_ * sizeof(float) >
                                      budget * (deferral_.steps == 16 ? 2 : 1))
      deferral_.steps /= 2;
  }

  void choose_tile() {
    const Target& target = plan_.shape.target;
    auto& [rows, columns, across, down] = deferral_.tile;
    const auto variables = std::ranges::count_if(
        deferral_.changed, [&](int variable) { return plan_.is_kept(variable); });
    // An event needs one row, and heavy neighbours would only add to the traffic.
    if (target.gpu && !gathered_.empty() && variables > 2) rows = 2;
    const int stride = plan_.stride(group_);
    columns = target.gpu ? 4 : 1;
    while (columns > 1 && (stride % (32 * columns) != 0 || rows * columns * variables > 32))
      columns /= 2;
    across = stride / target.width / columns;
    down = divide_up(plan_.cells(own_.from), rows);
  }

  void note_idle(std::size_t statement, NodeId driver) {
    const int variable = deferral_.replay[statement].sets[0].variable;
    bool stays =
        learns(plan_.purpose) && program_.variables[variable].kind == Variable::Kind::state;
    for_each_statement(program_.trial, [&](const Statement& other) {
      stays = stays && std::ranges::count(other.sets, variable, &Assignment::variable) == 0;
    });
    deferral_.idle = {statement, driver, stays};
    deferral_.gathers_idle = stays && gathered_ == std::set{variable};
  }

  void find_skips() {
    const bool guarded = !in_one_place_ && std::ranges::any_of(uses_, [](const Use& use) {
      return use.deferred && use.guarded;
    });
    for (std::size_t k = 0; k < deferral_.replay.size() && !guarded; ++k) {
      if (const NodeId driver = idles_without(plan_, deferral_.replay, k); driver != none)
        note_idle(k, driver);
    }
    const Quiet quiet = quietness(plan_, deferral_.replay, guarded);
    if (quiet == Quiet::never) return;
    deferral_.busy = plan_.add_scratch(own_.from, "busy for " + own_.name);
    program_.trial_states.push_back(set(deferral_.busy, graph_.literal(0)));
    if (quiet == Quiet::while_zero) return;
    deferral_.settled = plan_.add_scratch(language::outer_group, own_.name + " settled");
    program_.trial_states.push_back(set(deferral_.settled, graph_.literal(0)));
  }

  [[nodiscard]] Statement set(int variable, NodeId value) const {
    return {Kind::assign,
            first_->statement().at,
            program_.variables[variable].group,
            {{variable, value}}};
  }

  int add_history(int group) {
    const int history = plan_.add_scratch(group, "history for " + own_.name);
    plan_.history_rows[history] = deferral_.steps;
    return history;
  }

  Statement record(int history, NodeId value, Offset at) {
    return {.kind = Kind::write_ring,
            .at = at,
            .group = program_.variables[history].group,
            .sets = {{history, value}},
            .count = program_.load(deferral_.recorded)};
  }

  /// Consecutive deferred statements, with what they have recorded so far.
  struct Run {
    Statements records;
    std::map<NodeId, NodeId> recalled;
    NodeId taken = none;  ///< Whether the branch around them was.
  };

  NodeId recall(NodeId id, Offset at, Run& run) {
    if (!is_recorded(id)) return graph_[id].reach == 0 ? id : none;
    const auto [known, is_new] = run.recalled.try_emplace(id);
    if (!is_new) return known->second;
    const Reach side = graph_[id].members();
    const int population = side == on::pre ? own_.from : own_.to;
    const int history = add_history(side == 0 ? language::outer_group : population);
    const NodeId value = as_own_cell(graph_, id);
    run.records.push_back(record(history, value, at));
    if (side == on::pre && deferral_.busy != none)
      run.records.push_back(
          set(deferral_.busy, graph_.make(Op::logical_or, program_.load(deferral_.busy), value)));
    return known->second = program_.load(history, side);
  }

  /// Replays all that is recorded, if `condition` holds.
  Statement catching_up(NodeId condition) {
    Statement branch{.kind = Kind::branch, .at = at_, .condition = condition};
    branch.body = {
        {Kind::catch_up, at_, group_},
        {Kind::assign, at_, language::outer_group, {{deferral_.recorded, graph_.literal(0)}}}};
    if (deferral_.settled != none)
      branch.body.push_back(
          {Kind::assign, at_, language::outer_group, {{deferral_.settled, graph_.literal(1)}}});
    if (deferral_.settled == none && deferral_.busy != none)
      branch.body.push_back({Kind::assign, at_, own_.from, {{deferral_.busy, graph_.literal(0)}}});
    return branch;
  }

  void rewrite_step() {
    at_ = first_->statement().at;
    const NodeId recorded = program_.load(deferral_.recorded);
    Statements closing{
        set(deferral_.recorded, graph_.make(Op::add, recorded, graph_.literal(1))),
        catching_up(
            graph_.make(Op::equal, recorded, graph_.literal(static_cast<float>(deferral_.steps))))};
    Statements opening;
    std::vector<std::pair<const Use*, Run>> runs;
    std::size_t replayed = 0;
    for (const Use* previous = nullptr; const Use& use : uses_) {
      if (!use.deferred) continue;
      if (previous == nullptr || !use.follows(*previous)) {
        Run& run = runs.emplace_back(&use, Run()).second;
        if (use.guarded && !in_one_place_) {
          const int taken = add_history(language::outer_group);
          opening.push_back(record(taken, graph_.literal(0), at_));
          run.records.push_back(record(taken, graph_.literal(1), at_));
          run.taken = program_.load(taken);
        }
      }
      previous = &use;
      Run& run = runs.back().second;
      Statement& statement = deferral_.replay[replayed];
      const auto recalled = [&](NodeId id) { return recall(id, statement.at, run); };
      change_roots(statement, Rewriter(graph_, recalled));
      statement.condition = graph_.both(run.taken, statement.condition);
      if (deferral_.idle && deferral_.idle->statement == replayed)
        deferral_.idle->driver = recalled(deferral_.idle->driver);
      ++replayed;
    }

    std::map<const Statement*, Statements> replacements;
    for (const Use& use : uses_) {
      if (use.deferred) replacements[&use.statement()];
    }
    for (auto& [use, run] : runs) {
      std::ranges::stable_sort(run.records, {}, &Statement::group);
      replacements[&use->statement()] = std::move(run.records);
    }
    if (in_one_place_)
      std::ranges::move(std::exchange(closing, {}),
                        std::back_inserter(replacements[&last_->statement()]));
    Statements step;
    for (std::size_t top = 0; top < program_.step.size(); ++top) {
      if (top == first_->top) std::ranges::move(opening, std::back_inserter(step));
      append_replaced(program_.step[top], replacements, step);
      if (top == last_->top) std::ranges::move(closing, std::back_inserter(step));
    }
    program_.step = std::move(step);
  }

  static void append_replaced(const Statement& statement,
                              const std::map<const Statement*, Statements>& replacements,
                              Statements& to) {
    if (const auto found = replacements.find(&statement); found != replacements.end())
      return static_cast<void>(std::ranges::copy(found->second, std::back_inserter(to)));
    Statement& copy = to.emplace_back(statement);
    copy.body.clear();
    copy.otherwise.clear();
    for (const Statement& inner : statement.body) append_replaced(inner, replacements, copy.body);
    for (const Statement& inner : statement.otherwise)
      append_replaced(inner, replacements, copy.otherwise);
  }

  /// Nothing stays deferred after a run.
  Statements with_catching_up(Statements statements) {
    Statements all;
    for (Statement& statement : statements) {
      statement.body = with_catching_up(std::move(statement.body));
      statement.otherwise = with_catching_up(std::move(statement.otherwise));
      if (all.emplace_back(std::move(statement)).kind == Kind::run)
        all.push_back(catching_up(program_.load(deferral_.recorded)));
    }
    return all;
  }

  Plan& plan_;
  Program& program_;
  Graph& graph_;
  int group_;
  const Group& own_;
  std::vector<Use> uses_;
  const Use* first_ = nullptr;  ///< Of the deferred ones.
  const Use* last_ = nullptr;
  /// They follow one another. Then only a step in which they run takes a row of the history.
  bool in_one_place_ = true;
  Offset at_ = 0;
  std::set<int> gathered_;  ///< The changed variables that reductions read.
  std::set<NodeId> seen_;
  std::size_t recorded_floats_ = 0;
  Deferral deferral_;
};

}  // namespace

void defer_synapses(Plan& plan) {
  for (int group = 0; group < std::ssize(plan.program.groups); ++group) {
    const bool seen_at_each_step = std::ranges::any_of(plan.watch.picked(), [&](int variable) {
      return plan.program.variables[variable].group == group;
    });
    if (plan.program.groups[group].kind == Group::Kind::synapses && !seen_at_each_step)
      Deferrer(plan, group).run();
  }
}

}  // namespace spikevote::compile
