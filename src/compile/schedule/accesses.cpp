#include "compile/schedule/accesses.hpp"

#include <algorithm>

namespace spikevote::compile {
namespace {

class Collector {
 public:
  Collector(const Plan& plan, const Loop& loop)
      : plan_(plan), loop_(loop), team_(plan.team.blocks > 1 ? Scope::team : Scope::block) {
    // A block has the sparse events of its own cells. Other loops over synapses are spread over the
    // whole team.
    const bool is_spread = loop.kind == Loop::Kind::synapses
                               ? loop.events == none || !is_sparse() || shares_columns(plan, loop)
                               : loop.kind == Loop::Kind::connect ||
                                     (loop.kind == Loop::Kind::gather && loop.first().outgoing);
    synapse_ = is_spread ? team_ : Scope::block;
    cell_ = loop.kind == Loop::Kind::cells ? Scope::thread : synapse_;
    if (loop.kind == Loop::Kind::list) cell_ = team_;
  }

  Accesses collect() {
    using enum Resource::Kind;
    if (loop_.kind == Loop::Kind::post) {
      // The first post of a trial throws away those of the trial before.
      all_[{loop_.first().ring, mail}].write = loop_.first().is_first_post ? team_ : Scope::thread;
    } else if (loop_.kind == Loop::Kind::list && plan_.schedule.lists[loop_.events].is_posted) {
      all_[{plan_.program.graph[loop_.first().condition].id, mail}].read = Scope::thread;
      all_[{loop_.events, list}].write = Scope::block;
      add({.count = plan_.program.graph[loop_.first().condition].operands[0]});
      return std::move(all_);
    }
    if (loop_.kind == Loop::Kind::list) {
      if (loop_.lines.empty()) all_[{loop_.events, marks}].read = team_;
      all_[{loop_.events, list}].write = Scope::block;
    } else if (loop_.events != none && plan_.schedule.lists[loop_.events].is_ring) {
      add({.condition = plan_.schedule.lists[loop_.events].condition});
    } else if (loop_.events != none) {
      all_[{loop_.events, list}].read = Scope::block;
    }
    if (is_sparse()) {
      Access& access = all_[{loop_.group, wiring}];
      (loop_.kind == Loop::Kind::connect ? access.write : access.read) = Scope::block;
    }
    for (const auto& [statement, events] : loop_.lines) {
      add(statement);
      if (events == none) continue;
      if (statement.kind == Statement::Kind::mark) {
        all_[{events, marks}].write = Scope::block;
      } else {
        all_[{events, list}].read = Scope::block;
      }
    }
    if (loop_.kind == Loop::Kind::catch_up || loop_.replays) add_replay();
    return std::move(all_);
  }

 private:
  [[nodiscard]] bool is_sparse() const {
    return loop_.group != none && plan_.program.groups[loop_.group].sparse;
  }

  /// Of a member's own value, or its postsynaptic cell's.
  [[nodiscard]] Scope scope_of(int variable) const {
    const Group::Kind kind = plan_.program.group_of(variable).kind;
    if (kind == Group::Kind::shared)
      return plan_.history_rows.contains(variable) ? Scope::block : Scope::thread;
    return kind == Group::Kind::population ? cell_ : synapse_;
  }

  void read(int variable, bool by_anyone = false) {
    if (variable != none) all_[{variable}].add({.read = by_anyone ? team_ : scope_of(variable)});
  }

  void add(const Statement& statement) {
    const Graph& graph = plan_.program.graph;
    for (const NodeId id : graph.schedule(statement.roots())) {
      const Node& node = graph[id];
      if (node.is(Operation::reads_variable))
        read(node.id, node.op == Op::element || node.op == Op::total || node.op == Op::lagged ||
                          node.members() == on::pre);
    }
    read(statement.ring);
    read(statement.mask);
    for (const Assignment& set : statement.sets)
      all_[{set.variable}].add({.write = scope_of(set.variable)});
  }

  void add_replay() {
    const Deferral& deferral = plan_.deferrals.at(loop_.group);
    for (const Statement& statement : deferral.replay) add(statement);
    for (const int variable : {deferral.recorded, deferral.busy, deferral.settled}) read(variable);
    all_[{loop_.group, Resource::Kind::stamps}].write = Scope::block;
  }

  const Plan& plan_;
  const Loop& loop_;
  Scope team_;
  Scope synapse_;
  Scope cell_;
  Accesses all_;
};

}  // namespace

Scope Accesses::clash_with(const Accesses& other) const {
  if (other.size() < size()) return other.clash_with(*this);
  const auto one_way = [](Access writer, Access user) {
    return writer.write == Scope::nobody ? Scope::nobody : std::max(writer.write, user.widest());
  };
  Scope widest = Scope::nobody;
  for (const auto& [resource, own] : *this) {
    if (const auto found = other.find(resource); found != other.end())
      widest = std::max({widest, one_way(own, found->second), one_way(found->second, own)});
  }
  return widest;
}

bool shares_columns(const Plan& plan, const Loop& loop) {
  return loop.by_column && plan.team.blocks > 1 && !plan.shape.target.gpu && !loop.sums() &&
         !loop.replays;
}

Accesses accesses_of(const Plan& plan, const Loop& loop) { return Collector(plan, loop).collect(); }

Accesses accesses_of(const Plan& plan, std::span<const Loop> loops) {
  Accesses all;
  for_each_loop(loops, [&](const Loop& loop) { all.add(accesses_of(plan, loop)); });
  return all;
}

}  // namespace spikevote::compile
