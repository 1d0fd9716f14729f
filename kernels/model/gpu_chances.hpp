#pragma once

// A chance that parameters alone decide is settled for four steps at once, since they share their
// random words. A step then only tests a bit.

#include "kernels/model/members.hpp"

namespace spikevote::numerics {

/// A bit for each of the four steps from this one on.
SPIKEVOTE_RARE Word four_chances_in_full(Draw<Word> numbers, float p) {
  Word bits = 0;
  SPIKEVOTE_AS_WRITTEN
  for (int k = 0; k < 4; ++k, ++numbers.step) bits |= static_cast<Word>(chance(numbers, p)) << k;
  return bits;
}

/// The same, which the words settle unless one has the first 24 bits of p.
SPIKEVOTE_MATH Word four_chances(const Draw<Word>& numbers, float p) {
  const Word limit = min(__float2uint_rz(p * 0x1p24F), 0xffffffU) << 8U;
  const auto [a, b, c, d] = numbers.words(0);
  if (min(min(a ^ limit, b ^ limit), min(c ^ limit, d ^ limit)) <= 0xffU)
    return four_chances_in_full(numbers, p);
  return (a < limit ? 1U : 0U) | (b < limit ? 2U : 0U) | (c < limit ? 4U : 0U) |
         (d < limit ? 8U : 0U);
}

/// Those bits for a thread's own cells.
template <int Slots>
struct Outcomes {
  SPIKEVOTE_MATH void renew(int slot, const Draw<Word>& numbers, float p) {
    const Word earlier = slot % 8 == 0 ? 0 : words[slot / 8];
    words[slot / 8] = earlier | four_chances(numbers, p) << (slot % 8 * 4);
  }
  [[nodiscard]] SPIKEVOTE_MATH bool at(int slot, int step) const {
    return (opaque(words[slot / 8] >> (step & 3)) & 1U << (slot % 8 * 4)) != 0;
  }

  Word words[(Slots + 7) / 8];
};

}  // namespace spikevote::numerics
