// Turns each system of equations into one assignment. Unless its group declares an integrator, the
// assignment holds the step of each, under a switch.
//
//     x' = -x / tau          becomes     x = x + (-x / tau) * dt * exprel(-dt / tau)

#include <algorithm>

#include "language/ir/builder.hpp"
#include "language/lower/integrators.hpp"
#include "language/lower/lower.hpp"

namespace spikevote::language {
namespace {

class EquationLowerer {
 public:
  explicit EquationLowerer(Program& program)
      : program_(program),
        graph_(program.graph),
        dt_(graph_.parameter(dt_parameter)),
        lets_(program) {}

  void run() {
    find_ticks(program_.step, none);
    replace_statements(program_.step, [&](Statement& statement, Statements& out) {
      Statements after;
      if (statement.kind == Statement::Kind::equations) lower(statement, after);
      lets_.pass(statement);
      out.push_back(std::move(statement));
      std::ranges::move(after, std::back_inserter(out));
    });
    lets_.finish();
    program_.step.insert(program_.step.begin(), step_start_.begin(), step_start_.end());
    std::ranges::move(step_end_, std::back_inserter(program_.step));
  }

 private:
  /// The calls of `every` without which a condition is false.
  NodeId ticks_in(NodeId condition) {
    NodeId all = none;
    const auto is_atom = [&](NodeId id) { return graph_[id].op != Op::logical_and; };
    for (const NodeId id : graph_.schedule({condition}, is_atom)) {
      if (graph_[id].op == Op::every) all = graph_.both(all, id);
      if (graph_[id].op == Op::load && ticks_.contains(graph_[id].id))
        all = graph_.both(all, ticks_.at(graph_[id].id));
    }
    return all;
  }

  /// Gives each system the `every` that it stands under, as its count.
  void find_ticks(Statements& statements, NodeId outer) {
    for (Statement& statement : statements) {
      const NodeId tick = graph_.both(outer, ticks_in(statement.condition));
      if (statement.kind == Statement::Kind::equations) statement.count = tick;
      for (const auto& [variable, value] : statement.sets) {
        if (program_.variables[variable].kind == Variable::Kind::temporary)
          ticks_[variable] = ticks_in(value);
      }
      find_ticks(statement.body, tick);
      find_ticks(statement.otherwise, outer);
    }
  }

  void lower(Statement& statement, Statements& after) {
    EquationSystem system(program_, lets_, statement);
    System& record = program_.systems.emplace_back(System{statement.at, statement.group});
    std::map<Variable::Kind, Stepped> by_lifetime;
    for (std::size_t i = 0; i < system.size(); ++i) {
      auto& [variable, value] = statement.sets[i];
      const bool is_seldom = statement.count != none;
      const Variable::Kind lifetime =
          is_seldom ? program_.variables[variable].kind : Variable::Kind::state;
      if (!by_lifetime.contains(lifetime)) {
        const NodeId h = is_seldom ? time_since_tick(statement, lifetime, after) : dt_;
        by_lifetime[lifetime] = step_under_switches(system, program_.integrator_of(variable), h);
      }
      const Stepped& stepped = by_lifetime.at(lifetime);
      value = with_propagators_kept(stepped.values[i], statement);
      record.variables.emplace_back(
          variable, stepped.methods.empty() ? System::Method::exact : stepped.methods[i]);
      const NodeId slow = may_be_slow(system, i);
      NodeId& slow_if = program_.variables[variable].slow_if;
      slow_if = slow_if == none ? slow : graph_.make(Op::logical_or, slow_if, slow);
    }
    statement.kind = Statement::Kind::assign;
    statement.integrates = true;
    statement.count = none;
  }

  NodeId is_chosen(Integrator integrator) {
    return program_.add_switch(graph_.make(Op::equal, graph_.leaf(Op::integrator, 0),
                                           graph_.literal(static_cast<int>(integrator))));
  }

  Stepped step_under_switches(EquationSystem& system, std::optional<Integrator> declared,
                              NodeId h) {
    Stepped all = step_system(system, declared.value_or(Integrator::automatic), h);
    if (declared) return all;
    for (const auto other : {Integrator::euler, Integrator::exponential_euler, Integrator::rk4}) {
      const std::vector<NodeId> values = step_system(system, other, h).values;
      for (std::size_t i = 0; i < values.size(); ++i)
        all.values[i] = graph_.make(Op::select, is_chosen(other), values[i], all.values[i]);
    }
    return all;
  }

  /// Under `every`, a counter has the steps since the last tick. It lasts as the variable does.
  NodeId time_since_tick(const Statement& equations, Variable::Kind lifetime, Statements& after) {
    const NodeId tick = equations.count;
    const int counter = program_.add_variable(
        {lifetime, graph_[tick].members() == 0 ? outer_group : equations.group,
         "steps since tick " + std::to_string(++counters_)});
    const NodeId steps = program_.load(counter);
    const NodeId zero = graph_.literal(0);
    Builder{program_, program_.section_for(lifetime), equations.at}.assign(counter, zero);
    Builder{program_, step_start_, equations.at}.assign(
        counter, graph_.make(Op::add, steps, graph_.literal(1)));
    // A tick counts even if another condition keeps the equations from running.
    Search varies(graph_, [&](NodeId id) {
      return graph_[id].is(Operation::reads_variable) && !graph_[id].is_steady();
    });
    Builder{program_, varies(tick) ? after : step_end_, equations.at}.assign(
        counter, graph_.make(Op::select, tick, zero, steps));
    return graph_.make(Op::multiply, steps, dt_);
  }

  /// The host works out a propagator that parameters decide. One that constants decide becomes a
  /// constant itself, and all the entries of a matrix are set by one statement.
  NodeId with_propagators_kept(NodeId value, const Statement& equations) {
    return Rewriter(graph_, [&](NodeId id) {
      const Node entry = graph_[id];
      if (entry.op != Op::propagator || entry.is_fixed() || !entry.is_steady()) return none;
      const int group = entry.members() == 0 ? outer_group : equations.group;
      if (const auto known = entries_.find({group, id}); known != entries_.end())
        return known->second;
      const auto [place, is_new] = matrices_.try_emplace(
          {group, {entry.operands.begin(), entry.operands.end()}}, program_.constants.size());
      if (is_new) program_.constants.push_back({Statement::Kind::assign, equations.at, group});
      const int variable = program_.add_variable(
          {Variable::Kind::constant, group, "propagator", Variable::Role::helper,
           program_.groups[equations.group].integrator ? none : is_chosen(Integrator::automatic)});
      program_.constants[place->second].sets.push_back({variable, id});
      return entries_[{group, id}] = program_.load(variable);
    })(value);
  }

  /// Parameters can rule that out only for a variable that decays on its own, at a rate they
  /// decide.
  NodeId may_be_slow(EquationSystem& system, std::size_t i) {
    const NodeId slope = system.slope(i, i);
    if (slope == none || system.is_in_a_loop(i)) return graph_.literal(1);
    NodeId in_any_case = graph_.literal(0);
    const auto note = [&](const std::vector<NodeId>& equation) {
      if (!graph_.is(equation[1], 0))
        in_any_case = graph_.make(Op::logical_or, in_any_case,
                                  is_slow(graph_, graph_.make(Op::multiply, equation[0], dt_)));
      return in_any_case;
    };
    const bool is_known =
        system.by_cases({slope, system.changes[i]}, 1, on::anything, note) != none;
    return is_known ? in_any_case : graph_.literal(1);
  }

  Program& program_;
  Graph& graph_;
  NodeId dt_;
  Lets lets_;
  int counters_ = 0;
  std::map<int, NodeId> ticks_;  ///< By the temporary that holds a condition.
  Statements step_start_;
  Statements step_end_;
  std::map<std::pair<int, NodeId>, NodeId> entries_;                     ///< By group and node.
  std::map<std::pair<int, std::vector<NodeId>>, std::size_t> matrices_;  ///< Among the constants.
};

}  // namespace

void integrate_equations(Program& program) { EquationLowerer(program).run(); }

}  // namespace spikevote::language
