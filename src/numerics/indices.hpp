#pragma once

// How a network looks things up in the arrays of ints that the host has made from users' files.

#include "numerics/scalar.hpp"

namespace spikevote::numerics {

/// The first of the ascending values from `first` up to `end` that is at least `wanted`, or else
/// `end`.
template <class T>
SPIKEVOTE_MATH int first_at_least(const T* values, int first, int end, int wanted) {
  while (first < end) {
    const int middle = first + (end - first) / 2;
    static_cast<int>(values[middle]) < wanted ? first = middle + 1 : end = middle;
  }
  return first;
}

/// A table of events is four arrays, after the places at which they start.
struct EventIndex {
  enum Part : unsigned char {
    sample_starts,  ///< Where each sample's busy steps start, and then their end.
    busy_steps,     ///< The steps in which any cell fires.
    step_starts,    ///< Where each of those steps' cells start, and then their end.
    cells,          ///< In ascending order within a step, and once for each spike.
    parts
  };

  [[nodiscard]] SPIKEVOTE_MATH const int* operator[](Part part) const { return all + all[part]; }

  /// Which of the sample's busy steps this is. It is -1 for a silent one, and NaN if there is no
  /// such sample.
  [[nodiscard]] SPIKEVOTE_MATH float busy_step(float sample, int step) const {
    const bool exists = nearest(sample) >= 0 &&
                        nearest(sample) < to_float(all[busy_steps] - all[sample_starts] - 1);
    if (!exists) return not_a_number();
    const int* starts = (*this)[sample_starts] + to_word(nearest(sample));
    const int found = first_at_least((*this)[busy_steps], starts[0], starts[1], step);
    return found < starts[1] && (*this)[busy_steps][found] == step ? to_float(found - starts[0])
                                                                   : -1;
  }

  /// The spikes of each of some whole cells in that step. None of them is under `least`.
  template <class V>
  [[nodiscard]] SPIKEVOTE_MATH V spikes(float sample, float busy, V cell, float least) const {
    V count = select(both(cell >= 0.0F, busy >= -1), 0.0F, not_a_number());
    if (!(busy >= 0)) return count;
    const int* starts =
        (*this)[step_starts] + (*this)[sample_starts][to_word(nearest(sample))] + to_word(busy);
    const int* fired = (*this)[cells];
    int k = first_at_least(fired, starts[0], starts[1],
                           least > 0 ? static_cast<int>(lesser(least, 0x1p30F)) : 0);
    for (; k < starts[1] && any(to_float(fired[k]) <= cell); ++k)
      count = count + select(to_float(fired[k]) == cell, 1.0F, 0.0F);
    return count;
  }

  const int* all;
};

/// An edge list, in the order [pre][post]: where each presynaptic cell's edges start and their end,
/// and then each edge's postsynaptic cell and its row in the table.
template <class Action>
SPIKEVOTE_MATH void for_each_edge(const int* index, int cells, int pre, Action action) {
  const int* edges = index + cells + 1;
  for (Wide k = index[pre], end = index[pre + 1]; k < end; ++k)
    action(edges[2 * k], edges[2 * k + 1]);
}

}  // namespace spikevote::numerics
