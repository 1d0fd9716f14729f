#pragma once

// A team's ties to the host: its network's memory, its results and its troubles.
// simd_seat.hpp has the same names for a CPU that runs a network in each lane.

#include "kernels/model/members.hpp"

namespace spikevote::numerics {

/// Sizes are multiples of 32. If `parts` blocks share the work, this one is `part`.
SPIKEVOTE_RARE void copy(float* to, const float* from, Wide size, int part = 0, int parts = 1) {
  for (Wide first = (part * warps + warp()) * warp_width; first < size;
       first += parts * warps * warp_width)
    store(to + first, lanes_from(0), at(from + first, lanes_from(0)));
}

/// Of the members that this thread looks at.
SPIKEVOTE_RARE bool has_non_finite(const float* memory, Rectangle all) {
#if SPIKEVOTE_ONE_LANE
  return has_non_finite_alone(memory, all);
#else
  bool found = false;
  for (long long row = all.columns == 1 ? thread() : 0; row < all.rows;
       row += all.columns == 1 ? threads : 1) {
    const auto* marks = reinterpret_cast<const int*>(memory + all.marks + row * all.marks_stride);
    for (Lanes i = all.columns == 1 ? Lanes{0} : first_lanes(); i < all.columns;
         i += lanes_stride) {
      const auto is_flaw =
          both(below(i, all.columns),
               !(magnitude(at(memory + all.offset + row * all.stride, i)) < infinity()));
      found =
          found || (all.marks_stride == 0 ? any(is_flaw) : any(both(is_flaw, is_marked(marks, i))));
    }
  }
  return anywhere(found);
#endif
}

template <int Results>
class Seat {
 public:
  SPIKEVOTE_MATH Seat(generated::Launch& own, int rank, int block)
      : launch(own), rank_(rank), block_(blocks == 1 ? 0 : block) {}

  [[nodiscard]] SPIKEVOTE_MATH Word network() const { return launch.first + rank_; }
  [[nodiscard]] SPIKEVOTE_MATH float* memory() const { return launch.residents[network()].memory; }
  [[nodiscard]] SPIKEVOTE_MATH Word run() const { return launch.residents[network()].run; }
  [[nodiscard]] SPIKEVOTE_MATH int block() const { return block_; }
  [[nodiscard]] SPIKEVOTE_MATH bool leads() const { return thread() == 0 && block_ == 0; }
  /// Where the numbers of synapses go, and then those of the rings' rows.
  [[nodiscard]] SPIKEVOTE_MATH float* report(int groups) const {
    return launch.log + static_cast<Wide>(rank_) * 2 * groups;
  }

  /// A barrier for the whole team.
  SPIKEVOTE_MATH void meet() {
    if constexpr (blocks == 1) {
      barrier();
    } else {
      meet_blocks(launch, launch.meetings + rank_ * generated::meeting_stride, arrivals_ += blocks);
    }
  }

  // Between the network's memory and the team's own.
  [[nodiscard]] SPIKEVOTE_MATH float fetch(Wide offset) const { return memory()[offset]; }
  SPIKEVOTE_MATH void put(Wide offset, float value) const {
    if (leads()) memory()[offset] = value;
  }
  template <int Size, class T>
  SPIKEVOTE_MATH void fetch(T* own, Wide offset) const {
    move<Size>(reinterpret_cast<float*>(own), memory() + offset);
  }
  template <int Size>
  SPIKEVOTE_MATH void put(Wide offset, const float* own) const {
    move<Size>(memory() + offset, own);
  }

  /// Reports a state that is not finite. The first block looks at all of it.
  [[nodiscard]] SPIKEVOTE_MATH bool check(int variable, Rectangle members) const {
    const bool found = block_ == 0 && has_non_finite(memory(), members);
    if (found) tell({network(), -1, variable, -1, 0});
    return found;
  }

  /// Whether a fault's code ends the work.
  [[nodiscard]] SPIKEVOTE_MATH bool fails(float code) const { return code != 0; }
  SPIKEVOTE_MATH void stop(int trial, int check, float code) const {
    tell({network(), trial, -1, check, code});
  }

  SPIKEVOTE_MATH void note(int trial, int result, float value, float counts) const {
    if (!leads()) return;
    if (launch.log != nullptr) {
      float* line =
          launch.log + 2 * ((static_cast<Wide>(rank_) * launch.trials + trial) * Results + result);
      line[0] = value;
      line[1] = counts;
    }
    if (launch.sums == nullptr || counts == 0) return;
    double* sums = launch.sums + 2 * (static_cast<Wide>(network()) * Results + result);
    add_to(sums, static_cast<double>(value));
    add_to(sums + 1, 1.0);
  }

  SPIKEVOTE_MATH void count(int steps) {
#if SPIKEVOTE_ONE_LANE
    steps_ += steps;
#else
    if (leads()) add_to(&launch.steps, static_cast<Wide>(steps));
#endif
  }
  /// A million lanes would queue up at the counter, so those of a warp that agree add at once.
  SPIKEVOTE_MATH void leave() const {
#if SPIKEVOTE_ONE_LANE
    const Word alike =
        __match_any_sync(__match_any_sync(__activemask(), reinterpret_cast<Wide>(&launch)), steps_);
    if (lowest_bit(alike) == threadIdx.x % 32) add_to(&launch.steps, steps_ * bits_set(alike));
#endif
  }

  generated::Launch& launch;

 private:
  SPIKEVOTE_MATH void tell(generated::Trouble trouble) const {
    if (leads()) launch.troubles[add_to(launch.trouble_count, 1U)] = trouble;
  }

  template <int Size>
  SPIKEVOTE_MATH static void move(float* to, const float* from) {
#if SPIKEVOTE_ONE_LANE
    SPIKEVOTE_UNROLL
    for (int k = 0; k < Size; ++k) to[k] = from[k];
#else
    copy(to, from, Size);
#endif
  }

  int rank_;  ///< Among the launch's networks.
  int block_;
  Word arrivals_ = 0;
  Wide steps_ = 0;
};

}  // namespace spikevote::numerics
