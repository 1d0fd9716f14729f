#pragma once

// How the blocks of a team tell each other which cells have fired, with no barrier between them.
//
// A block's post is eight words, each with the step's number in its upper half: the count of its
// spikes, and then their cells. Since every word says whether it is new, no fence is needed. More
// spikes than that go as marks, behind a fence. A block can be three posts ahead of another, so
// four are kept.

#include "kernels/model/gpu_lanes.hpp"

namespace spikevote::numerics {

constexpr int posts_kept = 4;
constexpr int post_words = 8;
static_assert(generated::mail_words == posts_kept * (post_words + warp_width));

SPIKEVOTE_MATH Word postmark(int step) { return static_cast<Word>(step) << 16U | 1U << 31U; }

SPIKEVOTE_MATH volatile Word* post_of(int* mail, int block, int step) {
  return reinterpret_cast<Word*>(mail) + (step % posts_kept * blocks + block) * post_words;
}

SPIKEVOTE_MATH volatile Word* posted_marks(int* mail, int block, int step) {
  return post_of(mail, posts_kept * blocks, 0) + (step % posts_kept * blocks + block) * warp_width;
}

/// Starts a range on its way to the L2 cache.
template <class T>
SPIKEVOTE_MATH void prefetch_range(const T* first, const T* end) {
  const auto* start = reinterpret_cast<const char*>(first) - reinterpret_cast<Wide>(first) % 16;
  const auto bytes = static_cast<int>(reinterpret_cast<const char*>(end) - start);
  if (bytes > 0) prefetch(reinterpret_cast<const float*>(start), (bytes + 15) / 16 * 4);
}

template <class Synapses, class... Arrays>
SPIKEVOTE_MATH void prefetch_row(Synapses synapses, int row, Arrays... arrays) {
  prefetch_range(synapses.cuts_of(row, 0), synapses.cuts_of(row + 1, 0));
  const int first = synapses.row_starts[row];
  const int end = synapses.row_starts[row + 1];
  prefetch_range(synapses.post + first, synapses.post + end);
  (prefetch_range(arrays + first, arrays + end), ...);
}

/// Posts the block's `Share` of a row of marks, which `step` will read. The last warp does it, and
/// calls sent(cell) for each spike. Step 0 also clears the later posts.
template <int Share, class Sent>
SPIKEVOTE_MATH void post(int* mail, const int* marks, int block, int step, Sent sent) {
  if (thread() / warp_width != warps - 1) return;
  const Word own = lane() < Share / 32 ? marks[block * (Share / 32) + lane()] : 0;
  int place = sum_before(bits_set(own));
  const int count = __shfl_sync(whole_warp, place + bits_set(own), warp_width - 1);
  if (step == 0 && lane() >= post_words)
    post_of(mail, block, lane() / post_words)[lane() % post_words] = 0;
  if (count >= post_words) {
    posted_marks(mail, block, step)[lane()] = own;
    __threadfence();
    warp_barrier();
  }
  volatile Word* words = post_of(mail, block, step);
  if (lane() == 0 || (lane() > count && lane() < post_words))
    words[lane()] = postmark(step) | count;
  for (Word bits = own; bits != 0 && ++place < post_words; bits &= bits - 1)
    words[place] = postmark(step) | (32 * lane() + lowest_bit(bits));
  for (Word bits = own; bits != 0; bits &= bits - 1)
    sent(block * Share + 32 * lane() + lowest_bit(bits));
}

/// Waits for a block's post, and returns the lower halves of its words.
SPIKEVOTE_MATH Several<Word, post_words> open_post(int* mail, int block, int step) {
  Several<Word, post_words> words{};
  for (Word stale = ~0U; stale >> 16U != 0;) {
    for (int k = 0; k < post_words; k += 4)
      asm volatile("ld.volatile.global.v4.u32 {%0, %1, %2, %3}, [%4];"
                   : "=r"(words[k]), "=r"(words[k + 1]), "=r"(words[k + 2]), "=r"(words[k + 3])
                   : "l"(post_of(mail, block, step) + k));
    stale = 0;
    for (Word& word : words.items) stale |= word ^= postmark(step);
  }
  return words;
}

/// The spikes of this thread's block, where they came as marks.
template <int Share>
SPIKEVOTE_RARE void list_posted_marks(int* next, int* mail, int step) {
  __threadfence();
  Word marks[Share / 32];
#pragma unroll
  for (int k = 0; k < Share / 32; ++k) marks[k] = posted_marks(mail, thread(), step)[k];
#pragma unroll
  for (int k = 0; k < Share / 32; ++k) {
    SPIKEVOTE_AS_WRITTEN
    for (Word bits = marks[k]; bits != 0; bits &= bits - 1)
      *next++ = thread() * Share + 32 * k + lowest_bit(bits);
  }
}

/// Lists all the blocks' spikes for this step, with a thread to a block. See list_together().
template <int Share, int Room>
SPIKEVOTE_MATH void list_posted(int* list, int* overflow, int* mail, int step) {
  static_assert(blocks <= threads);
  constexpr int readers = (blocks + warp_width - 1) / warp_width;
  const int own_warp = thread() / warp_width;
  const auto words =
      thread() < blocks ? open_post(mail, thread(), step) : Several<Word, post_words>{};
  const auto count = static_cast<int>(words[0]);
  int* counts = list + generated::first_event + Room;
  int place = own_warp < readers ? sum_before(count) : 0;
  if (lane() == warp_width - 1) counts[own_warp] = place + count;
  barrier();
  if (own_warp >= readers) return;
  int length = 0;
#pragma unroll
  for (int other = 0; other < readers; ++other) {
    length += counts[other];
    place += other < own_warp ? counts[other] : 0;
  }
  int* whole = length <= Room ? list : overflow;
  if (thread() == 0) list[0] = whole[0] = length;
  int* next = whole + generated::first_event + place;
  if (count < post_words) {
#pragma unroll
    for (int k = 1; k < post_words; ++k) {
      if (k <= count) next[k - 1] = thread() * Share + static_cast<int>(words[k]);
    }
    return;
  }
  list_posted_marks<Share>(next, mail, step);
}

}  // namespace spikevote::numerics
