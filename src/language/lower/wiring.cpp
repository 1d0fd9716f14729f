// Trying every pair takes time in proportion to the pairs. Where a `connect` or a `where` shows
// which few are worth trying, a large group tries only those.
//
//     where chance(p) and pre.i != post.i     becomes     connect by gaps [p] if pre.i != post.i
//     connect poisson(m) each                 becomes     connect by gaps [m], with repeats
//     where post.i == pre.i + 1               becomes     connect one [pre.i + 1]

#include <algorithm>

#include "language/lower/lower.hpp"

namespace spikevote::language {
namespace {

class Wirer {
 public:
  Wirer(Program& program, const Statement& written)
      : program_(program),
        graph_(program.graph),
        where_(written.condition),
        is_each_(written.rule.kind == Rule::Kind::each),
        each_(is_each_ ? written.count : graph_.literal(1)),
        tested_(written) {
    tested_.rule = {.place = written.rule.place};
    tested_.count = none;
    tested_.condition = copies(where_, each_);
  }

  Statement best() {
    const Group& group = program_.groups[tested_.group];
    const auto cells = [&](int population) {
      return graph_.parameter(program_.groups[population].cells);
    };
    NodeId pays = graph_.make(Op::less, graph_.literal(1 << 16),
                              graph_.make(Op::multiply, cells(group.from), cells(group.to)));

    std::optional<Statement> quick = one_target();
    if (!quick) quick = gaps_for_count();
    if (!quick) quick = gaps_for_where();
    if (!quick) return tested_;

    const bool draws = quick->rule.kind == Rule::Kind::gaps;
    if (const NodeId share = draws ? graph_.make(Op::multiply, quick->count, quick->slots) : none;
        draws && graph_[share].is_fixed())
      pays = graph_.both(pays, graph_.make(Op::less, share, graph_.literal(1 / 16.0)));
    pays = program_.add_switch(pays);
    if (draws && !is_each_)
      pays = graph_.both(
          pays, graph_.make(Op::logical_not, graph_.leaf(Op::has_old_wiring, on::network)));
    return {.kind = Statement::Kind::branch,
            .at = tested_.at,
            .condition = pays,
            .body = {*quick},
            .otherwise = {tested_}};
  }

 private:
  /// The synapses that a pair gets.
  NodeId copies(NodeId where, NodeId each) {
    if (graph_.is(each, 1)) return where;
    return graph_.make(Op::select, ignores_target(each) ? graph_.both(where, each) : where,
                       graph_.make(Op::round, each), graph_.literal(0));
  }

  [[nodiscard]] bool ignores_target(NodeId id) const { return (graph_[id].reach & on::cell) == 0; }

  /// Whether it is drawn for each pair, from a distribution that is the same along a row.
  [[nodiscard]] bool is_even(NodeId id, Op op) const {
    const Node& node = graph_[id];
    return node.op == op && !ignores_target(id) &&
           std::all_of(node.operands.begin() + first_argument, node.operands.end(),
                       [&](NodeId argument) { return ignores_target(argument); });
  }

  /// Null if the rest uses the same random number again, as a function's argument can.
  std::optional<Statement> gaps(NodeId draw, NodeId rest) {
    if (std::ranges::count(graph_.schedule({rest}), draw) > 0) return std::nullopt;
    const Node node = graph_[draw];
    Statement quick = tested_;
    quick.rule = {Rule::Kind::gaps, node.op == Op::poisson, node.id};
    quick.condition = rest;
    quick.count = node.operands.back();
    quick.slots = node.op == Op::binomial ? node.operands[first_argument] : graph_.literal(1);
    return quick;
  }

  std::optional<Statement> one_target() {
    const NodeId target = graph_.leaf(Op::index, on::cell);
    for (const NodeId part : graph_.conjuncts(where_)) {
      const auto [a, b, c] = graph_[part].first_three();
      if (graph_[part].op != Op::equal || (a != target && b != target) ||
          !ignores_target(a == target ? b : a))
        continue;
      Statement quick = tested_;
      quick.rule.kind = Rule::Kind::one;
      quick.count = a == target ? b : a;
      return quick;
    }
    return std::nullopt;
  }

  std::optional<Statement> gaps_for_count() {
    if (is_even(each_, Op::chance) || is_even(each_, Op::poisson) || is_even(each_, Op::binomial))
      return gaps(each_, where_);
    const Op op = graph_[each_].op;
    const auto [a, b, c] = graph_[each_].first_three();
    if ((op == Op::multiply || (op == Op::select && graph_.is(c, 0))) && is_even(a, Op::chance))
      return gaps(a, copies(where_, b));
    return op == Op::multiply && is_even(b, Op::chance) ? gaps(b, copies(where_, a)) : std::nullopt;
  }

  std::optional<Statement> gaps_for_where() {
    NodeId draw = none;
    NodeId rest = graph_.literal(1);
    for (const NodeId part : graph_.conjuncts(where_)) {
      if (draw == none && is_even(part, Op::chance)) {
        draw = part;
      } else {
        rest = graph_.both(rest, part);
      }
    }
    return draw == none ? std::nullopt : gaps(draw, copies(rest, each_));
  }

  Program& program_;
  Graph& graph_;
  NodeId where_;
  bool is_each_;
  NodeId each_;
  Statement tested_;
};

}  // namespace

void choose_wiring(Program& program) {
  for (Statement& statement : program.constants) {
    if (statement.kind == Statement::Kind::connect && statement.rule.kind <= Rule::Kind::each)
      statement = Wirer(program, statement).best();
  }
}

}  // namespace spikevote::language
