// Shares a GPU block's warps out, so that small pieces of work run side by side: each population
// starts where the last one ended, and each loop over sparse events gets a crew of its own.

#include <algorithm>
#include <cmath>
#include <numeric>

#include "compile/plan.hpp"
#include "support/portable.hpp"

namespace spikevote::compile {
namespace {

/// Loops over sparse events, with no barrier between them.
class Neighbours {
 public:
  explicit Neighbours(const Plan& plan) : plan_(plan), warps_(plan.team.warps()) {}

  void add(Loop& loop) {
    const Graph& graph = plan_.program.graph;
    Crew& crew = loop.crew;
    crew.adds_in_order = std::ranges::any_of(loop.lines, [&](const Loop::Line& line) {
      const Statement& sum = line.statement;
      return sum.kind != Statement::Kind::assign &&
             (sum.fold != Fold::sum ||
              (graph[sum.sets[0].value].reach & (on::pre | on::synapse)) != 0);
    });
    const EventList& list = plan_.schedule.lists[loop.events];
    // A cell fires in about one step of a few thousand, so only a large population has events
    // enough to keep a whole block busy.
    crew.is_flat = list.takes_the_block && !loop.by_column && !list.is_ring &&
                   1.0 * plan_.cells(list.population) * length(loop) >= 300'000;
    const bool needs_a_crew =
        list.is_ring || (crew.adds_in_order && plan_.program.groups[loop.group].has_repeats());
    // A replay is long, so it needs all the threads that it can get.
    if (crew.is_flat ||
        ((!plan_.team.has_crews || loop.replays) && !needs_a_crew && plan_.team.blocks == 1)) {
      crew.size = Crew::whole_block;
      crew.depth = plan_.team.threads > 512 ? 1 : 2;
      return;
    }
    loop.crew.size = most_warps(loop);
    loops_.push_back(&loop);
  }

  void share_out() {
    while (taken() > warps_ && halve_the_least_busy()) {
    }
    give_back_spare_warps();
    for (int next = 0; Loop* loop : loops_) {
      Crew& crew = loop->crew;
      crew.first = next % warps_;
      next += crew.size;
      choose_walk(*loop);
    }
    loops_.clear();
  }

 private:
  [[nodiscard]] int length(const Loop& loop) const {
    const Shape::Lengths& usual = plan_.shape.lengths[loop.group];
    return loop.by_column ? usual.column / plan_.team.blocks : usual.row;
  }

  /// How each warp of the crew goes through its share of a row or a column.
  void choose_walk(Loop& loop) const {
    Crew& crew = loop.crew;
    const Shape::Lengths& usual = plan_.shape.lengths[loop.group];
    const int each =
        loop.by_column ? usual.column / crew.size : usual.row / std::min(crew.size, usual.parts);
    crew.packs = !loop.by_column && each <= 16;
    crew.depth = crew.packs ? 2 : 4;
    if (crew.packs || plan_.schedule.lists[loop.events].is_ring) return;
    // The usual length is rounded to a power of 2, so it can be too low by its root.
    crew.depth = std::clamp(divide_up(each * 7 / 5, 32), 1, 4);
    // A warp that has its targets to itself needs no atomic operation.
    crew.adds_in_order |= !loop.by_column && crew.size <= usual.parts &&
                          !plan_.program.groups[loop.group].has_repeats();
  }

  [[nodiscard]] int taken() const {
    return std::accumulate(loops_.begin(), loops_.end(), 0,
                           [](int sum, const Loop* loop) { return sum + loop->crew.size; });
  }

  /// The synapses for each warp, if a population's events go with its size.
  [[nodiscard]] double load_of(const Loop* loop) const {
    const int cells = plan_.cells(plan_.schedule.lists[loop->events].population);
    return (1.0 + cells / 1000.0) * length(*loop) / loop->crew.size;
  }

  bool halve_the_least_busy() {
    Loop* least = *std::ranges::min_element(loops_, {}, [&](const Loop* loop) {
      return loop->crew.size == 1 ? HUGE_VAL : load_of(loop);
    });
    if (least->crew.size == 1) return false;
    least->crew.size /= 2;
    return true;
  }

  void give_back_spare_warps() {
    std::ranges::stable_sort(loops_, std::greater(),
                             [&](const Loop* loop) { return load_of(loop); });
    for (Loop* loop : loops_) {
      if (loop->crew.size < most_warps(*loop) && taken() + loop->crew.size <= warps_)
        loop->crew.size *= 2;
    }
  }

  /// A sum's rows must be taken in order, so only their parts can go to different warps.
  [[nodiscard]] int most_warps(const Loop& loop) const {
    if (!loop.crew.adds_in_order) return warps_;
    return plan_.schedule.lists[loop.events].is_ring ? 1 : plan_.shape.lengths[loop.group].parts;
  }

  const Plan& plan_;
  int warps_;
  std::vector<Loop*> loops_;
};

void form_crews(const Plan& plan, Loops& loops) {
  Neighbours neighbours(plan);
  for (Loop& loop : loops) {
    form_crews(plan, loop.body);
    form_crews(plan, loop.otherwise);
    if (loop.kind == Loop::Kind::barrier) neighbours.share_out();
    if (loop.kind == Loop::Kind::synapses && loop.events != none &&
        plan.program.groups[loop.group].sparse)
      neighbours.add(loop);
  }
  neighbours.share_out();
}

}  // namespace

void share_out_warps(Plan& plan) {
  int next = 0;
  for (int group = 0; group < std::ssize(plan.program.groups); ++group) {
    plan.schedule.first_threads.push_back(next);
    if (plan.program.groups[group].kind == Group::Kind::population)
      next = (next + round_up(plan.share(group), 32)) % plan.team.threads;
  }
  if (!plan.shape.target.gpu) return;
  for (EventList& list : plan.schedule.lists)
    list.takes_the_block = plan.team.has_crews && plan.cells(list.population) > 16'384;
  for (Loops* section : plan.schedule.sections()) form_crews(plan, *section);
}

}  // namespace spikevote::compile
