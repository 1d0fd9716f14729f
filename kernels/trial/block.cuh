#pragma once

#include <cuda_fp16.h>

#include "kernels/reduce/collective.cuh"
#include "kernels/trial/launch.hpp"

namespace spikevote::gpu {

__device__ inline int thread_index() { return static_cast<int>(threadIdx.x); }
__device__ inline int block_threads() { return static_cast<int>(blockDim.x); }
__device__ inline int lane_index() { return static_cast<int>(threadIdx.x % warp_threads); }
/// Tells the compiler that the whole warp has this value, so that branches on it cost less.
__device__ inline int warp_uniform(int value) { return __shfl_sync(whole_warp, value, 0); }
__device__ inline int warp_index() { return warp_uniform(thread_index() / warp_threads); }
__device__ inline int block_warps() { return static_cast<int>(blockDim.x / warp_threads); }

struct ListPlace {
  unsigned first;
  bool near;
};

/// What a block's threads share, besides the arrays.
struct Control {
  DeviceJob job;
  Task task;  ///< The running trial's copy.
  std::byte* far;
  std::byte* spilled_near;  ///< Null if near memory is shared memory.
  ListPlace step_lists;
  ListPlace input_lists;
  int piece;
  int active_input_count;
  int busy_input_count;
  unsigned step_entries;
  unsigned input_entries;
};

__device__ inline Control& control() {
  __shared__ alignas(Control) unsigned char bytes[sizeof(Control)];
  return *reinterpret_cast<Control*>(bytes);
}

__device__ inline const Model& model() { return control().job.leg.model; }
__device__ inline const Layout& layout() { return control().job.layout; }

/// Lets the compiler use the instructions for global memory.
template <class T>
__device__ T* in_global_memory(T* pointer) {
  __builtin_assume(__isGlobal(pointer));
  return pointer;
}

/// [input][stride]
__device__ inline float* weights() { return in_global_memory(control().job.weights); }

template <class T>
__device__ T* far(std::size_t offset) {
  return reinterpret_cast<T*>(in_global_memory(control().far) + offset);
}

/// A matrix stored as [cell / 32][step][cell % 32].
template <class T>
struct Tiles {
  /// The cell's first step. Each further one is 32 elements on.
  [[nodiscard]] __device__ T* of(unsigned cell) const {
    return first + (cell / warp_threads * pitch + cell % warp_threads);
  }

  T* first;
  unsigned pitch;
};

/// The arrays of the network that this block is running. Layout describes them.
template <Placement Where>
struct Arrays {
  static constexpr bool on_chip = Where == Placement::on_chip;
  static constexpr bool one_cell_a_thread = Where != Placement::general;
  /// Holds a step or an input. Only the general placement has room for 65,536 steps.
  using Entry = std::conditional_t<one_cell_a_thread, std::uint16_t, std::uint32_t>;

  template <class T>
  __device__ static T* near(std::uint32_t offset) {
    extern __shared__ uint4 shared_memory[];
    auto* base = reinterpret_cast<std::byte*>(shared_memory);
    if (!one_cell_a_thread && control().spilled_near != nullptr) base = control().spilled_near;
    return reinterpret_cast<T*>(base + offset);
  }

  __device__ static Tiles<__half> activity() {
    return {on_chip ? near<__half>(layout().work) : far<__half>(0), 32U * layout().tile_rows};
  }

  /// The drive from this step on. On chip it lies where these steps' activity will.
  __device__ static Tiles<float> drive(int first_step) {
    auto* work = near<float>(layout().work);
    if (on_chip) return {work + 16 * first_step, 16U * layout().tile_rows};
    return {work, 32U * layout().drive_steps};
  }

  /// The number of steps that drive(first_step) holds.
  __device__ static int drive_steps(int first_step) {
    const int left = model().steps - first_step;
    const int room = on_chip ? (layout().tile_rows - first_step) / 2 : layout().drive_steps;
    return left <= room ? left : room / chunk_steps * chunk_steps;
  }

  /// Once a window is over, its spike counts take the place of the drive.
  __device__ static float& spike_count(int cell) { return *drive(model().steps).of(cell); }
};

}  // namespace spikevote::gpu
