// An index is rounded, so `rates[t / 10 ms, 0]` would leave its first row after 5 ms. Such an index
// is refused.

#include <algorithm>

#include "language/check/checker.hpp"

namespace spikevote::language {
namespace {

/// What a value has of `t`. Each kind is worse in an index than the one before.
enum class Timing : std::uint8_t { untimed, whole_steps, time, fraction };

class TimingFinder {
 public:
  explicit TimingFinder(const Graph& graph) : graph_(graph) {}

  Timing of(NodeId root) {
    for (const NodeId id :
         graph_.schedule({root}, [&](NodeId id) { return known_.contains(id); })) {
      if (!known_.contains(id)) known_[id] = find(graph_[id]);
    }
    return known_.at(root);
  }

  std::map<int, Timing> variables;

 private:
  [[nodiscard]] Timing find(const Node& node) const {
    if (node.op == Op::time) return Timing::time;
    if (node.op == Op::load && variables.contains(node.id)) return variables.at(node.id);
    if (!node.is(Operation::on_clock) || (node.is(Operation::jumps) && node.op != Op::remainder))
      return Timing::untimed;
    const auto [a, b, c] = node.first_three();
    if (node.op == Op::select) return std::max(known_.at(b), known_.at(c));
    if (node.op != Op::divide) return std::max(known_.at(a), known_.at(b));
    const bool by_dt = graph_[b].op == Op::parameter && graph_[b].id == dt_parameter;
    if (known_.at(a) == Timing::untimed) return Timing::untimed;
    return by_dt && known_.at(a) == Timing::time ? Timing::whole_steps : Timing::fraction;
  }

  const Graph& graph_;
  std::unordered_map<NodeId, Timing> known_{{none, Timing::untimed}};
};

}  // namespace

void Checker::check_time_indices() {
  TimingFinder timing(graph_);
  const auto check = [&](const Statement& statement) {
    for (const NodeId id : graph_.schedule(statement.roots())) {
      const Node& node = graph_[id];
      const auto is_fraction = [&](NodeId index) { return timing.of(index) >= Timing::time; };
      if ((node.op != Op::element && !node.is(Operation::reads_table)) ||
          std::ranges::none_of(node.operands, is_fraction) || !program_.objections.empty())
        continue;
      program_.objections.push_back(program_.source->cite(
          std::max(node.at, statement.at),
          "an index is rounded, so this one would change halfway through each span of time. "
          "Write t // D for the number of whole spans D that have passed"));
    }
    for (const auto& [variable, value] : statement.sets) {
      // A variable that merely grows with time, such as a position, may well mean the nearest row.
      const bool is_temporary = program_.variables[variable].kind == Variable::Kind::temporary;
      if (statement.kind == Statement::Kind::assign &&
          (is_temporary || timing.of(value) == Timing::fraction))
        timing.variables[variable] = timing.of(value);
    }
  };
  for (const Statements* section : {&program_.step, &program_.trial})
    for_each_statement(*section, check);
}

}  // namespace spikevote::language
