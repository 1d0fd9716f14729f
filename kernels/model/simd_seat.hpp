#pragma once

// seat.hpp for a CPU that runs a network in each SIMD lane. Spare lanes repeat the last network.
//
// The lanes can't stop one by one. So a network that has any trouble is "lost": nothing of it is
// stored, and the host runs it again on its own, where it can stop.

#include "kernels/model/members.hpp"

namespace spikevote::numerics {

SPIKEVOTE_MATH float only(Value value) { return value[0]; }

template <int Results>
class Seat {
 public:
  SPIKEVOTE_MATH Seat(generated::Launch& own, int /*rank*/, int /*block*/) : launch(own) {
    for_each_network([&](int k) {
      for (int j = 0; j < 2 * Results && launch.sums != nullptr; ++j)
        sums_[j][k] = stored_sums(k)[j];
    });
  }

  [[nodiscard]] SPIKEVOTE_MATH float* memory() const { return nullptr; }
  [[nodiscard]] SPIKEVOTE_MATH Bits run() const {
    return each_lane<Bits>([&](int k) { return resident(k).run; });
  }
  SPIKEVOTE_MATH void meet() {}

  [[nodiscard]] SPIKEVOTE_MATH Value fetch(Wide offset) const {
    return each_lane([&](int k) { return resident(k).memory[offset]; });
  }
  SPIKEVOTE_MATH void put(Wide offset, Value value) const {
    for_each_network([&](int k) { resident(k).memory[offset] = value[k]; });
  }
  template <int Size>
  SPIKEVOTE_MATH void fetch(Value* own, Wide offset) const {
    for (int j = 0; j < Size; ++j) own[j] = fetch(offset + j);
  }
  template <int Size>
  SPIKEVOTE_MATH void put(Wide offset, const Value* own) const {
    for (int j = 0; j < Size; ++j) put(offset + j, own[j]);
  }

  SPIKEVOTE_MATH bool check(int variable, Rectangle members) {
    const bool found = fails(each_lane(
        [&](int k) { return has_non_finite_alone(resident(k).memory, members) ? 1.0F : 0.0F; }));
    if (found) tell({launch.first, -1, variable, -1, 0});
    return found;
  }

  template <class Code>
  [[nodiscard]] SPIKEVOTE_MATH bool fails(Code code) {
    const Word failing = ballot(code != 0.0F) & everyone();
    if (launch.count == 1 || failing == 0) return failing != 0;
    launch.lost |= failing;
    return launch.lost == everyone();
  }
  SPIKEVOTE_MATH void stop(int trial, int check, float code) const {
    tell({launch.first, trial, -1, check, code});
  }

  SPIKEVOTE_MATH void note(int trial, int result, Value value, Value counts) {
    for (int k = 0; k < launch.count && launch.log != nullptr; ++k) {
      float* line =
          launch.log + 2 * ((static_cast<Wide>(k) * launch.trials + trial) * Results + result);
      line[0] = value[k];
      line[1] = counts[k];
    }
    for (int k = 0; k < launch.count && launch.sums != nullptr; ++k) {
      if (counts[k] == 0) continue;
      sums_[2 * result][k] += value[k];
      sums_[2 * result + 1][k] += 1;
    }
  }

  SPIKEVOTE_MATH void count(int steps) { steps_ += steps; }
  SPIKEVOTE_MATH void leave() const {
    for_each_network([&](int k) {
      launch.steps += steps_;
      for (int j = 0; j < 2 * Results && launch.sums != nullptr; ++j)
        stored_sums(k)[j] = sums_[j][k];
    });
  }

  generated::Launch& launch;

 private:
  [[nodiscard]] SPIKEVOTE_MATH Word everyone() const { return (1U << launch.count) - 1; }
  [[nodiscard]] SPIKEVOTE_MATH const generated::Resident& resident(int k) const {
    return launch.residents[launch.first + (k < launch.count ? k : launch.count - 1)];
  }
  [[nodiscard]] SPIKEVOTE_MATH double* stored_sums(int k) const {
    return launch.sums + static_cast<Wide>(launch.first + k) * 2 * Results;
  }
  template <class Action>
  SPIKEVOTE_MATH void for_each_network(Action action) const {
    for (Word left = everyone() & ~launch.lost; left != 0; left &= left - 1)
      action(lowest_bit(left));
  }
  SPIKEVOTE_MATH void tell(generated::Trouble trouble) const {
    if (launch.count == 1) launch.troubles[(*launch.trouble_count)++] = trouble;
  }

  double sums_[2 * Results + 1][vector_width] = {};
  Wide steps_ = 0;
};

}  // namespace spikevote::numerics
