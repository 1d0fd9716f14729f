#pragma once

// How a GPU's warps visit the sparse synapses of the cells in a list.
//
// A step has few events, so its time goes into waiting for memory. Each loop therefore gets a crew
// of a few warps, and the loops between two barriers run side by side. A warp reads several rounds
// of 32 synapses before it works on the first.
//
// load(pre, k, read) returns what is needed of synapse k. action(pre, post, k, loaded) changes it,
// and returns its terms of any sums, which add(terms) adds. With `InOrder`, each target meets its
// terms one at a time, in the order of the list. Without, add() must be atomic.

#include "kernels/model/seat.hpp"
#include "kernels/model/sparse.hpp"

namespace spikevote::numerics {

/// `Size` warps from `First` on, each of which reads `Depth` rounds ahead.
template <int First, int Size, int Depth>
struct Crew {
  static constexpr int size = Size;
  static constexpr int depth = Depth;
  /// At least `Size` for a warp that isn't in it.
  SPIKEVOTE_MATH static int rank() { return (warp() - First) & (warps - 1); }
};

/// The places of one cell's synapses. Each lane holds one, which may be empty.
struct Stretch {
  int cell = 0;
  int first = 0;
  int end = 0;
};

struct Synapse {
  int pre;
  int post;
  int k;
};

/// Lanes that have one target take turns.
template <class Terms, class Add>
SPIKEVOTE_MATH void add_in_turn(bool is_taken, Terms terms, Add add) {
  const int earlier =
      bits_set(__match_any_sync(whole_warp, is_taken ? terms.target : -1) & ((1U << lane()) - 1));
  for (int turn = is_taken ? earlier : -1; ballot(turn >= 0) != 0; --turn) {
    if (turn == 0) add(terms);
    warp_barrier();
  }
}

/// The whole warp calls it, with or without a synapse.
template <bool InTurn, class Loaded, class Action, class Add>
SPIKEVOTE_MATH void act_and_add(bool is_taken, const Synapse& synapse, const Loaded& loaded,
                                Action action, Add add) {
  decltype(action(0, 0, 0, loaded)) terms{};
  if (is_taken) terms = action(synapse.pre, synapse.post, synapse.k, loaded);
  if (InTurn) add_in_turn(is_taken, terms, add);
  if (!InTurn && is_taken) add(terms);
}

/// Takes the first of the lanes that are left, and returns its stretch.
SPIKEVOTE_MATH Stretch take_next(Stretch own, Word& left) {
  const int next = lowest_bit(left);
  left &= left - 1;
  return {__shfl_sync(whole_warp, own.cell, next), __shfl_sync(whole_warp, own.first, next),
          __shfl_sync(whole_warp, own.end, next)};
}

/// Calls action(cell, place) at every eighth of the first 256 places of each stretch, which is
/// once in each sector of memory. The first stretch is left out, since it is needed at once.
template <class Action>
SPIKEVOTE_MATH void look_ahead(Stretch own, Action action) {
  if (blocks > 1) return;
  Word left = ballot(own.first < own.end);
  SPIKEVOTE_AS_WRITTEN
  for (left &= left - 1; left != 0;) {
    const Stretch later = take_next(own, left);
    action(later.cell, min(later.first + 8 * lane(), later.end - 1));
  }
}

/// Goes through the lanes' stretches in order, with a lane to a synapse. A lane beyond the end
/// reads the last synapse again, which is quicker than a branch.
template <int Depth, int Step, bool InOrder, bool HasRepeats, class Locate, class Load,
          class Action, class Add>
SPIKEVOTE_MATH void walk(Stretch own, Locate locate, Load load, Action action, Add add) {
  const auto read = [](const float* array, auto k) { return array[k]; };
  Stretch now;
  for (Word left = ballot(own.first < own.end); left != 0 || now.first < now.end;
       now.first += Depth * Step) {
    if (now.first >= now.end) now = take_next(own, left);
    const int first = now.first + lane();
    Synapse synapses[Depth];
    decltype(load(0, 0, read)) loaded[Depth];
#pragma unroll
    for (int round = 0; round < Depth; ++round)
      synapses[round] = locate(now.cell, min(first + round * Step, now.end - 1));
#pragma unroll
    for (int round = 0; round < Depth; ++round)
      loaded[round] = load(synapses[round].pre, synapses[round].k, read);
#pragma unroll
    for (int round = 0; round < Depth; ++round) {
      const bool is_taken = round * Step < now.end - first;
      act_and_add<(InOrder && HasRepeats)>(is_taken, synapses[round], loaded[round], action, add);
    }
    if (InOrder) warp_barrier();
  }
}

/// The last lane whose stretch starts at or before a place.
SPIKEVOTE_MATH int holder_of(int place, int own_start) {
  int holder = 0;
#pragma unroll
  for (int half = warp_width / 2; half > 0; half /= 2)
    holder += __shfl_sync(whole_warp, own_start, holder + half) <= place ? half : 0;
  return holder;
}

/// The same as walk() for short stretches, which are packed end to end.
template <int Depth, bool InOrder, class Locate, class Load, class Action, class Add>
SPIKEVOTE_MATH void walk_packed(Stretch own, Locate locate, Load load, Action action, Add add) {
  const auto read = [](const float* array, auto k) { return array[k]; };
  const int before = sum_before(own.end - own.first);
  const int total = __shfl_sync(whole_warp, before + own.end - own.first, warp_width - 1);
  for (int first = 0; first < total; first += Depth * warp_width) {
    Synapse synapses[Depth];
    decltype(load(0, 0, read)) loaded[Depth];
#pragma unroll
    for (int round = 0; round < Depth; ++round) {
      if (first + round * warp_width >= total) break;
      const int place = first + round * warp_width + lane();
      const int holder = holder_of(place, before);
      const int cell = __shfl_sync(whole_warp, own.cell, holder);
      const int k = __shfl_sync(whole_warp, own.first - before, holder) + place;
      if (place >= total) continue;
      synapses[round] = locate(cell, k);
      loaded[round] = load(synapses[round].pre, synapses[round].k, read);
    }
#pragma unroll
    for (int round = 0; round < Depth; ++round) {
      if (first + round * warp_width >= total) break;
      const bool is_taken = first + round * warp_width + lane() < total;
      act_and_add<InOrder>(is_taken, synapses[round], loaded[round], action, add);
    }
  }
}

/// Threads that take one cell's synapses, when the whole block runs a loop.
constexpr int gang = threads < 128 ? threads : 128;

/// Where other blocks hide the wait for memory, it is quicker that all the threads take each loop,
/// with a gang to a cell. For a sum the gangs read their rows side by side, and then take turns.
template <bool ByColumn, bool InOrder, class Synapses, class Load, class Action, class Add>
SPIKEVOTE_MATH void visit_together(Synapses synapses, const int* list, Load load, Action action,
                                   Add add) {
  constexpr int gangs = threads / gang;
  const int* starts = ByColumn ? synapses.column_starts : synapses.row_starts;
  const auto visit = [&](int cell, int place) {
    const int pre = ByColumn ? synapses.column_pre[place] : cell;
    const int k = ByColumn ? synapses.by_column[place] : place;
    return action(pre, ByColumn ? cell : synapses.post[k], k,
                  load(pre, k, [](const float* array, auto at) { return array[at]; }));
  };
  for (int first = 0, count = list[0]; first < count; first += gangs) {
    const int own = first + thread() / gang;
    const int cell = event(list, own < count ? own : first);
    const int end = own < count ? starts[cell + 1] : 0;
    int k = starts[cell] + thread() % gang;
    if constexpr (InOrder) {
      const auto terms = k < end ? visit(cell, k) : decltype(visit(0, 0)){};
      for (int turn = first; turn < first + gangs && turn < count; ++turn) {
        barrier();
        if (turn != own || k >= end) continue;
        add(terms);
        SPIKEVOTE_AS_WRITTEN
        for (k += gang; k < end; k += gang) add(visit(cell, k));
      }
    } else {
      SPIKEVOTE_AS_WRITTEN
      for (; k < end; k += gang) add(visit(cell, k));
    }
  }
}

/// Each warp of the crew takes some of the block's parts of each row. Without `InOrder` the crew
/// may have more warps than there are parts, and then they take turns at the rows.
template <class Warps, bool InOrder, bool Packed, class Synapses, class Load, class Action,
          class Add>
SPIKEVOTE_MATH void visit_rows(Synapses synapses, const int* list, int block, Load load,
                               Action action, Add add) {
  constexpr int pieces = Warps::size < Synapses::parts ? Warps::size : Synapses::parts;
  constexpr int parts = Synapses::parts / pieces;
  constexpr int turns = Warps::size / pieces;
  const int rank = Warps::rank();
  if (rank >= Warps::size) return;
  const auto locate = [&](int pre, int k) { return Synapse{pre, synapses.post[k], k}; };
  for (int first = rank / pieces, count = list[0]; first < count; first += turns * warp_width) {
    Stretch own;
    if (const int item = first + turns * lane(); item < count) {
      const int pre = event(list, item);
      const int* cuts = synapses.cuts_of(pre, block) + rank % pieces * parts;
      own = {pre, cuts[0], cuts[parts]};
    }
    if constexpr (Packed) {
      walk_packed<Warps::depth, InOrder>(own, locate, load, action, add);
    } else {
      look_ahead(own, [&](int pre, int k) {
        prefetch(synapses.post + k);
        load(pre, k, [](const float* array, auto at) {
          prefetch(array + at);
          return 0.0F;
        });
      });
      walk<Warps::depth, warp_width, InOrder, Synapses::has_repeats>(own, locate, load, action,
                                                                     add);
    }
  }
}

/// A block takes the columns of its own `share` of the cells, and deals their rounds out to the
/// crew.
template <class Warps, class Synapses, class Load, class Action, class Add>
SPIKEVOTE_MATH void visit_columns(Synapses synapses, const int* list, int block, int share,
                                  Load load, Action action, Add add) {
  const int rank = Warps::rank();
  if (rank >= Warps::size) return;
  const auto locate = [&](int post, int place) {
    return Synapse{synapses.column_pre[place], post, synapses.by_column[place]};
  };
  for (int first = 0, count = list[0]; first < count; first += warp_width) {
    Stretch own;
    const int post = first + lane() < count ? event(list, first + lane()) : -1;
    if (post >= 0 && (blocks == 1 || post / share == block)) {
      const int start = (rank + lane()) % Warps::size * warp_width;
      own = {post, synapses.column_starts[post] + start, synapses.column_starts[post + 1]};
    }
    look_ahead(own, [&](int /*post*/, int place) {
      prefetch(synapses.column_pre + place);
      prefetch(synapses.by_column + place);
    });
    walk<Warps::depth, Warps::size * warp_width, false, false>(own, locate, load, action, add);
  }
}

/// Each term claims its target's place in a table, and the earliest claim wins. The losers claim
/// again in the table's other half. Few terms share a place, so a few rounds do. The table has
/// `Places` zeros, before and after.
template <int Depth, int Places, class Terms, class Add>
SPIKEVOTE_MATH void add_by_claims(Word pending, const Terms* terms, int* claims, Add add) {
  constexpr int half = Places / 2;
  const auto for_pending = [&](auto action) {
#pragma unroll
    for (int round = 0; round < Depth; ++round) {
      if ((pending >> round & 1U) != 0)
        action(round, terms[round].target & (half - 1), (Depth - round) * threads - thread());
    }
  };
  for_pending([&](int /*round*/, int place, int claim) { atomicMax(claims + place, claim); });
  for (int side = 0; anywhere(pending != 0); side ^= half) {
    for_pending([&](int round, int place, int claim) {
      if (atomicCAS(claims + (place | side), claim, 0) == claim) {
        add(terms[round]);
        pending &= ~(1U << round);
      } else {
        atomicMax(claims + (place | (side ^ half)), claim);
      }
    });
  }
}

/// Where a step has hundreds of events, the whole block takes them as one range, with a thread to
/// each.
template <int Depth, int Places, bool InOrder, class Synapses, class Load, class Action, class Add>
SPIKEVOTE_MATH void visit_flat(Synapses synapses, const int* list, int block,
                               [[maybe_unused]] int* claims, Load load, Action action, Add add) {
  const auto read = [](const float* array, auto k) { return array[k]; };
  const int count = list[0];
  const auto stretch_at = [&](int item) {
    if (item >= count) return Stretch{};
    const int* cuts = synapses.cuts_of(event(list, item), block);
    return Stretch{event(list, item), cuts[0], cuts[Synapses::parts]};
  };
  Stretch next = stretch_at(lane());
  for (int item = 0; item < count; item += warp_width) {
    const Stretch own = next;
    next = stretch_at(item + warp_width + lane());
    const int before = sum_before(own.end - own.first);
    const int total = __shfl_sync(whole_warp, before + own.end - own.first, warp_width - 1);
    for (int first = 0; first < total; first += Depth * threads) {
      Synapse found[Depth];
      decltype(load(0, 0, read)) loaded[Depth];
      Word taken = 0;
#pragma unroll
      for (int round = 0; round < Depth; ++round) {
        const int place = first + round * threads + thread();
        if (place - lane() >= total) break;
        const int holder = holder_of(place, before);
        const int pre = __shfl_sync(whole_warp, own.cell, holder);
        const int k = __shfl_sync(whole_warp, own.first - before, holder) + place;
        if (place >= total) continue;
        found[round] = {pre, synapses.post[k], k};
        loaded[round] = load(pre, k, read);
        taken |= 1U << round;
      }
      decltype(action(0, 0, 0, loaded[0])) terms[Depth];
#pragma unroll
      for (int round = 0; round < Depth; ++round) {
        if ((taken >> round & 1U) == 0) continue;
        terms[round] = action(found[round].pre, found[round].post, found[round].k, loaded[round]);
        if (!InOrder) add(terms[round]);
      }
      if (InOrder) add_by_claims<Depth, Places>(taken, terms, claims, add);
    }
  }
}

/// Visits the synapses whose own delays bring them a spike now, the longest delay first. A warp
/// looks through the ring until each of its lanes has a spike, and then takes their synapses of
/// that delay.
template <class Warps, bool InOrder, class Synapses, class Spikes, class Load, class Action,
          class Add>
SPIKEVOTE_MATH void visit_arrivals(Synapses synapses, Spikes ring, int block, Load load,
                                   Action action, Add add) {
  const int rank = Warps::rank();
  if (rank >= Warps::size) return;
  const int words = ring.rows * Spikes::stride;
  const auto delay_at = [&](int word) { return ring.rows - 1 - word / Spikes::stride; };
  const auto bits_at = [&](int word) {
    return word < words ? static_cast<Word>(ring.row(delay_at(word))[word % Spikes::stride]) : 0U;
  };
  const auto locate = [&](int pre, int place) {
    return Synapse{pre, synapses.post[synapses.by_delay[place]], synapses.by_delay[place]};
  };

  constexpr int step = Warps::size * warp_width;
  int first = rank * warp_width;
  Word bits = bits_at(first + lane());
  Word ahead = bits_at(first + step + lane());
  for (int done = 0;
       first < words;) {  // `done` counts the spikes of these words that have been taken.
    int word = -1;
    int bit = 0;
    for (int held = 0; held < warp_width && first < words;) {
      int left = 0;
      if (ballot(bits != 0) != 0) {
        const int before = sum_before(bits_set(bits));
        left = __shfl_sync(whole_warp, before + bits_set(bits), warp_width - 1) - done;
        const int place = done + lane() - held;
        const int holder = holder_of(place, before);
        const Word its_bits = __shfl_sync(whole_warp, bits, holder);
        const int rank_in_word = place - __shfl_sync(whole_warp, before, holder);
        if (lane() >= held && lane() < held + left) {
          word = first + holder;
          bit = static_cast<int>(__fns(its_bits, 0, rank_in_word + 1));
        }
      }
      done += min(left, warp_width - held);
      held += left;
      if (held > warp_width) break;
      first += step;
      done = 0;
      bits = ahead;
      ahead = bits_at(first + step + lane());
    }
    Stretch own;
    if (word >= 0) {
      const int pre = 32 * (word % Spikes::stride) + bit;
      const int* starts = synapses.delay_starts +
                          (static_cast<Wide>(pre) * blocks + block) * ring.rows + delay_at(word);
      own = {pre, starts[0], starts[1]};
    }
    walk_packed<Warps::depth, InOrder>(own, locate, load, action, add);
  }
}

}  // namespace spikevote::numerics
