#pragma once

// How a team makes a group of sparse synapses, and their indices. Each rule goes through its
// synapses twice: to count those of each row, and then to fill the rows. All the team's threads
// call everything here.

#include "kernels/model/sparse.hpp"
#include "numerics/wiring.hpp"

namespace spikevote::numerics {

/// Puts a value at the root of a heap, and lets it sink to its place.
template <class T, class Key>
SPIKEVOTE_MATH void sift_down(T* heap, int root, int size, T value, Key key) {
  while (root < size / 2) {
    int child = 2 * root + 1;
    child += child + 1 < size && key(heap[child]) < key(heap[child + 1]) ? 1 : 0;
    if (key(heap[child]) <= key(value)) break;
    heap[root] = heap[child];
    root = child;
  }
  heap[root] = value;
}

/// By heapsort, which needs no memory. It is quick for values that are in order already.
template <class T, class Key>
SPIKEVOTE_MATH void sort_by(T* values, int count, Key key) {
  int sorted = 1;
  while (sorted < count && key(values[sorted - 1]) <= key(values[sorted])) ++sorted;
  if (sorted >= count) return;
  for (int root = count / 2 - 1; root >= 0; --root)
    sift_down(values, root, count, values[root], key);
  for (int end = count - 1; end > 0; --end) {
    const T last = values[end];
    values[end] = values[0];
    sift_down(values, 0, end, last, key);
  }
}

/// Turns counts, from item 1 on, into starts. Returns their sum.
SPIKEVOTE_RARE Wide add_up(int* starts, int count) {
  Wide sum = 0;
  starts[0] = 0;
  SPIKEVOTE_UNROLL
  for (int k = 1; k <= count; ++k) starts[k] = static_cast<int>(sum += starts[k]);
  return sum;
}

/// The sizes of a group.
struct Matrix {
  int rows;
  int columns;
  int share;  ///< The columns that each block has.
  Wide room;  ///< For so many synapses.
};

template <class Synapses, class Team>
class Connector {
 public:
  /// `report` gets the number of synapses, or a Flaw. If that is over the room it makes none, and
  /// the host tries again with more.
  SPIKEVOTE_MATH Connector(Synapses synapses, Team& seat, Matrix matrix, float* report)
      : all_(synapses),
        seat_(seat),
        matrix_(matrix),
        report_(report),
        next_(synapses.row_starts + 1) {}

  /// copies(pre, posts) gives each pair's synapses, as a mask unless `Counts`. A row is tried only
  /// if from(pre).
  template <bool Counts, class From, class Copies>
  SPIKEVOTE_MATH void test_pairs(From from, Copies copies) {
    in_two_passes(false, [&](bool fills) {
      for (int row = seat_.block() * warps + warp(); row < matrix_.rows; row += blocks * warps) {
        const int start = fills ? next_[row] : 0;
        Wide end = start;
        for (int first = 0, last = from(row) ? matrix_.columns : 0; first < last;
             first += warp_width) {
          end += test_columns<Counts>(row, first, copies, end, fills);
        }
        if (fills && all_.pre != nullptr) {
          for (Wide k = start + lane(); k < end; k += threads / warps) all_.pre[k] = row;
        }
        warp_barrier();
        if (lane() == 0) end_row(row, end, fills);
      }
    });
  }

  /// walk(pre, try_pair) calls try_pair(post, edge row) for some pairs of a row, and returns a
  /// Flaw.
  template <class Walk, class Copies>
  SPIKEVOTE_MATH void walk_rows(bool needs_sorting, Walk walk, Copies copies) {
    in_two_passes(needs_sorting, [&](bool fills) {
      for_each(matrix_.rows, [&](int pre) {
        Wide end = fills ? next_[pre] : 0;
        tell(walk(pre, [&](int post, int edge_row) {
          const float count = copies(pre, post, edge_row);
          if (!is_count(count)) tell(Flaw::bad_count);
          const Word made = is_count(count) ? to_word(count) : 0;
          for (Word k = 0; fills && k < made; ++k) put(end + k, pre, post, edge_row);
          end += made;
          return made > 0;
        }));
        end_row(pre, end, fills);
      });
    });
  }

  /// Each postsynaptic cell draws count(post) inputs.
  template <class Count, class Copies>
  SPIKEVOTE_MATH void draw_inputs(Source source, bool with_repeats, Count count, Copies copies) {
    in_two_passes(true, [&](bool fills) {
      for_each(matrix_.columns, [&](int post) {
        source.cell = post;
        tell(Lottery(source, 1, matrix_.rows, with_repeats)
                 .draw_some(count(post), [&](int /*row*/, int pre) {
                   return copies(pre, post, 0) != 0 && put_anywhere(pre, post, fills);
                 }));
      });
    });
  }

  /// A round tries as many tickets as there are synapses missing, so it can't take too many.
  template <class Copies>
  SPIKEVOTE_MATH void draw_pairs(const Lottery& lottery, float count, Copies copies) {
    const auto try_tickets = [&](Wide first, Wide end, bool fills) {
      int taken = 0;
      for (Wide ticket = first + seat_.block() * threads + thread(); ticket < end;
           ticket += blocks * threads)
        taken += lottery.draw(ticket,
                              [&](int pre, int post) {
                                return copies(pre, post, 0) != 0 && put_anywhere(pre, post, fills);
                              })
                     ? 1
                     : 0;
      return taken;
    };
    Wide tried = 0;
    in_two_passes(true, [&](bool fills) {
      if (fills) return static_cast<void>(try_tickets(0, tried, true));
      if (!is_count(nearest(count))) return tell(Flaw::bad_count);
      for (Wide taken = 0, wanted = to_word(nearest(count)); taken < wanted;) {
        if (tried >= lottery.tickets(taken)) return tell(Flaw::too_few_cells);
        const Wide left = lottery.tickets(taken) - tried;
        const Wide end = tried + (wanted - taken < left ? wanted - taken : left);
        if (const int own = try_tickets(tried, end, false); own > 0)
          add_in_team(all_.row_starts, own);
        tried = end;
        seat_.meet();
        taken = all_.row_starts[0];
        seat_.meet();
      }
    });
  }

  /// Puts each column in the order of a sum, and indexes each block's part of each row by its
  /// delays, which are under `rows`. `report` gets that number, and there is `room` for so many.
  SPIKEVOTE_MATH void order_delays(const float* delays, int rows, Wide room) {
    seat_.meet();
    if (seat_.leads()) *report_ = from_bits(rows);
    if (all_.column_starts != nullptr)
      sort_columns([&](int k) { return static_cast<Wide>(rows - index_of(delays[k])) << 32U | k; });
    const Wide needed = rows;
    for_each(all_.delay_starts != nullptr && needed <= room ? matrix_.rows * blocks : 0,
             [&](int piece) {
               const int* cuts = all_.cuts_of(piece / blocks, piece % blocks);
               int* next = all_.delay_starts + static_cast<Wide>(piece) * rows + 1;
               for (int k = cuts[0]; k < cuts[Synapses::parts]; ++k) ++next[index_of(delays[k])];
               for (int delay = 0, start = cuts[0]; delay < rows; ++delay) {
                 start += next[delay];
                 next[delay] = start - next[delay];
               }
               for (int k = cuts[0]; k < cuts[Synapses::parts]; ++k)
                 all_.by_delay[next[index_of(delays[k])]++] = k;
             });
    seat_.meet();
  }

 private:
  /// Tests a warp's width of a row from column `first`, and returns the number of synapses. If it
  /// `fills`, they are put from `end` on.
  template <bool Counts, class Copies>
  SPIKEVOTE_MATH Wide test_columns(int row, int first, Copies& copies, Wide end, bool fills) {
    const Lanes i = lanes_from(first);
    if constexpr (Counts) {
      const auto count = select(below(i, matrix_.columns), copies(row, i), 0.0F);
      const auto is_sound = both(count >= 0.0F, count <= 0x1p24F);
      if (any(!is_sound)) tell(any(count > 0x1p24F) ? Flaw::too_many : Flaw::bad_count);
      return append_copies(fills ? all_.post + end : nullptr, first, select(is_sound, count, 0.0F));
    } else {
      const Word bits = ballot(both(below(i, matrix_.columns), copies(row, i)));
      if (fills) append_members(all_.post + end, first, bits);
      return bits_set(bits);
    }
  }

  /// Shares out the numbers under `count`. A CPU's threads take several at once, for their caches'
  /// sake.
  template <class Action>
  SPIKEVOTE_MATH void for_each(int count, Action action) const {
    constexpr int grain = threads == 1 ? 64 : 1;
    for (int first = (seat_.block() * threads + thread()) * grain; first < count;
         first += blocks * threads * grain) {
      for (int k = first; k < first + grain && k < count; ++k) action(k);
    }
  }

  SPIKEVOTE_MATH void tell(Flaw flaw) const {
    if (flaw != Flaw::none) *report_ = from_bits(static_cast<Word>(flaw));
  }

  SPIKEVOTE_MATH void put(Wide k, int pre, int post, int edge_row) const {
    if (all_.pre != nullptr) all_.pre[k] = pre;
    all_.post[k] = post;
    if (all_.edge_rows != nullptr) all_.edge_rows[k] = edge_row;
  }

  [[nodiscard]] SPIKEVOTE_MATH bool put_anywhere(int pre, int post, bool fills) const {
    const int k = add_in_team(next_ + pre + (fills ? 0 : 1), 1);
    if (fills) put(k, pre, post, 0);
    return true;
  }

  SPIKEVOTE_MATH void end_row(int row, Wide end, bool fills) const {
    constexpr auto most = static_cast<Wide>(Flaw::too_many);
    next_[row + (fills ? 0 : 1)] = static_cast<int>(end < most ? end : most);
  }

  SPIKEVOTE_MATH void clear(int* starts, int count) {
    seat_.meet();
    for_each(count + 2, [&](int k) { starts[k] = 0; });
    seat_.meet();
  }

  /// While it counts, next_[row + 1] is a row's count. While it fills, next_[row] is where the row
  /// goes on.
  template <class Pass>
  SPIKEVOTE_MATH void in_two_passes(bool needs_sorting, Pass pass) {
    clear(all_.row_starts, matrix_.rows);
    SPIKEVOTE_AS_WRITTEN
    for (int fills = 0; fills < 2; ++fills) {
      pass(fills == 1);
      seat_.meet();
      if (fills == 1 || has_room()) continue;
      clear(all_.row_starts, matrix_.rows);
      break;
    }
    for_each(needs_sorting ? matrix_.rows : 0, [&](int row) {
      sort_by(all_.post + all_.row_starts[row], all_.row_starts[row + 1] - all_.row_starts[row],
              [](int post) { return post; });
    });
    seat_.meet();
    cut_rows();
    if (all_.column_starts != nullptr) index_columns();
    seat_.meet();
  }

  SPIKEVOTE_MATH bool has_room() {
    if (seat_.leads()) {
      all_.row_starts[0] = 0;
      const Wide count = add_up(next_, matrix_.rows);
      if (count > static_cast<Wide>(most_synapses)) tell(Flaw::too_many);
      if (to_bits(*report_) == 0) *report_ = from_bits(static_cast<Word>(count));
    }
    seat_.meet();
    return to_bits(*report_) <= matrix_.room;
  }

  SPIKEVOTE_MATH void cut_rows() const {
    constexpr int parts = blocks * Synapses::parts;
    if constexpr (parts > 1) {
      for_each(matrix_.rows * parts, [&](int k) {
        const auto border =
            static_cast<int>(static_cast<Wide>(k % parts) * matrix_.share / Synapses::parts);
        all_.cuts[k] = first_at_least(all_.post, all_.row_starts[k / parts],
                                      all_.row_starts[k / parts + 1], border);
      });
      if (seat_.leads()) all_.cuts[matrix_.rows * parts] = all_.row_starts[matrix_.rows];
    }
  }

  /// A block takes the synapses of its own columns.
  SPIKEVOTE_MATH void index_columns() {
    int* next = all_.column_starts + 1;
    const auto for_own_synapses = [&](auto action) {
      for (int row = warp(); row < matrix_.rows; row += warps) {
        const int* cuts = all_.cuts_of(row, seat_.block());
        for (int k = cuts[0] + lane(); k < cuts[Synapses::parts]; k += threads / warps) action(k);
      }
      seat_.meet();
    };
    clear(all_.column_starts, matrix_.columns);
    for_own_synapses([&](int k) { add_to(next + all_.post[k] + 1, 1); });
    if (seat_.leads()) add_up(next, matrix_.columns);
    seat_.meet();
    for_own_synapses([&](int k) { all_.by_column[add_to(next + all_.post[k], 1)] = k; });
    sort_columns([](int k) { return k; });
  }

  template <class Key>
  SPIKEVOTE_MATH void sort_columns(Key key) const {
    for_each(matrix_.columns, [&](int post) {
      const int first = all_.column_starts[post];
      const int end = all_.column_starts[post + 1];
      sort_by(all_.by_column + first, end - first, key);
      SPIKEVOTE_UNROLL
      for (int rank = first; rank < end; ++rank)
        all_.column_pre[rank] = all_.row_of(all_.by_column[rank]);
    });
  }

  Synapses all_;
  Team& seat_;
  Matrix matrix_;
  float* report_;
  int* next_;
};

}  // namespace spikevote::numerics
