// The reductions and fast_divide beside their peers. bench/reductions.py runs this and adds
// PyTorch.

#include <benchmark/benchmark.h>
#include <thrust/device_vector.h>
#include <thrust/execution_policy.h>
#include <thrust/iterator/counting_iterator.h>
#include <thrust/iterator/discard_iterator.h>
#include <thrust/iterator/transform_iterator.h>
#include <thrust/reduce.h>
#include <thrust/tabulate.h>

#include <cub/device/device_reduce.cuh>
#include <cub/device/device_segmented_reduce.cuh>
#include <functional>

#include "kernels/fast_divide.cuh"
#include "kernels/reduce.cuh"

namespace spikevote {
namespace {

constexpr std::int64_t gibibyte = std::int64_t{1} << 30U;

/// Registers a benchmark that reports `amount` for each call, timed on the device over ten calls.
void add(const std::string& name, std::int64_t amount, const std::function<void()>& call) {
  benchmark::RegisterBenchmark(name.c_str(),
                               [=](benchmark::State& state) {
                                 constexpr int calls = 10;
                                 cudaEvent_t start = nullptr;
                                 cudaEvent_t stop = nullptr;
                                 cudaEventCreate(&start);
                                 cudaEventCreate(&stop);
                                 while (state.KeepRunning()) {
                                   call();
                                   cudaEventRecord(start);
                                   for (int k = 0; k < calls; ++k) call();
                                   cudaEventRecord(stop);
                                   check_cuda(cudaEventSynchronize(stop), "timing");
                                   float milliseconds = 0;
                                   cudaEventElapsedTime(&milliseconds, start, stop);
                                   state.SetIterationTime(milliseconds / 1000.0 / calls);
                                 }
                                 state.SetItemsProcessed(state.iterations() * amount);
                                 cudaEventDestroy(start);
                                 cudaEventDestroy(stop);
                               })
      ->UseManualTime()
      ->Iterations(1)
      ->Repetitions(7)
      ->ReportAggregatesOnly();
}

struct Scramble {
  __host__ __device__ float operator()(std::uint32_t i) const {
    return static_cast<float>(i * 2654435761U >> 8U) * 0x1p-24F;
  }
};
struct Times {
  __host__ __device__ int operator()(int i) const { return i * factor; }
  int factor;
};
struct Over {
  __host__ __device__ int operator()(int i) const { return i / divisor; }
  int divisor;
};

/// Max under another name, so that it takes the path without DPX.
struct PlainMax : Max {};

/// Four chains of divisions, with nothing to wait for but the arithmetic.
template <class T, bool Fast>
__global__ void divide_chains(T* out, int steps) {
  T x[] = {T(1) + threadIdx.x, T(2) + threadIdx.x, T(3) + threadIdx.x, T(4) + threadIdx.x};
  const T a = T(3) + blockIdx.x;
  for (int step = 0; step < steps; ++step) {
    for (T& value : x) value = Fast ? fast_divide(a, value + 1) : a / (value + 1);
  }
  out[blockIdx.x * blockDim.x + threadIdx.x] = x[0] + x[1] + x[2] + x[3];
}

template <class T>
void add_divisions(const std::string& type, T* out) {
  constexpr std::int64_t divisions = std::int64_t{4} * 1000 * 8192 * 256;
  add("divide/" + type + "/plain", divisions,
      [=] { divide_chains<T, false><<<8192, 256>>>(out, 1000); });
  add("divide/" + type + "/fast_divide", divisions,
      [=] { divide_chains<T, true><<<8192, 256>>>(out, 1000); });
}

void add_segmented(const float* in, float* out, void* spare, int length) {
  const auto arrays = static_cast<int>(gibibyte / 4 / length);
  const std::int64_t bytes = std::int64_t{4} * arrays * length;
  const std::string name = "sum/" + std::to_string(length);
  const thrust::counting_iterator<int> count(0);
  add(name + "/reduce_arrays", bytes, [=] { reduce_arrays(in, arrays, length, out, 0.0F, Sum()); });
  add(name + "/cub", bytes, [=] {
    const auto starts = thrust::make_transform_iterator(count, Times{length});
    std::size_t room = gibibyte;
    cub::DeviceSegmentedReduce::Sum(spare, room, in, out, arrays, starts, starts + 1);
  });
  add(name + "/thrust", bytes, [=] {
    const auto keys = thrust::make_transform_iterator(count, Over{length});
    thrust::reduce_by_key(thrust::device, keys, keys + bytes / 4, in,
                          thrust::make_discard_iterator(), out);
  });
}

void add_short_maxima(const std::int16_t* in, std::int16_t* out) {
  constexpr std::int16_t lowest = INT16_MIN;
  for (const std::int64_t bytes : {gibibyte, gibibyte / 64}) {  // The smaller fits the L2 cache.
    const std::string name = "max16/" + std::to_string(bytes / 1'048'576) + " MiB";
    add(name + "/dpx", bytes, [=] { reduce_arrays(in, bytes / 2048, 1024, out, lowest, Max()); });
    add(name + "/plain", bytes,
        [=] { reduce_arrays(in, bytes / 2048, 1024, out, lowest, PlainMax()); });
  }
}

void run_benchmarks() {
  thrust::device_vector<float> input(gibibyte / 4);
  thrust::device_vector<float> output(input.size());
  thrust::device_vector<char> scratch(gibibyte);
  thrust::tabulate(input.begin(), input.end(), Scramble());
  const float* in = input.data().get();
  float* out = output.data().get();
  void* spare = scratch.data().get();

  add("copy/all/memcpy", 2 * gibibyte,
      [=] { cudaMemcpyAsync(out, in, gibibyte, cudaMemcpyDeviceToDevice); });
  for (const int length : {32, 128, 256, 1000, 4096, 1'048'576})
    add_segmented(in, out, spare, length);
  add("whole/all/reduce_array", gibibyte,
      [=] { reduce_array(in, gibibyte / 4, out, 0.0F, Sum()); });
  add("whole/all/cub", gibibyte, [=] {
    std::size_t room = gibibyte;
    cub::DeviceReduce::Sum(spare, room, in, out, static_cast<int>(gibibyte / 4));
  });
  add_short_maxima(reinterpret_cast<const std::int16_t*>(in), static_cast<std::int16_t*>(spare));
  add_divisions("float", out);
  add_divisions("double", static_cast<double*>(spare));
  benchmark::RunSpecifiedBenchmarks();
}

}  // namespace
}  // namespace spikevote

int main(int argc, char** argv) {
  benchmark::Initialize(&argc, argv);
  try {
    spikevote::run_benchmarks();
  } catch (const std::exception& error) {
    static_cast<void>(std::fputs(error.what(), stderr));
    return 1;
  }
  return 0;
}
