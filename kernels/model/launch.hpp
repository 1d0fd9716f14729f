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

/// One network's work, and what came of it.
struct Launch {
  float* memory;
  const float* common;  ///< The memory of some network with the same parameters.
  const float* parameters;
  const TableView* tables;
  const Extent* extents;
  /// The results of each trial. While synapses are made, the number in each group, as bits.
  float* log;
  /// Where each probed variable's offsets start in this same list, and end. Then those offsets.
  const Word* picks;
  float* probed;  ///< Rows of one value for each offset.
  Wide seed;
  Wide first_trial;
  Wide first_number;
  double dt_ms;
  Word run;
  int trials;
  int every;  ///< These three are a language::StepWindow.
  int first_row;
  int rows;
  bool checks_state;
  bool connects;  ///< False if only the constants are to be made again.

  Wide steps;
  int finished;         ///< Trials.
  int non_finite = -1;  ///< These three are as in language::Job.
  int fault_check = -1;
  float fault_code;
};

}  // namespace spikevote::generated
