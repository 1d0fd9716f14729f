#pragma once

#include <cuda_runtime.h>

#include <cstdint>

namespace spikevote {

/// Works on any type with operator+.
struct Sum {
  template <class T>
  __host__ __device__ T operator()(const T& a, const T& b) const {
    return static_cast<T>(a + b);
  }
};

/// With NaN among the inputs, the results of Min, Max and ArgMax are unspecified.
struct Min {
  template <class T>
  __host__ __device__ T operator()(const T& a, const T& b) const {
    return b < a ? b : a;
  }
};

struct Max {
  template <class T>
  __host__ __device__ T operator()(const T& a, const T& b) const {
    return a < b ? b : a;
  }
};

template <class T>
struct Indexed {
  T value;
  std::int64_t index;  ///< Counted from the start of its own array.
};

/// The largest value and its first index. Its identity is Indexed<T>{lowest value, INT64_MAX}.
struct ArgMax {
  /// An operator with this member decides how an input becomes an accumulator.
  template <class Accumulator, class T>
  __host__ __device__ static Accumulator lift(const T& value, std::int64_t index) {
    return {value, index};
  }

  template <class T>
  __host__ __device__ Indexed<T> operator()(const Indexed<T>& a, const Indexed<T>& b) const {
    return a.value < b.value || (a.value == b.value && b.index < a.index) ? b : a;
  }
};

}  // namespace spikevote
