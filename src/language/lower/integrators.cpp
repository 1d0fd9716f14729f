#include "language/lower/integrators.hpp"

#include <algorithm>
#include <span>

namespace spikevote::language {
namespace {

/// More variables than this that act on one are integrated by the midpoint rule.
constexpr std::size_t most_coupled = 32;

/// A Runge-Kutta stage starts from the slopes of the one before it, a share of the step on.
struct Stage {
  double share;
  double weight;
};
constexpr std::array euler{Stage{0, 1}};
constexpr std::array rk4{Stage{0, 1 / 6.0}, Stage{0.5, 1 / 3.0}, Stage{0.5, 1 / 3.0},
                         Stage{1, 1 / 6.0}};

class Stepper {
 public:
  using Values = EquationSystem::Values;

  Stepper(EquationSystem& system, NodeId h)
      : system_(system), graph_(system.graph), x_(system.values), h_(h) {}

  Values runge_kutta(std::span<const Stage> stages) {
    Values changes(x_.size(), graph_.literal(0));
    Values sums = changes;
    for (const auto& [share, weight] : stages) {
      Values reached = x_;
      for (std::size_t i = 0; share > 0 && i < x_.size(); ++i)
        reached[i] = plus(x_[i], times(changes[i], times(h_, share)));
      changes = changes_at(reached, share);
      for (std::size_t i = 0; i < x_.size(); ++i)
        sums[i] = plus(sums[i], times(changes[i], weight));
    }
    for (std::size_t i = 0; i < x_.size(); ++i) sums[i] = plus(x_[i], times(sums[i], h_));
    return sums;
  }

  Values exponential_euler() {
    Rewriter at_start = at(x_, 0);
    Values next;
    for (std::size_t i = 0; i < x_.size(); ++i) next.push_back(on_its_own(i, at_start));
    return next;
  }

  Stepped automatic() {
    Stepped stepped;
    Rewriter halfway = at(x_, 0.5);
    for (std::size_t i = 0; i < x_.size(); ++i) {
      const NodeId solution = solved(i, halfway);
      const bool is_exact =
          solution != none && std::ranges::none_of(system_.behind(i), [&](std::size_t j) {
            return system_.reads_time(j);
          });
      stepped.values.push_back(solution != none ? solution : by_midpoint(i));
      stepped.methods.push_back(is_exact ? System::Method::exact : System::Method::midpoint);
    }
    return stepped;
  }

 private:
  NodeId plus(NodeId a, NodeId b) { return graph_.make(Op::add, a, b); }
  NodeId minus(NodeId a, NodeId b) { return graph_.make(Op::subtract, a, b); }
  NodeId times(NodeId a, NodeId b) { return graph_.make(Op::multiply, a, b); }
  NodeId times(NodeId a, double b) { return times(a, graph_.literal(b)); }
  NodeId grown(std::size_t i, NodeId change, NodeId span) {
    return graph_.is(change, 0) ? x_[i] : plus(x_[i], times(change, span));
  }

  /// Gives expressions as they are at other values, a share of the step on.
  Rewriter at(const Values& values, double share) {
    const NodeId dt = graph_.parameter(dt_parameter);
    const NodeId start = h_ == dt ? graph_.literal(0) : minus(dt, h_);
    return system_.moved_to(values, share == 0 ? start : plus(start, times(h_, share)));
  }
  Values changes_at(const Values& values, double share) {
    Rewriter moved = at(values, share);
    Values changes = system_.changes;
    for (NodeId& change : changes) change = moved(change);
    return changes;
  }

  /// The coefficient of a variable in its own equation, or 0 if that is not linear in it.
  NodeId own_slope(std::size_t i) {
    const NodeId slope = system_.slope(i, i);
    return slope == none ? graph_.literal(0) : slope;
  }
  /// If x' = a + b x, then in the time h, x grows by x' times this.
  NodeId span(NodeId slope, NodeId h) {
    if (graph_.is(slope, 0)) return h;
    const auto in_one_case = [&](const Values& b) {
      return times(h, graph_.make(Op::exprel, times(b[0], h)));
    };
    const NodeId by_cases = system_.by_cases({slope}, 1, on::moment, in_one_case);
    return by_cases != none ? by_cases : in_one_case({slope});
  }
  /// Likewise, x's mean over the step lies x' times this from its start: h (exprel(z) - 1) / z,
  /// where z = b h. Near 0 that is taken from its series.
  NodeId span_to_mean(NodeId slope) {
    const NodeId z = times(slope, h_);
    NodeId series = graph_.literal(1 / 120.0);
    for (const double factorial : {24, 6, 2})
      series = plus(times(series, z), graph_.literal(1 / factorial));
    const NodeId quotient =
        graph_.make(Op::divide, minus(graph_.make(Op::exprel, z), graph_.literal(1)), z);
    const NodeId is_small = graph_.make(Op::less, graph_.make(Op::abs, z), graph_.literal(0.1));
    return times(h_, graph_.make(Op::select, is_small, series, quotient));
  }

  /// An exponential Euler step, for which the other variables hold still.
  NodeId on_its_own(std::size_t i, Rewriter& moved) {
    const Values equation{moved(own_slope(i)), moved(system_.changes[i])};
    const auto stepped = [&](const Values& own) { return grown(i, own[1], span(own[0], h_)); };
    const NodeId by_cases = system_.by_cases(equation, 1, on::moment, stepped);
    return by_cases != none ? by_cases : stepped(equation);
  }

  /// The exact step, if the variables behind this one form a linear system. Otherwise `none`.
  NodeId solved(std::size_t i, Rewriter& halfway) {
    const std::vector<std::size_t>& behind = system_.behind(i);
    const std::size_t n = behind.size();
    if (n == 1) return system_.slope(i, i) == none ? none : on_its_own(i, halfway);
    if (n > most_coupled) return none;
    Values matrix_and_changes;
    for (const std::size_t row : behind) {
      for (const std::size_t column : behind)
        matrix_and_changes.push_back(system_.slope(row, column));
    }
    if (std::ranges::count(matrix_and_changes, none) > 0) return none;
    for (const std::size_t row : behind)
      matrix_and_changes.push_back(halfway(system_.changes[row]));

    const auto own = static_cast<std::size_t>(std::ranges::find(behind, i) - behind.begin());
    return system_.by_cases(matrix_and_changes, n * n, on::moment, [&](const Values& linear) {
      const std::span changes = std::span(linear).subspan(n * n);
      if (graph_.is(changes[own], 0)) return x_[i];
      Node entry{Op::propagator, {linear.begin(), linear.end() - static_cast<std::ptrdiff_t>(n)}};
      entry.operands.push_back(h_);
      NodeId increment = graph_.literal(0);
      for (std::size_t j = 0; j < n; ++j) {
        entry.id = static_cast<int>(own * n + j);
        if (!graph_.is(changes[j], 0))
          increment = plus(increment, times(changes[j], graph_.add(entry)));
      }
      return plus(x_[i], increment);
    });
  }

  /// Half a step of exponential Euler. Where it costs no more, a variable goes to its mean over the
  /// step instead, so a conductance that decays within the step still has its whole effect.
  void find_middle() {
    Rewriter at_start = at(x_, 0);
    for (std::size_t i = 0; i < x_.size(); ++i) {
      const NodeId slope = at_start(own_slope(i));
      starts_.push_back(at_start(system_.changes[i]));
      const bool has_mean = graph_[slope].is_fixed() && !graph_.is(slope, 0);
      middle_.push_back(
          grown(i, starts_[i], has_mean ? span_to_mean(slope) : span(slope, times(h_, 0.5))));
    }
    at_middle_.emplace(at(middle_, 0.5));
  }

  /// Whether the variable's own growth more than doubles its slope in half a step. Only one whose
  /// equation is not linear in it can run away like that.
  NodeId runs_away(std::size_t i) {
    if (system_.slope(i, i) != none) return graph_.literal(0);
    const auto [known, is_new] = runs_away_.try_emplace(i);
    if (!is_new) return known->second;
    Values values = x_;
    values[i] = middle_[i];
    return known->second = graph_.make(Op::outgrows, at(values, 0)(system_.changes[i]), starts_[i]);
  }

  /// A whole step of exponential Euler, with the a and b of x' = a + b x as they are in the middle.
  /// If a variable behind this one runs away, the middle means nothing, and those of the start
  /// serve.
  NodeId by_midpoint(std::size_t i) {
    if (!at_middle_) find_middle();
    Rewriter& moved = *at_middle_;  // NOLINT(*-optional-access)
    const NodeId slope = moved(own_slope(i));
    NodeId change = moved(system_.changes[i]);
    if (!graph_.is(slope, 0)) change = plus(change, times(slope, minus(x_[i], middle_[i])));

    NodeId is_lost = graph_.literal(0);
    for (const std::size_t j : system_.behind(i))
      is_lost = graph_.make(Op::logical_or, is_lost, runs_away(j));
    const NodeId first_order = times(starts_[i], span(at(x_, 0)(own_slope(i)), h_));
    return plus(x_[i],
                graph_.make(Op::select, is_lost, first_order, times(change, span(slope, h_))));
  }

  EquationSystem& system_;
  Graph& graph_;
  const Values& x_;
  NodeId h_;
  Values starts_;  ///< The changes at the start of the step.
  Values middle_;
  std::optional<Rewriter> at_middle_;
  std::map<std::size_t, NodeId> runs_away_;
};

}  // namespace

Stepped step_system(EquationSystem& system, Integrator integrator, NodeId h) {
  Stepper stepper(system, h);
  if (integrator == Integrator::automatic) return stepper.automatic();
  if (integrator == Integrator::exponential_euler) return {stepper.exponential_euler()};
  return {integrator == Integrator::euler ? stepper.runge_kutta(euler) : stepper.runge_kutta(rk4)};
}

}  // namespace spikevote::language
