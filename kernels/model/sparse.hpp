#pragma once

// How generated code makes synapses that have a `where`: as lists, or as a mask on a dense matrix.

#include "kernels/model/members.hpp"

namespace spikevote::numerics {

/// Sets a mark for each pair that has a synapse.
template <class Marks, class Where>
SPIKEVOTE_MATH void connect_marks(Marks* marks, int stride, int rows, int columns, Where where) {
  for (int row = warp(); row < rows; row += warps) {
    for (int first = 0; first < columns; first += warp_width) {
      const Lanes i = lanes_from(first);
      mark(marks + static_cast<Wide>(row) * stride, i, both(below(i, columns), where(row, i)));
    }
  }
}

#if !SPIKEVOTE_ONE_LANE

/// A group of sparse synapses, in the order [pre][post]. Cells take 16 bits where they fit.
///
/// The postsynaptic cells are divided into `Parts` ranges for each block of the team, and each row
/// is cut at their borders. So whoever has a range meets all the events of its cells, and no
/// others.
template <class Pre, class Post, int Parts>
struct Sparse {
  static constexpr int parts = Parts;

  int* row_starts;  ///< For each presynaptic cell, and then the end.
  int* cuts;        ///< Likewise for each part of each row.
  Pre* pre;
  Post* post;
  int*
      column_starts;  ///< For the postsynaptic cells, into `by_column`. Null if nothing needs them.
  int* by_column;
  Pre* column_pre;  ///< `pre`, in the order of `by_column`.
};

/// What an event's loop reads of a synapse before it needs it.
template <int Count>
struct Loaded {
  float values[Count + 1];
};

/// Turns counts, from item 1 on, into starts. Returns their sum.
SPIKEVOTE_MATH Wide add_up(int* starts, int count) {
  Wide sum = 0;
  starts[0] = 0;
  for (int k = 1; k <= count; ++k) starts[k] = static_cast<int>(sum += starts[k]);
  return sum;
}

template <class Synapses>
SPIKEVOTE_RARE void index_columns(Synapses synapses, int rows, int columns) {
  int* next = synapses.column_starts + 1;
  const auto row_by_row = [&](auto action) {
    // No two synapses of a row have the same column.
    for (int row = 0; row < rows; ++row) {
      barrier();
      for (int k = synapses.row_starts[row] + thread(); k < synapses.row_starts[row + 1];
           k += threads)
        action(k);
    }
    barrier();
  };
  for (int i = thread(); i <= columns; i += threads) next[i] = 0;
  row_by_row([&](int k) { ++next[synapses.post[k] + 1]; });
  if (thread() == 0) {
    synapses.column_starts[0] = 0;
    add_up(next, columns);
  }
  row_by_row([&](int k) {
    const int rank = next[synapses.post[k]]++;
    synapses.by_column[rank] = k;
    synapses.column_pre[rank] = synapses.pre[k];
  });
}

/// For a team of `team_blocks`, each of which has `share` of the postsynaptic cells.
template <class Synapses>
SPIKEVOTE_RARE void cut_rows(Synapses synapses, int rows, int team_blocks, int share) {
  const int parts = team_blocks * Synapses::parts;
  const Wide end = static_cast<Wide>(rows) * parts;
  for (Wide k = thread(); k < end && parts > 1; k += threads) {
    const auto border = static_cast<int>(k % parts * share / Synapses::parts);
    int low = synapses.row_starts[k / parts];
    for (int high = synapses.row_starts[k / parts + 1]; low < high;) {
      const int middle = low + (high - low) / 2;
      synapses.post[middle] < border ? low = middle + 1 : high = middle;
    }
    synapses.cuts[k] = low;
  }
  if (thread() == 0) synapses.cuts[end] = synapses.row_starts[rows];
}

/// Makes the synapses for which from(pre) and where(pre, post) hold, and reports their number. If
/// that is over `room` it makes none, and the host tries again with more.
template <class Synapses, class From, class Where>
SPIKEVOTE_MATH void connect(Synapses synapses, int rows, int columns, Wide room, float* report,
                            From from, Where where) {
  // Gives the end of a row that starts at `next`.
  const auto scan = [&](int row, int next, bool fills) {
    const int end = from(row) ? columns : 0;
    for (int first = 0; first < end; first += warp_width) {
      const Word bits =
          ballot(both(below(lanes_from(first), columns), where(row, lanes_from(first))));
      if (fills) append_members(synapses.post + next, first, bits);
      next += bits_set(bits);
    }
    return next;
  };
  for (int row = warp(); row < rows; row += warps) {
    const int count = scan(row, 0, false);
    if (lane() == 0) synapses.row_starts[row + 1] = count;
  }
  barrier();
  if (thread() == 0) {
    const Wide count = add_up(synapses.row_starts, rows);
    *report = from_bits(count < 0x7f000000 ? static_cast<Word>(count) : 0x7f000000);
    for (int row = 0; row <= rows && count > room; ++row) synapses.row_starts[row] = 0;
  }
  barrier();
  for (int row = warp(); row < rows && synapses.row_starts[rows] > 0; row += warps) {
    const int end = scan(row, synapses.row_starts[row], true);
    for (int k = synapses.row_starts[row] + lane(); k < end; k += threads / warps)
      synapses.pre[k] = row;
  }
  barrier();
  if (synapses.column_starts != nullptr) index_columns(synapses, rows, columns);
}

#endif

}  // namespace spikevote::numerics
