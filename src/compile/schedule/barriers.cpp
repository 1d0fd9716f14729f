// Puts a barrier wherever one thread would otherwise race with another. Every section but the step
// starts and ends with all its threads together.
//
// Before:  for cells: term = v * v        After:  for cells: term = v * v
//          sum = total(term)                      barrier for the team
//                                                 sum = total(term)

#include <utility>

#include "compile/schedule/accesses.hpp"

namespace spikevote::compile {
namespace {

/// The accesses since the block's threads last met, and since the whole team's did.
struct Pending {
  bool operator==(const Pending&) const = default;

  void add(const Pending& other) {
    in_block.add(other.in_block);
    in_team.add(other.in_team);
  }

  [[nodiscard]] Scope barrier_before(const Accesses& next) const {
    if (in_team.clash_with(next) == Scope::team) return Scope::team;
    return in_block.clash_with(next) >= Scope::block ? Scope::block : Scope::nobody;
  }

  /// The least barrier that leaves nothing pending beyond what `allowed` has.
  [[nodiscard]] Scope barrier_to_reach(const Pending& allowed) const {
    Pending both = allowed;
    both.add(*this);
    if (both.in_team != allowed.in_team) return Scope::team;
    return both.in_block != allowed.in_block ? Scope::block : Scope::nobody;
  }

  Accesses in_block;
  Accesses in_team;
};

class BarrierPlacer {
 public:
  explicit BarrierPlacer(const Plan& plan) : plan_(plan) {}

  /// A step follows a step, so it must allow for all that it leaves pending itself.
  Loops step(const Loops& loops) {
    for (;; before_step_.add(pending_)) {
      pending_ = before_step_;
      Loops placed = with_barriers(loops);
      if (pending_.barrier_to_reach(before_step_) == Scope::nobody) return placed;
    }
  }

  Loops section(const Loops& loops) {
    pending_ = {};
    Loops placed = with_barriers(loops);
    meet(pending_.barrier_to_reach({}), placed);
    return placed;
  }

 private:
  Loops with_barriers(const Loops& loops) {
    Loops placed;
    for (Loop loop : loops) {
      const bool is_control = loop.kind == Loop::Kind::control;
      if (is_control && loop.first().is_loop()) {
        place_around(loop, placed);
      } else {
        take(loop, placed);
        if (is_control) place_in_branch(loop);
      }
      placed.push_back(std::move(loop));
    }
    return placed;
  }

  void meet(Scope scope, Loops& placed) {
    if (scope == Scope::nobody) return;
    placed.push_back({.kind = Loop::Kind::barrier, .scope = scope});
    pending_.in_block.clear();
    if (scope == Scope::team) pending_.in_team.clear();
  }

  void take(const Loop& loop, Loops& placed) {
    Accesses accesses = accesses_of(plan_, loop);
    meet(pending_.barrier_before(accesses), placed);
    // Marks can be set again once they are listed. A block meets before it uses the list, and a
    // team of several blocks takes turns between two sets of marks.
    if (loop.kind == Loop::Kind::list) accesses.erase({loop.events, Resource::Kind::marks});
    // The ring of a group with its own delays has a row to spare, so a step writes none that it
    // lists.
    if (loop.kind == Loop::Kind::list && !loop.lines.empty()) {
      const int ring = plan_.program.graph[loop.first().condition].id;
      if (plan_.program.groups[plan_.program.variables[ring].ring_of].has_own_delays())
        accesses.erase({ring});
    }
    std::erase_if(accesses, [&](const auto& item) { return is_private(item.first); });
    pending_.in_block.add(accesses);
    if (plan_.team.blocks > 1) pending_.in_team.add(accesses);
  }

  [[nodiscard]] bool is_private(Resource resource) const {
    if (resource.kind != Resource::Kind::variable) return false;
    return plan_.schedule.local.contains(resource.index) ||
           (plan_.program.group_of(resource.index).kind == Group::Kind::shared &&
            !plan_.history_rows.contains(resource.index));
  }

  void place_in_branch(Loop& branch) {
    const Pending before = pending_;
    branch.body = with_barriers(branch.body);
    // Then the networks that don't take it need no barrier for its sake.
    if (branch.first().is_rare)
      meet(plan_.team.blocks > 1 ? Scope::team : Scope::block, branch.body);
    const Pending taken = std::exchange(pending_, before);
    branch.otherwise = with_barriers(branch.otherwise);
    pending_.add(taken);
  }

  /// A run or a repeat works out its count, and then goes round `otherwise`, its condition, and the
  /// step or `body`.
  void place_around(Loop& loop, Loops& placed) {
    const bool runs = loop.first().kind == Statement::Kind::run;
    const Pending at_top = runs ? before_step_ : Pending();
    Loop count = loop;
    count.lines[0].statement.condition = none;
    Loop condition = loop;
    condition.lines[0].statement.count = none;

    meet(pending_.barrier_to_reach({}), placed);
    take(count, placed);
    const Pending counted = std::exchange(pending_, at_top);
    Pending first_time = at_top;
    first_time.add(counted);
    pending_ = first_time;
    loop.otherwise = with_barriers(loop.otherwise);
    take(condition, loop.otherwise);
    Pending after = pending_;
    after.add(first_time);

    if (runs) {
      loop.scope = pending_.barrier_to_reach(at_top);
    } else {
      loop.body = with_barriers(loop.body);
      meet(pending_.barrier_to_reach(at_top), loop.body);
    }
    pending_ = std::move(after);
  }

  const Plan& plan_;
  Pending pending_;
  Pending before_step_;
};

}  // namespace

void insert_barriers(Plan& plan) {
  if (plan.team.is_lane() || plan.team.blocks * plan.team.threads == 1) return;
  BarrierPlacer placer(plan);
  Loops& step = plan.schedule.step;
  step = placer.step(step);
  for (Loops* section : plan.schedule.sections()) {
    if (section != &step) *section = placer.section(*section);
  }
}

}  // namespace spikevote::compile
