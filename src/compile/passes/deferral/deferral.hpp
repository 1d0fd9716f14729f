#pragma once

// Deferral: a synapse reads only itself, its two cells and shared values. So its statements can be
// put off, and replayed in registers from a short history of those, with the same bits and far less
// traffic. This header is all that the rest of the compiler knows of it.

#include <optional>
#include <set>

#include "compile/names.hpp"

namespace spikevote::compile {

struct Plan;

/// Synapses whose statements are put off. The step only records what they read of cells and shared
/// values. They are replayed for a row when it is needed, and for all when the history is full.
struct Deferral {
  Statements replay;  ///< These read the histories.
  std::set<int> changed;
  int steps = 0;        ///< Rows of each history.
  int recorded = none;  ///< A shared variable: the rows in use.

  /// For each presynaptic cell, whether what it recorded was ever not 0. If `none`, no row is
  /// skipped.
  int busy = none;

  /// If not `none`, a row stays busy for the trial, and none is skipped until this variable is
  /// true.
  int settled = none;

  /// A statement such as `w = clip(w + reward * e, 0, 1)`, whose driver is `reward`. While that is
  /// 0 the statement only repeats the clip, so the replay stops once that changes nothing.
  struct Idle {
    std::size_t statement;
    NodeId driver;
    bool stays_settled;  ///< Nothing but the step changes the variable.
  };
  std::optional<Idle> idle;
  bool gathers_idle = false;  ///< Of what it changes, events read only that statement's variable.

  /// The dense synapses that a thread replays together, which share what they read of their cells.
  struct Tile {
    int rows = 4;
    int columns = 1;
    int across = 0;  ///< The numbers of a warp's tiles in the group.
    int down = 0;
  };
  Tile tile;
};

/// Before:  feed: e += pre.trace * post.surprise
/// After:   place: history_1[recorded] = trace
///          action: history_2[recorded] = surprise
///          recorded += 1
///          if recorded == 32: catch up feed
void defer_synapses(Plan& plan);

/// Before:  feed: e = 0
/// After:   feed: if pre.touched: e = 0
void spare_untouched_rows(Plan& plan);

}  // namespace spikevote::compile
