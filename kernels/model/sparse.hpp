#pragma once

// How generated code holds synapses that don't join all pairs: as lists, or as a mask on a dense
// matrix.

#include "kernels/model/members.hpp"

namespace spikevote::numerics {

/// Sets a mark for each pair that has a synapse.
template <class Marks, class Where>
SPIKEVOTE_MATH void connect_marks(Marks* marks, int stride, int rows, int columns, int block,
                                  Where where) {
  for (int row = block * warps + warp(); row < rows; row += blocks * warps) {
    for (int first = 0; first < columns; first += warp_width) {
      const Lanes i = lanes_from(first);
      mark(marks + static_cast<Wide>(row) * stride, i, both(below(i, columns), where(row, i)));
    }
  }
}

#if !SPIKEVOTE_ONE_LANE

/// A group of sparse synapses, in the order [pre][post]. Cells take 16 bits where they fit. An
/// array that nothing needs is null.
///
/// The postsynaptic cells are divided into `Parts` ranges for each block of the team, and each row
/// is cut at their borders. So whoever has a range meets all the events of its cells, and no
/// others.
template <class Pre, class Post, int Rows, int Parts, bool HasRepeats>
struct Sparse {
  static constexpr int parts = Parts;
  static constexpr bool has_repeats = HasRepeats;  ///< Whether a row can have a cell twice.

  /// The borders of a block's parts of a row.
  [[nodiscard]] SPIKEVOTE_MATH const int* cuts_of(int row, int block) const {
    return cuts + (static_cast<Wide>(row) * blocks + block) * Parts;
  }

  /// A synapse's presynaptic cell. Without `pre` that takes a search.
  [[nodiscard]] SPIKEVOTE_MATH int row_of(int k) const {
    return pre != nullptr ? pre[k] : first_at_least(row_starts, 1, Rows, k + 1) - 1;
  }

  int* row_starts;  ///< For each presynaptic cell, and then the end.
  int* cuts;        ///< Likewise for each part of each row.
  Pre* pre;
  Post* post;
  int* column_starts;  ///< For the postsynaptic cells, into `by_column`.
  int* by_column;      ///< In the order of a sum.
  Pre* column_pre;     ///< `pre`, in the order of `by_column`.
  int* edge_rows;      ///< In the table that they are made from.
  int* delay_starts;   ///< For each row, block and delay, into `by_delay`.
  int* by_delay;
};

/// What an event's loop reads of a synapse before it needs it.
template <int Count>
struct Loaded {
  float values[Count + 1];
};

/// A synapse's terms of some sums, and the place in their arrays that they go to.
template <int Count>
struct Terms {
  int target;
  float values[Count + 1];
};

/// A ring of past values, for synapses with delays of their own. A ring of ints has a bit for each
/// cell.
template <class T, int Stride>
struct Ring {
  [[nodiscard]] SPIKEVOTE_MATH const T* row(int delay) const {
    return start + static_cast<Wide>(head - delay + (delay > head ? rows : 0)) * Stride;
  }

  template <class D, class P>
  [[nodiscard]] SPIKEVOTE_MATH auto at(D delay, P pre) const {
    return lane_by_lane(
        [&](float own_delay, Word cell) {
          return value_in(row(index_of(own_delay)), static_cast<int>(cell));
        },
        delay, pre);
  }

  SPIKEVOTE_MATH static float value_in(const float* values, int cell) { return values[cell]; }
  SPIKEVOTE_MATH static float value_in(const int* words, int cell) {
    return number(is_marked(words, cell));
  }

  static constexpr int stride = Stride;
  const T* start;
  int head;
  int rows;
};

template <class Synapses, class K>
SPIKEVOTE_MATH auto rows_of(Synapses synapses, K synapse) {
  return index_of(lane_by_lane(
      [&](Word k) { return to_float(synapses.row_of(static_cast<int>(k))); }, synapse));
}

/// The synapses of the same pair that come before it.
template <class Synapses, class K>
SPIKEVOTE_MATH auto repeat_of(Synapses synapses, K synapse) {
  return lane_by_lane(
      [&](Word k) {
        const Word start = synapses.row_starts[synapses.row_of(static_cast<int>(k))];
        Word first = k;
        while (first > start && synapses.post[first - 1] == synapses.post[k]) --first;
        return to_float(k - first);
      },
      synapse);
}

#endif

}  // namespace spikevote::numerics
