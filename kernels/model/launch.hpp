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
};

/// An array whose size is known only once parameters are, or synapses have been made.
struct Extent {
  Wide offset;
  Wide size;
};

/// A list of events has its length first, and from here on its cells in ascending order.
constexpr int first_event = 4;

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

/// The same trials for some networks that have the same parameters.
struct Launch {
  const Resident* residents;
  Word first;  ///< Among those.
  int count;
  int first_team;  ///< The networks of the launches before this one, which share its kernel.

  const float* common;  ///< The memory of one of the networks.
  const float* parameters;
  const TableView* tables;
  const Extent* extents;
  /// Each result's value and whether it counts, by network and trial. While synapses are made, the
  /// number in each group, as bits. It can be null, like the next two.
  float* log;
  double* sums;  ///< Of the same, by resident.
  /// Where each probed variable's offsets start in this same list, and end. Then those offsets.
  const Word* picks;
  float* probed;  ///< Rows of one value for each offset.
  Trouble* troubles;
  Word* trouble_count;
  Word* meetings;   ///< For a team of several blocks, a counter that starts at 0.
  void (*relax)();  ///< Lets a CPU's other threads run.

  Wide seed;
  Wide first_trial;
  Wide first_number;
  double dt_ms;
  int trials;
  int every;  ///< These three are a language::StepWindow.
  int first_row;
  int rows;
  bool checks_state;
  bool connects;    ///< False if only the constants are to be made again.
  bool in_cluster;  ///< A team's blocks can use the hardware's barrier.

  Wide steps;  ///< That the networks took together.
  Word lost;   ///< A bit for each SIMD lane whose network must run again on its own.
};

/// The words from one team's counter of meetings to the next, so that each has a cache line.
constexpr int meeting_stride = 32;

}  // namespace spikevote::generated
