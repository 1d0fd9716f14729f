#pragma once

#include "kernels/trial/drive.cuh"
#include "kernels/trial/lateral.cuh"
#include "model/activity.hpp"
#include "model/trial.hpp"

namespace spikevote::gpu {

/// What a chunk of steps allows for. The first two are the general one with its tests decided.
enum class Chunk : std::uint8_t { democratic, lateral, general };

/// This thread's action cells, over one window.
template <class Space, class Math>
class Membranes {
 public:
  __device__ Membranes(const Random& random, Traces traces) : random_(random), traces_(traces) {
    for_each_cell([&](Own& own, int cell) {
      const bool alive = cell < model().action_cells && model().lesion.spares(cell);
      own.cell = model().neuron.at_rest<float>(alive);
      own.lateral_mv = 0;
      if (keeps_activity()) *Space::activity().of(cell) = __float2half(0);
      trace(0, cell, own, false);
    });
  }

  /// Returns whether every potential stayed finite.
  __device__ bool integrate() {
    const bool plain = Space::one_cell_a_thread && model().neuron.refractory_steps == 0 &&
                       traces_.spikes == nullptr;
    for (int first = 1; first < model().steps;) {
      const int count = Space::drive_steps(first);
      sum_drive<Space>(first, count);
      __syncthreads();
      const int whole = plain ? count / chunk_steps * chunk_steps : 0;
      if (whole > 0 && model().lateral.present) advance<Chunk::lateral>(first, 0, whole);
      if (whole > 0 && !model().lateral.present) advance<Chunk::democratic>(first, 0, whole);
      if (whole < count) advance<Chunk::general>(first, whole, count);
      __syncthreads();
      first += count;
    }

    bool finite = true;
    for_each_cell([&](const Own& own, int cell) {
      Space::spike_count(cell) = own.cell.spike_count;
      if (cell < model().action_cells && !isfinite(own.cell.depolarisation_mv)) finite = false;
    });
    return __syncthreads_and(finite ? 1 : 0) != 0;
  }

 private:
  struct Own {
    Cell<float> cell;
    float lateral_mv;
    float drive_mv[chunk_steps];
    Random::Words words;
    LateralLink<Space> link;
  };

  template <class Action>
  __device__ void for_each_cell(Action action) {
    if constexpr (Space::one_cell_a_thread) {
      action(own_[0], thread_index());
    } else {
      Own* own = own_;
#pragma unroll 1
      for (int cell = thread_index(); cell < layout().stride; cell += block_threads()) {
        action(*own++, cell);
      }
    }
  }

  __device__ static bool keeps_activity() {
    return Space::on_chip || control().job.leg.needs_credit();
  }

  /// Takes steps first + begin ... first + end - 1, whose drive is ready.
  template <Chunk Kind>
  __device__ void advance(int first, int begin, int end) {
    constexpr bool general = Kind == Chunk::general;
    const Neuron neuron = model().neuron;
    const Lateral lateral = model().lateral;
    const bool coupled = general ? lateral.present : Kind == Chunk::lateral;
    const bool keep = keeps_activity();
    const Tiles<float> drive = Space::drive(first);
    const Tiles<__half> activity = Space::activity();
    for_each_cell([&](Own& own, int cell) {
      own.link = coupled ? LateralLink<Space>(cell) : LateralLink<Space>();
    });

#pragma unroll 1
    for (int ahead = begin; ahead < end; ahead += chunk_steps) {
      const int count = general ? min(chunk_steps, end - ahead) : chunk_steps;
      fetch_drive(drive, ahead, count);
#pragma unroll
      for (int k = 0; k < chunk_steps; ++k) {
        if (k >= count) break;
        int spikes = 0;
        for_each_cell([&](Own& own, int cell) {
          const auto [spiked, probability] = step<Kind>(neuron, own, cell, first + ahead, k);
          __half* kept = activity.of(cell) + (first + ahead) * warp_threads;
          if (keep) kept[k * warp_threads] = __float2half(pack_activity(spiked, probability));
          if (coupled) own.link.publish(k % 2, spiked);
          spikes += spiked ? 1 : 0;
        });
        if (!coupled) continue;
        const auto population_spikes = static_cast<float>(count_over_block(spikes));
        for_each_cell([&](Own& own, int /*cell*/) {
          own.lateral_mv = lateral.input_mv(own.link.tap_sum(k % 2), population_spikes);
        });
      }
    }
  }

  __device__ void fetch_drive(Tiles<float> drive, int ahead, int count) {
    for_each_cell([&](Own& own, int cell) {
      const float* values = drive.of(cell) + ahead * warp_threads;
#pragma unroll
      for (int k = 0; k < chunk_steps; ++k)
        own.drive_mv[k] = k < count ? values[k * warp_threads] : 0;
    });
    __syncwarp();  // On chip, this warp's activity is about to overwrite its drive.
  }

  /// Step k of the chunk that starts at `first_step`.
  template <Chunk Kind>
  __device__ Firing<float> step(const Neuron& neuron, Own& own, int cell, int first_step, int k) {
    // A chunk starts one step after a multiple of 4.
    const auto position = static_cast<int>(static_cast<unsigned>(first_step) / 4) + k / 4;
    if (k % 4 == 0) own.words = random_.draw(Purpose::spike, cell, position);
    const std::uint32_t word = own.words.v[k % 4];
    const float input_mv =
        Kind == Chunk::democratic ? own.drive_mv[k] : own.drive_mv[k] + own.lateral_mv;
    if constexpr (Kind == Chunk::general) {
      const Firing<float> firing = neuron.refractory_step<Math>(own.cell, input_mv, word);
      trace(first_step + k, cell, own, firing.spiked);
      return firing;
    } else {
      return neuron.step<Math>(own.cell, input_mv, word);
    }
  }

  /// Also the step's barrier.
  __device__ static int count_over_block(int spikes) {
    if constexpr (Space::one_cell_a_thread) {
      return __syncthreads_count(spikes);
    } else {
      return block_reduce(spikes, 0, Sum(), Space::template near<int>(layout().partials));
    }
  }

  __device__ void trace(int step, int cell, const Own& own, bool spiked) const {
    if (traces_.spikes == nullptr || cell >= model().action_cells) return;
    traces_.write(step * model().action_cells + cell, spiked,
                  model().neuron.rest_mv + own.cell.depolarisation_mv);
  }

  Random random_;
  Traces traces_;
  Own own_[Space::one_cell_a_thread ? 1 : most_cells / most_threads(Placement::general)];
};

}  // namespace spikevote::gpu
