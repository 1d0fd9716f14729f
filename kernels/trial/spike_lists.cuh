#pragma once

#include "kernels/trial/block.cuh"

namespace spikevote::gpu {

/// The input spikes, as a list for each step or for each input. A list is its length followed by
/// its entries in rising order, which fixes the order of the sums over it.
template <class Entry>
struct SpikeLists {
  [[nodiscard]] __device__ const Entry* operator[](int index) const {
    return entries + starts[index];
  }

  const Entry* entries;
  const unsigned* starts;
};

/// Calls action(lists). It is compiled for near and for far lists, which load differently.
template <class Space, class Action>
__device__ __forceinline__ void with_lists(ListPlace place, std::uint32_t starts, Action action) {
  using Entry = Space::Entry;
  const auto* offsets = Space::template near<unsigned>(starts);
  if (warp_uniform(place.near ? 1 : 0) != 0) {
    action(
        SpikeLists<Entry>{Space::template near<Entry>(layout().near_lists) + place.first, offsets});
  } else {
    action(SpikeLists<Entry>{far<Entry>(layout().far_lists) + place.first, offsets});
  }
}

template <class Space, class Action>
__device__ __forceinline__ void with_inputs_at_step(Action action) {
  with_lists<Space>(control().step_lists, layout().step_starts, action);
}

template <class Space, class Action>
__device__ __forceinline__ void with_steps_of_input(Action action) {
  with_lists<Space>(control().input_lists, layout().input_starts, action);
}

/// A bit for each spike, as [entry / 32][list]. Entry 0 is a word's highest bit.
struct SpikeBits {
  __device__ void set(int list, unsigned entry) const {
    atomicOr(words + (entry / 32 * lists + list), 0x80000000U >> (entry % 32));
  }

  [[nodiscard]] __device__ unsigned length(int list) const {
    unsigned count = 0;
#pragma unroll 4
    for (int word = 0; word < words_per_list; ++word) count += __popc(words[word * lists + list]);
    return count;
  }

  template <class Entry>
  __device__ void write(int list, Entry* out) const {
    Entry* last = out;
#pragma unroll 1
    for (int word = 0; word < words_per_list; ++word) {
      for (unsigned rest = words[word * lists + list]; rest != 0;) {
        const int bit = 31 - __clz(static_cast<int>(rest));
        rest ^= 1U << bit;
        *++last = static_cast<Entry>(32 * word + 31 - bit);
      }
    }
    *out = static_cast<Entry>(last - out);
  }

  unsigned* words;
  int lists;
  int words_per_list;
};

template <class Space>
__device__ SpikeBits bits_by_step() {
  return {Space::template near<unsigned>(layout().work), model().steps,
          divide_up(model().input_cells, 32)};
}

template <class Space>
__device__ SpikeBits bits_by_input() {
  const SpikeBits before = bits_by_step<Space>();
  return {before.words + before.lists * before.words_per_list, model().input_cells,
          divide_up(model().steps, 32)};
}

/// Turns the bits into lists: in near memory if they fit, and first those that the drive needs.
template <class Space>
__device__ void list_input_spikes() {
  using Entry = Space::Entry;
  const SpikeBits by_step = bits_by_step<Space>();
  const SpikeBits by_input = bits_by_input<Space>();
  const int active_count = control().active_input_count;
  const unsigned step_entries = control().input_entries - 1 - active_count + by_step.lists;
  const unsigned room = layout().near_list_entries;
  const ListPlace step_place{0, step_entries <= room};
  const ListPlace input_place{step_entries, step_entries + control().input_entries <= room};
  const auto entries_at = [](ListPlace place) {
    return place.first + (place.near ? Space::template near<Entry>(layout().near_lists)
                                     : far<Entry>(layout().far_lists));
  };
  Entry* step_lists = entries_at(step_place);
  Entry* input_lists = entries_at(input_place);
  if (thread_index() == 0) {
    control().step_lists = step_place;
    control().input_lists = input_place;
    *input_lists = 0;
  }

  const auto* active = Space::template near<std::uint16_t>(layout().active_inputs);
  const int lists = by_step.lists + (control().job.leg.needs_credit() ? active_count : 0);
  for (int list = thread_index(); list < lists; list += block_threads()) {
    if (list < by_step.lists) {
      const unsigned start = atomicAdd(&control().step_entries, by_step.length(list) + 1);
      Space::template near<unsigned>(layout().step_starts)[list] = start;
      by_step.write(list, step_lists + start);
    } else {
      const int input = active[list - by_step.lists];
      by_input.write(input,
                     input_lists + Space::template near<unsigned>(layout().input_starts)[input]);
    }
  }
  __syncthreads();
}

}  // namespace spikevote::gpu
