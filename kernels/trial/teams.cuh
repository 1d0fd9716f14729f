#pragma once

#include "kernels/trial/row_sum.cuh"
#include "kernels/trial/spike_lists.cuh"

namespace spikevote::gpu {

inline constexpr int warp_shift = 5;
static_assert(1 << warp_shift == warp_threads);

/// Splits some warps into teams, which each sum one span of a row at a time. Unless `Ragged`, a
/// team is a warp and a row is one span.
template <class Entry, bool Ragged>
class Teams {
 public:
  /// A list to sum over, or -1 for none, and the first cell of the span.
  struct Piece {
    int list;
    int first_cell;
  };

  __device__ Teams(SpikeLists<Entry> lists, int first_warp)
      : lists_(lists),
        shift_(Ragged ? layout().team_shift : warp_shift),
        spans_(Ragged ? ((layout().stride - 1) / Octet::size >> shift_) + 1 : 1),
        count_((block_warps() - first_warp) * warp_threads >> shift_),
        index_((thread_index() - first_warp * warp_threads) >> shift_),
        rank_(thread_index() & (threads() - 1)) {}

  static constexpr bool ragged = Ragged;

  [[nodiscard]] __device__ int threads() const { return 1 << shift_; }
  [[nodiscard]] __device__ int rank() const { return rank_; }

  /// The turns that each team needs to sum every span over this many lists.
  [[nodiscard]] __device__ int turns_for(int lists) const {
    return divide_up<unsigned>(lists * spans_, count_);
  }

  /// This team's piece of those, in one turn. Teams go span by span, so that the rows of a span
  /// stay in the cache.
  [[nodiscard]] __device__ Piece piece(int turn, int lists) const {
    const int own = turn * count_ + index_;
    if (own >= lists * spans_) return {-1, 0};
    return Ragged ? Piece{own % lists, own / lists * Octet::size << shift_} : Piece{own, 0};
  }

  /// Calls action(piece_at(turn), its list) for each turn.
  template <class PieceAt, class Action>
  __device__ void take_turns(int turns, PieceAt piece_at, Action action) const {
#pragma unroll 1
    for (int first = 0; first < turns; first += threads()) {
      // Each thread looks one turn up, so that the team needn't wait for each when it comes.
      const Piece own = first + rank() < turns ? piece_at(first + rank()) : Piece{-1, 0};
      const unsigned offset = own.list < 0 ? 0 : lists_.offset(own.list);
      const int length = own.list < 0 ? 0 : lists_.entries[offset];
      const int count = warp_uniform(min(turns - first, threads()));
#pragma unroll 1
      for (int turn = 0; turn < count; ++turn) {
        const auto now = [&](auto value) {
          return __shfl_sync(whole_warp, value, turn, threads());
        };
        action(Piece{now(own.list), Ragged ? now(own.first_cell) : 0},
               TeamList<Entry, Ragged>(lists_.entries + now(offset), now(length)));
      }
    }
  }

 private:
  SpikeLists<Entry> lists_;
  int shift_;  ///< log2 of threads().
  int spans_;  ///< In a row.
  int count_;  ///< Of teams.
  int index_;  ///< Of this thread's team.
  int rank_;   ///< Of this thread in its team.
};

/// Calls action(teams) with teams of the warps from `first_warp` on. It is compiled apart for the
/// usual case: near lists, and rows that one warp spans.
template <class Space, By Kind, class Action>
__device__ __forceinline__ void with_teams(int first_warp, Action action) {
  using Entry = Space::Entry;
  const bool usual = lists_are_near<Kind>() && layout().team_shift == warp_shift &&
                     layout().stride <= warp_threads * Octet::size;
  if (Space::one_pair && warp_uniform(usual ? 1 : 0) != 0) {
    action(Teams<Entry, false>(near_lists<Space, Kind>(), first_warp));
  } else {
    action(Teams<Entry, true>(spike_lists<Space, Kind>(), first_warp));
  }
}

}  // namespace spikevote::gpu
