#pragma once

// How a CPU's thread visits the sparse synapses of the cells in a list. gpu_events.hpp has the same
// names, and says what they do.

#include "kernels/model/seat.hpp"
#include "kernels/model/sparse.hpp"

namespace spikevote::numerics {

template <int First, int Size, int Depth>
struct Crew {};

// What load() is given to read with.
constexpr auto read_now = [](const float* array, auto k) { return array[k]; };
constexpr auto read_soon = [](const float* array, auto k) {
  __builtin_prefetch(array + k);
  return 0.0F;
};

template <class Warps, bool InOrder, bool Packed, class Synapses, class Load, class Action,
          class Add>
SPIKEVOTE_MATH void visit_rows(Synapses synapses, const int* list, int block, Load load,
                               Action action, [[maybe_unused]] Add add) {
  const auto cuts_of = [&](int item) { return synapses.cuts_of(event(list, item), block); };
  const auto prefetch_row = [&](int item) {
    const int* cuts = cuts_of(item);
    for (int k = cuts[0]; k < cuts[1] && k < cuts[0] + 512; k += 16) {
      __builtin_prefetch(synapses.post + k);
      load(event(list, item), k, read_soon);
    }
  };
  if (list[0] > 0) prefetch_row(0);
  for (int item = 0; item < list[0]; ++item) {
    if (item + 1 < list[0]) prefetch_row(item + 1);
    const int pre = event(list, item);
    const int* cuts = cuts_of(item);
    SPIKEVOTE_UNROLL
    for (int k = cuts[0], end = cuts[1]; k < end; ++k) {
      add(action(pre, synapses.post[k], k, load(pre, k, read_now)));
    }
  }
}

/// Visits the synapses onto `post` whose ranks in the index of columns are `first` up to `end`.
template <class Synapses, class Load, class Action>
SPIKEVOTE_MATH void walk_column(Synapses synapses, int post, int first, int end, Load load,
                                Action action) {
  constexpr int ahead = 32;
  for (int rank = first - ahead; rank < end; ++rank) {
    if (rank + ahead < end)
      load(synapses.column_pre[rank + ahead], synapses.by_column[rank + ahead], read_soon);
    if (rank < first) continue;
    const int k = synapses.by_column[rank];
    const int pre = synapses.column_pre[rank];
    action(pre, post, k, load(pre, k, read_now));
  }
}

template <class Warps, class Synapses, class Load, class Action, class Add>
SPIKEVOTE_MATH void visit_columns(Synapses synapses, const int* list, int block, int share,
                                  Load load, Action action, [[maybe_unused]] Add add) {
  for (int item = 0; item < list[0]; ++item) {
    const int post = event(list, item);
    if (blocks > 1 && post / share != block) continue;
    walk_column(synapses, post, synapses.column_starts[post], synapses.column_starts[post + 1],
                load, action);
  }
}

/// Every thread takes an equal part of each column. A step has few columns, so their owners would
/// have unequal work. A thread's part also comes mostly from its own presynaptic cells, whose
/// values are in its cache.
template <class Synapses, class Load, class Action, class Add>
SPIKEVOTE_MATH void share_columns(Synapses synapses, const int* list, int block, Load load,
                                  Action action, [[maybe_unused]] Add add) {
  for (int item = 0; item < list[0]; ++item) {
    const int post = event(list, item);
    const int first = synapses.column_starts[post];
    const Wide length = synapses.column_starts[post + 1] - first;
    walk_column(synapses, post, first + static_cast<int>(length * block / blocks),
                first + static_cast<int>(length * (block + 1) / blocks), load, action);
  }
}

template <class Warps, bool InOrder, class Synapses, class Spikes, class Load, class Action,
          class Add>
SPIKEVOTE_MATH void visit_arrivals(Synapses synapses, Spikes ring, int block, Load load,
                                   Action action, Add add) {
  for (int delay = ring.rows - 1; delay >= 0; --delay) {
    const int* words = ring.row(delay);
    for (int word = 0; word < Spikes::stride; ++word) {
      for (Word bits = words[word]; bits != 0; bits &= bits - 1) {
        const int pre = 32 * word + lowest_bit(bits);
        const int* starts =
            synapses.delay_starts + (static_cast<Wide>(pre) * blocks + block) * ring.rows + delay;
        for (int place = starts[0], end = starts[1]; place < end; ++place) {
          const int k = synapses.by_delay[place];
          add(action(pre, synapses.post[k], k, load(pre, k, read_now)));
        }
      }
    }
  }
}

}  // namespace spikevote::numerics
