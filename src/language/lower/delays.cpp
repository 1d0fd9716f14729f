// A delayed variable goes into a ring at the end of each step. Under a common delay the oldest row
// then comes out, and the synapses read that. Synapses with delays of their own each read their own
// row.

#include <fmt/format.h>

#include <algorithm>
#include <map>
#include <set>
#include <span>
#include <utility>

#include "language/ir/builder.hpp"
#include "language/lower/lower.hpp"

namespace spikevote::language {
namespace {

class RingAdder {
 public:
  explicit RingAdder(Program& program)
      : program_(program), graph_(program.graph), zero_(graph_.literal(0)) {}

  void run() {
    std::map<NodeId, NodeId> reads;
    // Networks that were saved in format 1 list the rings in this order, which is that of the text.
    for (NodeId id = 0; id < graph_.size(); ++id) {
      if (graph_[id].op == Op::delayed)
        reads[id] = add_ring(graph_[graph_[id].operands[0]].id, graph_[id].id);
    }
    Rewriter from_rings(graph_,
                        [&](NodeId id) { return reads.contains(id) ? reads.at(id) : none; });
    change_roots(program_, std::ref(from_rings));
    show_the_present(program_.step, {});
    std::ranges::move(step_end_, std::back_inserter(program_.step));
  }

 private:
  using Kind = Statement::Kind;

  /// Returns what the synapses read. Stored states know these variables by their names.
  NodeId add_ring(int variable, int synapses) {
    const Group& group = program_.groups[synapses];
    const Variable source = program_.variables[variable];
    const auto companion = [&](std::string_view role, int owner) {
      return program_.add_variable({source.kind, owner,
                                    fmt::format("{} {} {}", source.name, role, group.name),
                                    Variable::Role::delay});
    };
    const int ring = companion("on its way to", source.group);
    const int arrived = group.has_own_delays() ? none : companion("at", source.group);
    const int head = companion("row for", outer_group);
    program_.variables[ring].ring_of = synapses;
    program_.variables[ring].ring_head = head;
    program_.variables[ring].ring_arrival = arrived;

    const Offset at = group.delay_at;
    const NodeId now = program_.load(variable);
    const Builder first{program_, program_.section_for(source.kind), at};
    first.out.push_back({Kind::fill_ring, at, source.group, {{ring, now}}});
    if (arrived != none) first.assign(arrived, now);
    first.assign(head, zero_);

    const NodeId row = program_.load(head);
    const NodeId rows = arrived == none ? program_.load(group.delay_rows) : group.delay;
    const NodeId next = graph_.make(Op::add, row, graph_.literal(1));
    Statements turn{
        {Kind::write_ring, at, source.group, {{ring, now}}, none, row},
        {Kind::assign,
         at,
         outer_group,
         {{head, graph_.make(Op::select, graph_.make(Op::less, next, rows), next, zero_)}}}};
    if (arrived == none) {
      writes_[ring] = turn.front();
      std::ranges::move(turn, std::back_inserter(step_end_));
      return graph_.add({.op = Op::lagged,
                         .operands = {program_.load(group.delay_steps), row, rows,
                                      graph_.leaf(Op::index, on::pre)},
                         .id = ring});
    }
    const NodeId is_delayed = program_.add_switch(graph_.make(Op::less, zero_, group.delay));
    turn.push_back({.kind = Kind::read_ring,
                    .at = at,
                    .group = source.group,
                    .sets = {{arrived}},
                    .count = row,
                    .ring = ring});
    step_end_.push_back(
        {.kind = Kind::branch, .at = at, .condition = is_delayed, .body = std::move(turn)});
    return graph_.make(Op::select, is_delayed, program_.load(arrived, on::pre),
                       program_.load(variable, on::pre));
  }

  /// A synapse whose own delay is 0 reads the row that the step's end will write. So in a network
  /// that has one, that row gets the present value before it is read. `current` has the rings in
  /// which it has.
  void show_the_present(Statements& statements, std::set<int> current) {
    for (Statement& statement : std::exchange(statements, {})) {
      for (const NodeId id : graph_.schedule(statement.roots())) {
        const int ring = graph_[id].id;
        if (graph_[id].op != Op::lagged || !current.insert(ring).second) continue;
        const NodeId shortest =
            program_.load(program_.groups[program_.variables[ring].ring_of].shortest_delay);
        statements.push_back({.kind = Kind::branch,
                              .at = statement.at,
                              .condition = graph_.make(Op::equal, shortest, zero_),
                              .is_rare = true,
                              .body = {writes_.at(ring)}});
      }
      show_the_present(statement.body, current);
      show_the_present(statement.otherwise, current);
      const std::span one(&statements.emplace_back(std::move(statement)), 1);
      for_each_statement(one, [&](const Statement& inner) {
        std::erase_if(current, [&](int ring) {
          return std::ranges::count(inner.sets, graph_[writes_.at(ring).sets[0].value].id,
                                    &Assignment::variable) > 0;
        });
      });
    }
  }

  Program& program_;
  Graph& graph_;
  NodeId zero_;
  Statements step_end_;
  std::map<int, Statement> writes_;  ///< By ring, for those of own delays.
};

}  // namespace

void add_delay_rings(Program& program) { RingAdder(program).run(); }

}  // namespace spikevote::language
