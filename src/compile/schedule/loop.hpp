#pragma once

// A plan's statements, cut into loops over members.

#include <set>

#include <algorithm>
#include "compile/names.hpp"

namespace spikevote::compile {

/// The threads that can be involved in an access to one value, or that meet at a barrier. A thread
/// has the same cells in every loop over a population, and its own copy of each shared value.
enum class Scope : std::uint8_t { nobody, thread, block, team };

/// The cells of a population at which a condition holds. If that is a lagged spike, its ring serves
/// as the list.
struct EventList {
  int population;
  NodeId condition;
  std::set<int> prefetched;  ///< Variables of dense synapses, whose rows those cells will need.
  bool is_ring = false;
  bool is_posted = false;        ///< It is made from the spikes that the team's blocks have posted.
  bool takes_the_block = false;  ///< All its threads make it, and not one warp.
};

/// The warps that run a loop over sparse events. See kernels/model/gpu_events.hpp.
struct Crew {
  static constexpr int whole_block = 0;  ///< As its size.

  int first = 0;
  int size = 1;
  int depth = 1;
  bool packs = false;
  bool is_flat = false;       ///< The whole block takes all the events as one range.
  bool adds_in_order = true;  ///< Equal terms give the same sum in any order.
};

/// One loop over members, or one construct of control.
struct Loop {
  enum class Kind : std::uint8_t {
    shared,    ///< Statements of shared groups.
    cells,     ///< Statements of a population, with its sums over dense incoming synapses.
    list,      ///< Makes an event list from marks or, if it has a line, from a ring's row.
    post,      ///< Posts a block's spikes.
    synapses,  ///< Statements for all of a group, or for the rows or columns of a list.
    gather,    ///< A reduction over each cell's outgoing synapses, or over all its sparse ones.
    catch_up,  ///< Replays what was deferred: all of it, or a list's dense rows.
    connect,   ///< Makes a sparse group, or indexes its delays.
    control,   ///< A branch, stop, run or repeat, whose statements are in `body` and `otherwise`.
    barrier,
  };

  struct Line {
    Statement statement;
    int events = none;  ///< The list that it marks for, or whose dense rows it sums.
  };

  [[nodiscard]] const Statement& first() const { return lines.front().statement; }

  /// Whether it is that construct of control.
  [[nodiscard]] bool is(Statement::Kind construct) const {
    return kind == Kind::control && first().kind == construct;
  }

  [[nodiscard]] Statements statements() const {
    Statements all;
    for (const Line& line : lines) all.push_back(line.statement);
    return all;
  }

  [[nodiscard]] bool sums() const {
    return std::ranges::any_of(lines, [](const Line& line) {
      return line.statement.kind == Statement::Kind::gather ||
             line.statement.kind == Statement::Kind::send;
    });
  }

  Kind kind;
  int group = none;
  std::vector<Line> lines;
  int events = none;
  bool by_column = false;
  bool replays = false;         ///< Each sparse synapse first catches up.
  Scope scope = Scope::nobody;  ///< Of a barrier, or of the one that a run needs before each step.
  Crew crew;
  std::vector<Loop> body;
  std::vector<Loop> otherwise;
};

using Loops = std::vector<Loop>;

/// Calls action(loop) for each, at any depth, and outer ones first.
template <class List, class Action>
void for_each_loop(List& loops, const Action& action) {
  for (auto& loop : loops) {
    action(loop);
    for_each_loop(loop.body, action);
    for_each_loop(loop.otherwise, action);
  }
}

/// The runs among some loops and in their branches, but not in their repeats. On a GPU, these share
/// one copy of an inlined step.
inline int runs_among(const Loops& loops) {
  int runs = 0;
  for (const Loop& loop : loops) {
    if (loop.is(Statement::Kind::run)) ++runs;
    if (loop.is(Statement::Kind::branch))
      runs += runs_among(loop.body) + runs_among(loop.otherwise);
  }
  return runs;
}

struct Schedule {
  [[nodiscard]] std::array<Loops*, 5> sections() {
    return {&constants, &states, &prologue, &step, &trial};
  }
  [[nodiscard]] std::array<const Loops*, 5> sections() const {
    return {&constants, &states, &prologue, &step, &trial};
  }

  Loops constants;
  Loops states;
  Loops prologue;
  Loops step;
  Loops trial;  ///< It begins with the trial states.

  std::vector<EventList> lists;
  std::set<int> local;             ///< Temporaries that never leave one loop.
  std::vector<int> first_threads;  ///< For each population, the one that has a block's first cell.
};

}  // namespace spikevote::compile
