#pragma once

#include "kernels/trial/row_sum.cuh"
#include "kernels/trial/spike_lists.cuh"

namespace spikevote::gpu {

/// Calls action(input, cell, real, eligibility) for each octet of synapses, of the inputs that
/// spiked or of all. A warp takes an input at a time, and its threads past the row's end get cell 0
/// and real = false. All must call eligibility(), which gives G_ij = sum_t X_j(t) B_i(t).
template <class Space, class Action>
__device__ void for_each_octet(bool every_input, Action action) {
  constexpr int tile = Octet::size * warp_threads;
  const auto* active = Space::template near<std::uint16_t>(layout().active_inputs);
  const int rows = warp_uniform(every_input ? model().input_cells : control().active_input_count);
  const int stride = warp_uniform(layout().stride);
  with_steps_of_input<Space>([&](auto lists) {
    for (int first = 0; first < (Space::on_chip ? tile : stride); first += tile) {
      const bool real = first + Octet::size * lane_index() < stride;
      const int cell = real ? first + Octet::size * lane_index() : 0;
      const auto* credits = reinterpret_cast<const uint4*>(Space::activity().of(cell));
      const auto credit_at = [&](unsigned step) {
        return credits[step * (warp_threads / Octet::size)];
      };
#pragma unroll 1
      for (int row = warp_index(); row < rows; row += block_warps()) {
        const int input = every_input ? row : active[row];
        action(input, cell, real, [&] { return sum_rows<4>(lists[input], credit_at); });
      }
    }
  });
}

__device__ inline void add_weight_noise(Octet& weights_mv, const Learning& learning,
                                        const Random& random, int input, int cell) {
#pragma unroll
  for (int k = 0; k < Octet::size; k += 4) {
    const Random::Words words = random.draw(Purpose::weight_noise, input, cell / 4 + k / 4);
#pragma unroll
    for (int w = 0; w < 4; ++w) {
      weights_mv.at[k + w] = learning.jittered(weights_mv.at[k + w], words.v[w]);
    }
  }
}

/// Adds the eligibility of earlier windows to this one's, and keeps the sum.
__device__ inline void carry_eligibility(Octet& sum, int synapse, bool first_window) {
  float* kept = far<float>(layout().carried) + synapse;
  const Octet earlier = first_window ? Octet{} : Octet::load(kept);
#pragma unroll
  for (int k = 0; k < Octet::size; ++k) {
    sum.at[k] = carried(earlier.at[k], model().eligibility_decay, sum.at[k]);
  }
  sum.store(kept);
}

template <class Space>
__device__ void update_weights(Update update, Random random) {
  const Learning learning = model().learning;
  const bool carries = model().carries_eligibility();
  const int stride = layout().stride;
  float* all_weights = weights();
  for_each_octet<Space>(update.every_input, [&](int input, int cell, bool real, auto eligibility) {
    const int synapse = input * stride + cell;
    Octet weights_mv = Octet::load(all_weights + synapse);
    Octet sum = eligibility();
    if (!real) return;
    if (carries) carry_eligibility(sum, synapse, update.first_window);
    if (!update.rewarded) return;
#pragma unroll
    for (int k = 0; k < Octet::size; ++k) {
      weights_mv.at[k] = learning.updated(weights_mv.at[k], update.gain, sum.at[k]);
    }
    if (learning.noise_mv > 0) add_weight_noise(weights_mv, learning, random, input, cell);
    weights_mv.store(all_weights + synapse);
  });
}

template <class Space>
__device__ __noinline__ void add_gradient_moments(float advantage) {
  for_each_octet<Space>(false, [&](int input, int cell, bool real, auto eligibility) {
    const Octet sum = eligibility();
    double* moments = control().job.moments + input * model().action_cells + cell;
#pragma unroll
    for (int k = 0; k < Octet::size; ++k) {
      if (real && cell + k < model().action_cells)
        model().add_moments(moments + k, advantage, sum.at[k]);
    }
  });
}

template <class Space>
__device__ __noinline__ void write_mean_eligibility(float* out) {
  with_inputs_at_step<Space>([&](auto lists) {
    for (int cell = thread_index(); cell < model().action_cells; cell += block_threads()) {
      const __half* credit = Space::activity().of(cell);
      float sum = 0;
#pragma unroll 4
      for (int step = 0; step < model().steps; ++step) {
        const auto input_spikes = static_cast<float>(*lists[step]);
        sum = mul_add(input_spikes, __half2float(credit[step * warp_threads]), sum);
      }
      out[cell] = model().mean_over_inputs(sum);
    }
  });
}

}  // namespace spikevote::gpu
