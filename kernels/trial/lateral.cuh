#pragma once

// The lateral sum is a convolution of the spikes with the hat. The integer matrix unit does it
// exactly, at a cost that does not grow with the number of spikes.
//
// The spikes are bytes on a ring that repeats `reach` cells at each end. For the 32 cells of a
// warp, row g of matrix A is the 16 bytes from cell 4 g on. Columns 2 q and 2 q + 1 of matrix B are
// the low and the high bytes of the taps, shifted by q. Then the unit leaves both halves of the sum
// for cell 4 g + q with thread 4 g + q. Each further chunk moves 16 cells along the hat.

#include "kernels/trial/block.cuh"

namespace spikevote::gpu {

/// Writes each thread's word of matrix B for every chunk.
template <class Space>
__device__ void prepare_hat() {
  const Lateral& lateral = model().lateral;
  auto* hat = Space::template near<unsigned>(layout().hat);
  const int column = lane_index() / 4;
  for (int chunk = warp_index(); chunk < layout().hat_chunks; chunk += block_warps()) {
    const int offset = 16 * chunk + 4 * (lane_index() % 4) - column / 2 - lateral.reach;
    unsigned word = 0;
    for (int k = 0; k < 4; ++k) {
      const auto tap = static_cast<unsigned>(lateral.tap(offset + k));
      word |= (column % 2 == 0 ? tap % 256 : tap / 256) << (8 * k);
    }
    hat[chunk * warp_threads + lane_index()] = word;
  }
}

/// One cell's view of the spikes. Even and odd steps use two rings, so a step needs one barrier.
/// The rings alternate word by word, which keeps the distance between them constant.
template <class Space>
class LateralLink {
 public:
  LateralLink() = default;

  __device__ explicit LateralLink(int cell)
      : hat_(Space::template near<unsigned>(layout().hat) + lane_index()),
        chunks_(layout().hat_chunks),
        real_(cell < model().action_cells) {
    const int cells = model().action_cells;
    const int reach = model().lateral.reach;
    auto* rings = Space::template near<std::uint8_t>(layout().ring);
    const auto byte = [&](unsigned place) { return rings + (place / 4 * 8 + place % 4); };
    own_ = byte(reach + cell);
    repeat_ = byte(reach + cell + (cell < reach ? cells : 0) - (cell >= cells - reach ? cells : 0));
    window_ = reinterpret_cast<const unsigned*>(byte(cell / 4 * 4 + cell % 4 * 4));
#pragma unroll
    for (int k = 0; k < hat_chunk_group; ++k) first_taps_[k] = hat_[k * warp_threads];
  }

  __device__ void publish(int parity, bool spiked) const {
    if (real_) own_[4 * parity] = repeat_[4 * parity] = spiked ? 1 : 0;
  }

  /// The whole warp must call this, after a barrier that follows publish().
  [[nodiscard]] __device__ float tap_sum(int parity) const {
    int2 sum{};
    add_group(sum, window_ + parity, first_taps_, 1);
#pragma unroll 1
    for (int chunk = hat_chunk_group; chunk < chunks_; chunk += hat_chunk_group) {
      add_group(sum, window_ + parity + 8 * chunk, hat_ + chunk * warp_threads, warp_threads);
    }
    return static_cast<float>(sum.x + 256 * sum.y);
  }

 private:
  __device__ static void add_group(int2& sum, const unsigned* spikes, const unsigned* taps,
                                   int tap_stride) {
    uint2 operands[hat_chunk_group];
#pragma unroll
    for (int k = 0; k < hat_chunk_group; ++k) operands[k] = {spikes[8 * k], taps[tap_stride * k]};
#pragma unroll
    for (const uint2 pair : operands) {
      asm volatile("mma.sync.aligned.m8n8k16.row.col.s32.u8.u8.s32 {%0, %1}, {%2}, {%3}, {%0, %1};"
                   : "+r"(sum.x), "+r"(sum.y)
                   : "r"(pair.x), "r"(pair.y));
    }
  }

  std::uint8_t* own_;
  std::uint8_t* repeat_;
  const unsigned* window_;
  const unsigned* hat_;
  unsigned first_taps_[hat_chunk_group];
  int chunks_;
  bool real_;
};

}  // namespace spikevote::gpu
