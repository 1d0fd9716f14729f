#pragma once

// How the rules of `connect` draw their cells, in time that follows the number of synapses. Each
// cell's draw needs no memory and no other cell's, so any thread can make it.

#include "numerics/poisson.hpp"

namespace spikevote::numerics {

/// Why a group of synapses can't be made. These stand in the place of its count, and are above any.
enum class Flaw : Word { none, too_many = 0x7f000000, too_few_cells, bad_count };

/// The most synapses in a group.
constexpr float most_synapses = 2e9F;

SPIKEVOTE_MATH bool is_count(float whole) { return whole >= 0 && whole <= most_synapses; }

/// A random order of the numbers under a power of two, by a Feistel network.
class Shuffle {
 public:
  /// It covers `size` numbers, and at least 1,024, since fewer bits would mix badly.
  SPIKEVOTE_MATH Shuffle(Words<Word> key, Wide size) : key_(key) {
    while (size > Wide{1} << bits_) ++bits_;
  }

  [[nodiscard]] SPIKEVOTE_MATH Wide size() const { return Wide{1} << bits_; }

  [[nodiscard]] SPIKEVOTE_MATH Wide at(Wide place) const {
    const Word low_bits = bits_ / 2;
    auto high = static_cast<Word>(place >> low_bits);
    auto low = static_cast<Word>(place) & ((1U << low_bits) - 1);
    const auto two_rounds = [&](Word key) {
      high ^= mixed(low + key) >> (32 - (bits_ - low_bits));
      low ^= mixed(high - key) >> (32 - low_bits);
    };
    two_rounds(key_.first);
    two_rounds(key_.second);
    two_rounds(key_.third);
    two_rounds(key_.fourth);
    return Wide{high} << low_bits | low;
  }

 private:
  SPIKEVOTE_MATH static Word mixed(Word x) {
    x = (x ^ x >> 16U) * 0x7feb352dU;
    return (x ^ x >> 15U) * 0x846ca68bU;
  }

  Words<Word> key_;
  Word bits_ = 10;
};

/// This trial's place in a random order of 0 to count - 1, which is new every `count` trials. It is
/// NaN unless the count rounds to 1 or more.
SPIKEVOTE_RARE float shuffled(Word stream_low, Word stream_high, float count, float trial,
                              float learning) {
  const bool is_size = nearest(count) >= 1 && nearest(count) <= 0x1p24F;
  if (!is_size) return not_a_number();
  const Word size = to_word(nearest(count));
  const Words<Word> name{to_word(trial) / size, size | to_word(learning) << 31U, stream_low,
                         stream_high};
  const Shuffle order(philox<10>(name), size);
  Wide place = to_word(trial) % size;
  do {
    place = order.at(place);
  } while (place >= size);
  return to_float(static_cast<Word>(place));
}

/// The random numbers of one rule for one cell.
struct Source {
  [[nodiscard]] SPIKEVOTE_MATH Words<Word> words(Wide k) const {
    return philox<10>(Words<Word>{static_cast<Word>(k), cell | static_cast<Word>(k >> 32U) << 20U,
                                  place ^ stream.low, stream.high});
  }

  Stream stream;
  Word place;
  Word cell;
};

/// Draws among the pairs of `rows` by `columns` cells, with or without replacement.
class Lottery {
 public:
  SPIKEVOTE_MATH Lottery(Source source, int rows, int columns, bool with_repeats)
      : source_(source),
        rows_(rows),
        columns_(columns),
        with_repeats_(with_repeats),
        order_(source.words(0), pairs()) {}

  /// Calls take(row, column) unless this ticket is a blank, and tells whether that took the pair.
  template <class Take>
  [[nodiscard]] SPIKEVOTE_MATH bool draw(Wide ticket, Take take) const {
    if (with_repeats_) {
      const Words<Word> four = source_.words(ticket);
      return take(below(rows_, four.first, four.second), below(columns_, four.third, four.fourth));
    }
    const Wide pair = order_.at(ticket);
    if (pair >= pairs()) return false;
    return rows_ == 1 ? take(0, static_cast<int>(pair))
                      : take(static_cast<int>(pair / columns_), static_cast<int>(pair % columns_));
  }

  /// The tickets that are worth trying. With replacement there is no end to them, unless so many
  /// have been refused that surely all will be.
  [[nodiscard]] SPIKEVOTE_MATH Wide tickets(Wide taken) const {
    if (!with_repeats_) return order_.size();
    return taken > 0 ? ~Wide{0} : 40 * pairs();
  }

  /// Goes through the tickets until `count` pairs are taken.
  template <class Take>
  [[nodiscard]] SPIKEVOTE_MATH Flaw draw_some(float count, Take take) const {
    if (!is_count(nearest(count))) return Flaw::bad_count;
    for (Wide ticket = 0, taken = 0; taken < to_word(nearest(count)); ++ticket) {
      if (ticket == tickets(taken)) return Flaw::too_few_cells;
      taken += draw(ticket, take) ? 1 : 0;
    }
    return Flaw::none;
  }

 private:
  [[nodiscard]] SPIKEVOTE_MATH Wide pairs() const { return Wide{rows_} * columns_; }

  SPIKEVOTE_MATH static int below(Word size, Word high, Word low) {
    return static_cast<int>((Wide{high} * size + high_product(low, size)) >> 32U);
  }

  Source source_;
  Word rows_;
  Word columns_;
  bool with_repeats_;
  Shuffle order_;
};

/// Calls hit(column) for the points of a Poisson process along a row, by drawing the gaps between
/// them. Each column has `slots` slots. With repeats, `chance` is the mean number of hits in a
/// slot, and otherwise the chance of its only one.
template <class Hit>
SPIKEVOTE_MATH Flaw draw_gaps(Source source, int columns, float slots, float chance,
                              bool with_repeats, Hit hit) {
  if (!is_count(nearest(slots)) || !(chance >= (with_repeats ? 0 : -infinity())))
    return Flaw::bad_count;
  const Word each = to_word(nearest(slots));
  const Wide end = Wide{each} * columns;
  if (with_repeats && chance * static_cast<float>(end) > most_synapses) return Flaw::too_many;
  const float rate = with_repeats ? chance : hazard(lesser(chance, 1.0F));
  Wide slot = 0;
  float within = 0;
  const auto goes_on = [&](Word word) {
    within += divide(-log(above_zero(word)), rate);
    const float passed = round_down(within);
    if (!(passed < 0x1p60F) || slot + static_cast<Wide>(passed) >= end) return false;
    slot += static_cast<Wide>(passed);
    hit(static_cast<int>(each == 1 ? slot : slot / each));
    within = with_repeats ? within - passed : 0;
    slot += with_repeats ? 0 : 1;
    return true;
  };
  for (Wide k = 0; rate > 0 && goes_on(source.words(k).first);) ++k;
  return Flaw::none;
}

}  // namespace spikevote::numerics
