#pragma once

#include <algorithm>
#include <cstddef>

#include "model/leg.hpp"

namespace spikevote::gpu {

/// Steps in one unrolled stretch of the time loop.
inline constexpr int chunk_steps = 8;
/// The lateral sum takes the hat 16 cells at a time, in groups of this many: the default hat is
/// one.
inline constexpr int hat_chunk_group = 5;
/// Floats that the drive may read, and ignore, past the last row of weights.
inline constexpr int weight_overrun = 128;

/// Where a block keeps its arrays. The same code runs in each case.
enum class Placement : std::uint8_t {
  on_chip,  ///< A thread for each cell, and the activity in shared memory with the small arrays.
  split,    ///< A thread for each cell, and the activity in global memory.
  general,  ///< Several cells a thread, and the small arrays too in global memory if need be.
};

constexpr int most_threads(Placement placement) {
  return placement == Placement::on_chip ? 256 : 1024;
}

/// The threads that fit a multiprocessor's registers.
constexpr int resident_threads(Placement placement) {
  return placement == Placement::on_chip ? 768 : 1024;
}

/// Action cells in a row of weights. The padding acts as lesioned cells.
inline int row_stride(const Model& model) { return round_up(model.action_cells, 32); }

/// A block's arrays, as byte offsets into its near memory and its far (global) memory.
///
/// The activity and the drive are stored in tiles of 32 cells, as [tile][step][32]. A thread's
/// steps are then a constant distance apart, whatever the network's size.
struct Layout {
  /// The least near memory that the leg needs.
  Layout(const Leg& leg, Placement where)
      : placement(where),
        stride(row_stride(leg.model)),
        threads(divide_up(stride / 32, divide_up(stride, most_threads(where))) * 32) {
    const Model& model = leg.model;
    const auto steps = static_cast<std::size_t>(model.steps);
    const auto inputs = static_cast<std::size_t>(model.input_cells);
    const auto cells = static_cast<std::size_t>(stride);
    const int hat_cells = model.lateral.present ? 2 * model.lateral.reach + 4 : 0;
    hat_chunks = round_up(divide_up(hat_cells, 16), hat_chunk_group);

    // On chip, the drive borrows the rows of activity that are yet to come, two rows a step. An odd
    // number of rows puts neighbouring tiles in different banks.
    const int last_chunk = (model.steps - 2) % chunk_steps + 1;
    const int spare_rows = std::max(last_chunk, chunk_steps - last_chunk);
    tile_rows = where == Placement::on_chip ? model.steps + spare_rows : model.steps;
    tile_rows += 1 - tile_rows % 2;
    bit_words = round_up<std::size_t>(
        divide_up<std::size_t>(inputs, 32) * steps + divide_up<std::size_t>(steps, 32) * inputs, 4);
    list_entries = (steps + 1) * (inputs + 1);

    step_starts = near(4 * steps);
    input_starts = near(4 * inputs);
    active_inputs = near(2 * inputs);
    hat = near(std::size_t{128} * hat_chunks);
    ring = near(model.lateral.present ? 2 * (cells + std::size_t{16} * hat_chunks) : 0);
    partials = near(sizeof(PopulationVector) * threads / 32);
    const std::size_t rows = where == Placement::on_chip ? tile_rows : 2 * drive_steps;
    work = near(std::max(2 * rows * cells, 4 * (bit_words + 3 * inputs)));
    near_lists = near_bytes;

    far(where != Placement::on_chip && leg.needs_credit() ? 2 * cells * tile_rows : 0);
    far_lists = far(2 * list_entries * entry_bytes());
    carried = far(model.carries_eligibility() && !leg.first.test ? 4 * cells * inputs : 0);
  }

  /// Takes more near memory, up to a total of `budget`, where that saves time.
  void grow(std::size_t budget) {
    // Room for the spike lists if one input in 20 spikes at each step.
    const auto list_bytes = round_up<std::size_t>(list_entries * entry_bytes() / 9, 16);
    const std::size_t longer_drive = work + std::size_t{8} * drive_steps * stride;
    if (placement != Placement::on_chip && longer_drive + list_bytes <= budget) {
      drive_steps *= 2;
      near_lists = near_bytes = std::max(near_bytes, static_cast<std::uint32_t>(longer_drive));
    }
    if (budget > near_bytes) near(std::min(list_bytes, (budget - near_bytes) / 16 * 16));
    near_list_entries = (near_bytes - near_lists) / entry_bytes();
  }

  Placement placement;
  int stride;
  int threads;
  int tile_rows;                  ///< Of the activity.
  int drive_steps = chunk_steps;  ///< Summed ahead of the membranes, when not on chip.
  int hat_chunks;
  std::uint32_t bit_words;
  std::uint32_t list_entries;  ///< The most in one set of spike lists.
  std::uint32_t near_list_entries = 0;

  std::uint32_t near_bytes = 0;
  std::uint32_t step_starts;    ///< See SpikeLists.
  std::uint32_t input_starts;   ///< See SpikeLists.
  std::uint32_t active_inputs;  ///< The inputs that spiked at all, in any order.
  std::uint32_t hat;            ///< See lateral.cuh.
  std::uint32_t ring;           ///< See lateral.cuh.
  std::uint32_t partials;       ///< For block_reduce.
  std::uint32_t work;  ///< First for drawing the input, then the drive and, on chip, activity.
  std::uint32_t near_lists;

  std::size_t far_bytes = 0;  ///< It starts with the activity, if that is not on chip.
  std::size_t far_lists;      ///< For the spike lists that don't fit near.
  std::size_t carried;        ///< [input][stride]: the eligibility that outlasts a window.

 private:
  [[nodiscard]] std::size_t entry_bytes() const { return placement == Placement::general ? 4 : 2; }
  std::uint32_t near(std::size_t bytes) {
    return std::exchange(near_bytes, near_bytes + round_up<std::size_t>(bytes, 16));
  }
  std::size_t far(std::size_t bytes) {
    return std::exchange(far_bytes, far_bytes + round_up<std::size_t>(bytes, 256));
  }
};

}  // namespace spikevote::gpu
