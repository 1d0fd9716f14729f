// Turns the times of delays and of `run` into whole steps.
//
// A trial keeps its `lag`: the part of a step by which its true time is ahead of its steps. So with
// steps of 0.1 ms, `run 0.25 ms` takes 3 steps and leaves a lag of -0.5, and the next one takes 2.

#include "language/ir/builder.hpp"
#include "language/lower/lower.hpp"

namespace spikevote::language {
namespace {

class StepCounter {
 public:
  explicit StepCounter(Program& program)
      : program_(program), graph_(program.graph), has_fractions_(graph_.literal(0)) {}

  void run() {
    for (Group& group : program_.groups) {
      if (group.delay_ms != none && !group.has_own_delays())
        group.delay = delay_steps(group.delay_ms);
    }
    replace_statements(program_.constants, [&](Statement& statement, Statements& out) {
      if (statement.kind == Statement::Kind::order_delays)
        count_own_delays(statement, {program_, out, statement.at});
      out.push_back(std::move(statement));
    });
    lag_ = program_.add_variable({Variable::Kind::trial_state, outer_group, "lag of the steps"});
    Builder{program_, program_.trial_states, 0}.assign(lag_, graph_.literal(0));
    replace_statements(program_.trial, [&](Statement& statement, Statements& out) {
      statement.length = statement.count;
      if (statement.kind == Statement::Kind::run)
        count_run(statement, {program_, out, statement.at});
      out.push_back(std::move(statement));
    });
    program_.variables[lag_].needed_if = program_.add_switch(has_fractions_);
  }

 private:
  NodeId in_steps(NodeId time) {
    return graph_.make(Op::divide, time, graph_.parameter(dt_parameter));
  }
  NodeId exactly(NodeId value) {
    return graph_[value].is_fixed() ? graph_.make(Op::exact, value) : value;
  }
  /// A negative time stays negative, however short, so that it is refused.
  NodeId unless_negative(NodeId time, NodeId steps) {
    return graph_.make(Op::select, graph_.make(Op::less, time, graph_.literal(0)),
                       graph_.literal(-1), steps);
  }

  NodeId delay_steps(NodeId time) {
    const NodeId nearest =
        graph_.make(Op::floor, graph_.make(Op::add, in_steps(time), graph_.literal(0.5)));
    const NodeId least = graph_.make(Op::less, graph_.literal(0), time);
    return exactly(unless_negative(time, graph_.make(Op::maximum, nearest, least)));
  }

  /// A delay that is out of range becomes half a step, which is safe to run with until the check
  /// stops the trial.
  void count_own_delays(Statement& order, const Builder& before) {
    const auto of = [&](Op op, NodeId a, double b) {
      return graph_.make(op, a, graph_.literal(b));
    };
    const NodeId time = order.count;
    const NodeId zero = graph_.literal(0);
    // A tie goes upward, though in floats it may have come out a few digits short.
    const NodeId nearest =
        graph_.make(Op::floor, of(Op::add, of(Op::multiply, in_steps(time), 1 + 0x1p-21), 0.5));
    const NodeId whole = graph_.make(Op::maximum, nearest, graph_.make(Op::less, zero, time));
    const NodeId is_sound = graph_.both(graph_.make(Op::less_equal, zero, time),
                                        of(Op::less_equal, whole, most::delay_steps));

    Group& group = program_.groups[order.group];
    before.assign(group.delay_steps, graph_.make(Op::select, is_sound, whole, graph_.literal(0.5)));
    const NodeId steps = program_.load(group.delay_steps);
    before.out.push_back(
        {.kind = Statement::Kind::require,
         .at = order.at,
         .group = order.group,
         .count = of(Op::subtract, steps, 0.5),
         .check = program_.add_check({Check::Kind::delay, order.at, order.group})});
    const auto keep = [&](const char* name, NodeId value) {
      const int variable =
          program_.add_variable({Variable::Kind::constant, outer_group, name + group.name});
      before.assign(variable, value);
      return variable;
    };
    group.delay_rows =
        keep("rows for ",
             of(Op::add, of(Op::maximum, before.extreme(order.group, Fold::max, steps), 1), 1));
    group.shortest_delay =
        keep("shortest delay of ", before.extreme(order.group, Fold::min, steps));
    order.count = program_.load(group.delay_rows);
    order.ring = group.delay_steps;
  }

  void count_run(Statement& run, const Builder& before) {
    const NodeId time = run.count;
    const NodeId steps = in_steps(time);
    const NodeId whole = graph_.make(Op::floor, steps);
    has_fractions_ = graph_.make(
        Op::logical_or, has_fractions_,
        graph_[time].is_fixed()
            ? graph_.make(Op::logical_not, exactly(graph_.make(Op::equal, steps, whole)))
            : graph_.literal(1));

    const NodeId fraction = exactly(graph_.make(Op::subtract, steps, whole));
    const NodeId lag = program_.load(lag_);
    const NodeId ahead = before.hold(outer_group, graph_.make(Op::add, lag, fraction), "ahead");
    // A tie goes upward, even if the rounding of earlier fractions has left it just short.
    const NodeId one_more = graph_.make(Op::less, graph_.literal(0.4999), ahead);
    before.assign(lag_, graph_.make(Op::subtract, ahead, one_more));
    run.count = unless_negative(time, graph_.make(Op::add, exactly(whole), one_more));
    run.length = exactly(unless_negative(time, steps));
    if (run.condition == none) return;
    Builder{program_, run.otherwise, run.at}.assign(
        lag_, graph_.make(Op::select, run.condition, graph_.literal(0), lag));
  }

  Program& program_;
  Graph& graph_;
  int lag_ = none;
  NodeId has_fractions_;
};

}  // namespace

void count_steps(Program& program) { StepCounter(program).run(); }

}  // namespace spikevote::language
