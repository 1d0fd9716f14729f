#pragma once

// How one lane works on a tiny network: a member at a time, with all its arrays to itself. On a GPU
// that lane is a thread. On a CPU each number is a vector, with a lane for each network.
// gpu_basics.hpp or cpu_vectors.hpp comes before it.

#include "kernels/model/launch.hpp"

namespace spikevote::numerics {

using Lanes = int;
using Real = Value;

constexpr int warp_width = 1;
constexpr int threads = 1;
constexpr int warps = 1;
constexpr int lanes_stride = 1;

SPIKEVOTE_MATH int thread() { return 0; }
SPIKEVOTE_MATH int lane() { return 0; }
SPIKEVOTE_MATH int warp() { return 0; }
SPIKEVOTE_MATH void barrier() {}
SPIKEVOTE_MATH Lanes first_lanes() { return 0; }
SPIKEVOTE_MATH Lanes lanes_from(int first) { return first; }

/// Few cells are unrolled, so that their values can stay in registers.
template <int Cells, int First, class Action>
SPIKEVOTE_MATH void for_each_cell(int /*start*/, Action action) {
  SPIKEVOTE_UNROLL
  for (int i = 0; i < Cells; ++i) action(i, i);
}

/// A mark is a number here, since each lane has its own.
template <class M>
SPIKEVOTE_MATH void mark(Real* marks, int i, M truth) {
  marks[i] = select(truth, Real{} + 1, Real{});
}
SPIKEVOTE_MATH auto is_marked(const Real* marks, int i) { return marks[i] != 0.0F; }

/// Folds term(0) ... term(count - 1) in the language's order.
template <class Fold, class Term>
SPIKEVOTE_MATH Real fold(int count, Term term) {
  Real partial[32] = {};
  SPIKEVOTE_UNROLL_BY(32)
  for (int k = 0; k < 32; ++k) {
    if (k < count) partial[k] = Fold::pair(Real{} + Fold::identity(), term(k));
    for (int later = k + 32; later < count; later += 32)
      partial[k] = Fold::pair(partial[k], term(later));
  }
  SPIKEVOTE_UNROLL_BY(5)
  for (int half = 16; half > 0; half /= 2) {
    SPIKEVOTE_UNROLL_BY(16)
    for (int k = 0; k < half; ++k) {
      if (k + half < count) partial[k] = Fold::pair(partial[k], partial[k + half]);
    }
  }
  return partial[0];
}

}  // namespace spikevote::numerics
