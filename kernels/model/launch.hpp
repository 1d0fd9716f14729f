#pragma once

// What the host and a model's generated code both know. Like all of this folder it is freestanding.

#include "numerics/scalar.hpp"

namespace spikevote::generated {

using numerics::Wide;
using numerics::Word;

struct TableView {
  const float* values;
  int rows;
  int columns;
  int depth;
  const int* index;  ///< For numerics/indices.hpp, if there is one.
};

/// An array whose size is known only once parameters are, or synapses have been made.
struct Extent {
  Wide offset;
  Wide size;
};

/// A list of events has its length first, and from here on its cells in ascending order.
constexpr int first_event = 4;

/// The room that each block has for its posts. See gpu_mail.hpp.
constexpr int mail_words = 160;

/// A network in an engine's memory.
struct Resident {
  float* memory;
  Word run;
};

/// A network that has stopped, or whose state is not finite. See language::Outcome.
struct Trouble {
  Word network;
  int finished;
  int non_finite;
  int check;
  float code;
};

/// The steps that a window holds when it goes to the host.
struct Delivery {
  int end;  ///< The steps that the trial has finished.
  int steps;
  int rows;
};

/// Memory of the host's that a GPU can write while it runs. A copy of the window follows it.
struct alignas(128) Mailbox {
  Delivery delivery;
  int is_full;
};

/// Where a watched trial's steps gather: the spikes of `steps` steps, and then `rows` rows of
/// values.
struct Window {
  float* start;
  int steps;
  int rows;
  int width;                              ///< Of a row of values.
  int every;                              ///< So many steps make one.
  const Word* picks;                      ///< Of the synapses among them, like Launch::picks.
  Mailbox* mailbox;                       ///< On a GPU.
  void (*deliver)(void* task, Delivery);  ///< On a CPU.
  void* task;
};

/// The same trials for some networks that have the same parameters.
struct Launch {
  const Resident* residents;
  Word first;  ///< Among those.
  int count;
  int first_team;  ///< The networks of the launches before this one, which share its kernel.

  const float* common;  ///< The memory of one of the networks.
  const float* parameters;
  const TableView* tables;  ///< The model's, and then for each group the one that it is made from.
  const Extent* extents;
  /// Each result's value and whether it counts, by network and trial. While synapses are made, the
  /// number in each group and then the rows of each group's rings, as bits. It can be null, like
  /// the next two.
  float* log;
  double* sums;  ///< Of the same, by resident.
  /// Where each probed variable's offsets start in this same list, and end. Then those offsets.
  const Word* picks;
  float* probed;  ///< Rows of one value for each offset.
  Window window;
  Trouble* troubles;
  Word* trouble_count;
  Word* meetings;   ///< For a team of several blocks, a counter that starts at 0.
  void (*relax)();  ///< Lets a CPU's other threads run.

  Wide seed;
  Wide first_trial;
  Wide first_number;
  double dt_ms;
  int trials;

  bool checks_state;
  bool connects;  ///< False if only the constants are to be made again.
  bool has_old_wiring;
  bool in_cluster;  ///< A team's blocks can use the hardware's barrier.

  Wide steps;  ///< That the networks took together.
  Word lost;   ///< A bit for each SIMD lane whose network must run again on its own.
};

/// The words from one team's counter of meetings to the next, so that each has a cache line.
constexpr int meeting_stride = 32;

}  // namespace spikevote::generated
