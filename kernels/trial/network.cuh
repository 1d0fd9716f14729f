#pragma once

#include "kernels/trial/credit.cuh"
#include "kernels/trial/integrate.cuh"
#include "kernels/trial/spike_trains.cuh"
#include "kernels/trial/synapses.cuh"

namespace spikevote::gpu {

/// The phases of run_trial(), for one block of threads. What they share stays in shared memory,
/// which leaves each phase the registers that its loads need to stay in flight.
template <class Space, class Math>
struct Network {
  template <class Action>
  __device__ static void begin_task(Action action) {
    model().task.visit([&](const auto& kind) { change(kind, control().task, action); });
  }

  template <class Action>
  __device__ static void continue_task(Action action) {
    control().task.visit([&](const auto& kind) { change(kind, control().task, action); });
  }

  template <class Action>
  __device__ static void remember(Action action) {
    change(control().job.memory, control().job.memory, action);
  }

  __device__ static void generate_spike_trains(const Random& random) {
    gpu::generate_spike_trains<Space>(random);
  }

  __device__ static bool integrate(const Random& random, Traces traces) {
    return Membranes<Space, Math>(random, traces).integrate();
  }

  __device__ static std::uint32_t spike_count(int cell) {
    return static_cast<std::uint32_t>(Space::spike_count(cell));
  }

  __device__ static Tally spike_train_reduction() {
    return reduce(cells(), Sum(),
                  [](int cell) { return Tally{spike_count(cell), spike_count(cell)}; });
  }

  __device__ static PopulationVector output_component_reduction() {
    return reduce(cells(), Sum(),
                  [](int cell) { return preferred_direction(cell, cells()) * spike_count(cell); });
  }

  template <class Term>
  __device__ static std::uint64_t largest(int count, Term term) {
    return reduce(count, Max(), term);
  }

  __device__ static void assign_credit() { gpu::assign_credit<Space, Math>(); }

  __device__ static void learn(const Update& update, const Random& random) {
    update_weights<Space>(update, random);
  }

  __device__ static void add_moments(float advantage) { add_gradient_moments<Space>(advantage); }

  __device__ static int count_clamped() {
    return reduce(cells(), Sum(), [](int cell) {
      const float* column = weights() + cell;
      int count = 0;
#pragma unroll 8
      for (int input = 0; input < model().input_cells; ++input) {
        count += model().learning.at_bound(column[input * layout().stride]) ? 1 : 0;
      }
      return count;
    });
  }

  __device__ static bool writes_results() { return thread_index() == 0; }

  __device__ static void write_counts(float* out) {
#pragma unroll 1
    for (int cell = thread_index(); cell < cells(); cell += block_threads()) {
      out[cell] = Space::spike_count(cell);
    }
  }

  __device__ static void write_mean_eligibility(float* out) {
    gpu::write_mean_eligibility<Space>(out);
  }

 private:
  __device__ static int cells() { return model().action_cells; }

  /// Every thread acts on its own copy of `before`, and one keeps the result in shared memory. The
  /// barriers of the phases in between come before anything reads it there.
  template <class Before, class After, class Action>
  __device__ static void change(Before before, After& after, Action action) {
    action(before);
    __syncthreads();
    if (thread_index() == 0) after = After(before);
  }

  /// For operators whose identity is zero.
  template <class Operator, class Term>
  __device__ static auto reduce(int count, Operator op, Term term) {
    using T = decltype(term(0));
    return block_reduce(count, term, T{}, op, Space::template near<T>(layout().partials));
  }
};

}  // namespace spikevote::gpu
