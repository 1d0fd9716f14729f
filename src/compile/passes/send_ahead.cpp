// Where synapses have delays of their own, a spike's row would be visited once for each delay. If
// constants and the presynaptic cell decide its terms, they are known as soon as it has fired. Then
// the row is visited once, and each term is added to a ring of the sums to come. Earlier spikes are
// added first, which is the order that the language gives such a sum.
//
// Before:  cells: input = sum(w for links if lagged spike)
// After:   links: if spike one step ago: future[head + delay - 1][post] += w
//          cells: input = future[head];  future[head] = 0
//
// No network keeps that ring. Each trial begins by filling it again from the ring of past spikes.

#include <algorithm>

#include "compile/passes/analysis.hpp"
#include "compile/plan.hpp"

namespace spikevote::compile {
namespace {

using Kind = Statement::Kind;

class Sender {
 public:
  Sender(Plan& plan, const Statement& sum)
      : plan_(plan),
        program_(plan.program),
        graph_(plan.program.graph),
        sum_(sum),
        group_(plan.program.groups[sum.group]),
        zero_(graph_.literal(0)),
        one_(graph_.literal(1)),
        delay_(program_.load(group_.delay_steps)),
        rows_(program_.load(group_.delay_rows)) {}

  bool is_possible() {
    const auto is_lagged = [&](NodeId id) { return graph_[id].op == Op::lagged; };
    for (const NodeId id : graph_.schedule(sum_.roots(), is_lagged)) {
      const Node& node = graph_[id];
      // The rings of states and of trial states have different heads, and either will do.
      if (is_lagged(id)) head_ = node.operands[1];
      if (!is_lagged(id) && !node.is_steady() &&
          (node.operands.empty() || node.is(Operation::reads_variable)))
        return false;
    }
    return head_ != none && best_gate(plan_, sending(one_, none)).kind >= Gate::Kind::event;
  }

  /// `sends` go at the start of the step, and `in_place` takes the place of the sum.
  void rewrite(Statements& sends, Statements& in_place) {
    future_ = plan_.add_scratch(group_.to, "future of " + group_.name);
    program_.variables[future_].ring_of = sum_.group;
    plan_.futures.insert(future_);
    sends.push_back(sending_from(one_));

    const NodeId has_no_delay = graph_.make(Op::equal, program_.load(group_.shortest_delay), zero_);
    in_place.push_back({.kind = Kind::branch,
                        .at = sum_.at,
                        .condition = has_no_delay,
                        .is_rare = true,
                        .body = {sending(zero_, graph_.make(Op::equal, delay_, zero_))}});
    in_place.push_back({.kind = Kind::read_ring,
                        .at = sum_.at,
                        .group = group_.to,
                        .sets = {{sum_.sets[0].variable}},
                        .count = head_,
                        .ring = future_});
    in_place.push_back({Kind::write_ring, sum_.at, group_.to, {{future_, zero_}}, none, head_});
    catch_up_with_the_past();
  }

 private:
  /// The row that is so many steps after a ring's head, for -rows < steps < rows.
  NodeId row_after(NodeId head, NodeId steps, bool is_ahead) {
    const NodeId row = graph_.make(is_ahead ? Op::add : Op::subtract, head, steps);
    if (is_ahead)
      return graph_.make(Op::select, graph_.make(Op::less, row, rows_), row,
                         graph_.make(Op::subtract, row, rows_));
    return graph_.make(Op::select, graph_.make(Op::less, row, zero_),
                       graph_.make(Op::add, row, rows_), row);
  }

  /// Sends the spikes of `age` steps ago, through the synapses at which `among` holds.
  Statement sending(NodeId age, NodeId among) {
    Statement send = sum_;
    change_roots(send, Rewriter(graph_, [&](NodeId id) {
                   const Node node = graph_[id];
                   return node.op == Op::lagged
                              ? graph_.add({.op = Op::past,
                                            .operands = {row_after(node.operands[1], age, false),
                                                         node.operands[3]},
                                            .id = node.id})
                              : none;
                 }));
    send.kind = Kind::send;
    send.sets[0].variable = future_;
    send.condition = graph_.both(send.condition, among);
    send.count = row_after(
        head_, graph_.make(Op::maximum, graph_.make(Op::subtract, delay_, age), zero_), true);
    return send;
  }

  Statement sending_from(NodeId age) {
    return sending(age, graph_.make(Op::less_equal, age, delay_));
  }

  void catch_up_with_the_past() {
    const int age = plan_.add_scratch(language::outer_group, "age");
    const auto set_age = [&](NodeId older) {
      return Statement{Kind::assign,
                       sum_.at,
                       language::outer_group,
                       {{age, graph_.make(Op::subtract, older, one_)}}};
    };
    Statements& start = program_.trial_states;
    start.push_back({Kind::fill_ring, sum_.at, group_.to, {{future_, zero_}}, none, rows_});
    start.push_back(set_age(rows_));
    start.push_back({.kind = Kind::repeat,
                     .at = sum_.at,
                     .count = graph_.make(Op::subtract, rows_, graph_.literal(2)),
                     .body = {sending_from(program_.load(age)), set_age(program_.load(age))}});
  }

  Plan& plan_;
  Program& program_;
  Graph& graph_;
  const Statement& sum_;
  const Group& group_;
  NodeId zero_;
  NodeId one_;
  NodeId delay_;
  NodeId rows_;
  NodeId head_ = none;
  int future_ = none;
};

}  // namespace

void send_spikes_ahead(Plan& plan) {
  Statements sends;
  Statements step;
  for (const Statement& statement : plan.program.step) {
    const bool is_sum =
        statement.kind == Kind::gather && statement.fold == Fold::sum && !statement.outgoing;
    std::optional<Sender> sender;
    if (is_sum && plan.program.groups[statement.group].has_own_delays())
      sender.emplace(plan, statement);
    sender && sender->is_possible() ? sender->rewrite(sends, step) : step.push_back(statement);
  }
  step.insert(step.begin(), sends.begin(), sends.end());
  plan.program.step = std::move(step);
}

}  // namespace spikevote::compile
