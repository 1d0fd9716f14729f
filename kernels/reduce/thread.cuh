#pragma once

#include <cstring>
#include <iterator>
#include <type_traits>

#include "operators.cuh"

namespace spikevote {

/// One thread's part of an array that `threads` threads reduce together.
struct Share {
  std::int64_t rank = 0;
  std::int64_t threads = 1;
};

namespace detail {

inline constexpr int pack_bytes = sizeof(uint4);

/// The number of elements in one load.
template <class Iterator, class T = std::iter_value_t<Iterator>>
inline constexpr int pack_size =
    std::is_pointer_v<Iterator> && pack_bytes % sizeof(T) == 0 && alignof(T) == sizeof(T)
        ? static_cast<int>(pack_bytes / sizeof(T))
        : 1;

template <class Accumulator, class Operator, class T>
__device__ Accumulator fold(Accumulator sum, Operator op, const T& value, std::int64_t index) {
  if constexpr (std::is_same_v<T, Accumulator>) {
    return op(sum, value);
  } else if constexpr (requires { Operator::template lift<Accumulator>(value, index); }) {
    return op(sum, Operator::template lift<Accumulator>(value, index));
  } else {
    return op(sum, static_cast<Accumulator>(value));
  }
}

/// The extreme of each half of the four words, in two of Hopper's DPX instructions.
template <class T, class Operator>
__device__ unsigned packed_extremes(uint4 pack) {
  constexpr bool is_max = std::is_same_v<Operator, Max>;
  const auto extreme = [](unsigned a, unsigned b, unsigned c) {
    if constexpr (std::is_signed_v<T>) {
      return is_max ? __vimax3_s16x2(a, b, c) : __vimin3_s16x2(a, b, c);
    } else {
      return is_max ? __vimax3_u16x2(a, b, c) : __vimin3_u16x2(a, b, c);
    }
  };
  return extreme(extreme(pack.x, pack.y, pack.z), pack.w, pack.w);
}

/// Folds in the elements of one 16-byte load, the first of which has this index.
template <class T, class Accumulator, class Operator>
__device__ Accumulator fold_pack(Accumulator sum, Operator op, uint4 pack, std::int64_t index) {
#if __CUDA_ARCH__ == 900
  if constexpr (std::is_integral_v<T> && sizeof(T) == 2 && std::is_same_v<T, Accumulator> &&
                (std::is_same_v<Operator, Max> || std::is_same_v<Operator, Min>)) {
    const unsigned pair = packed_extremes<T, Operator>(pack);
    return op(sum, op(static_cast<T>(pair), static_cast<T>(pair >> 16U)));
  }
#endif
  T values[pack_bytes / sizeof(T)];
  memcpy(values, &pack, pack_bytes);
  for (const T& value : values) sum = fold(sum, op, value, index++);
  return sum;
}

}  // namespace detail

/// Reduces this thread's share of first[0 ... length - 1], or by default all of it. The shares
/// interleave, so neighbouring ranks read neighbouring memory: through a pointer, 16 bytes each.
template <class Iterator, class Accumulator, class Operator>
__device__ Accumulator thread_reduce(Iterator first, std::int64_t length, Accumulator identity,
                                     Operator op, Share share = {}) {
  using T = std::iter_value_t<Iterator>;
  constexpr int pack_size = detail::pack_size<Iterator>;
  Accumulator sum = identity;
  const auto fold_singly = [&](std::int64_t begin, std::int64_t end) {
    for (auto i = begin + share.rank; i < end; i += share.threads) {
      sum = detail::fold(sum, op, static_cast<T>(first[i]), i);
    }
  };

  if constexpr (pack_size == 1) {
    fold_singly(0, length);
  } else {
    const auto to_boundary = -reinterpret_cast<std::uintptr_t>(first) % detail::pack_bytes;
    const auto head = Min()(static_cast<std::int64_t>(to_boundary / sizeof(T)), length);
    const auto* packs = reinterpret_cast<const uint4*>(first + head);
    const std::int64_t count = (length - head) / pack_size;
    constexpr int in_flight = 4;
    for (auto i = share.rank; i < count; i += in_flight * share.threads) {
      uint4 loaded[in_flight];
#pragma unroll
      for (int k = 0; k < in_flight; ++k) {
        if (i + k * share.threads < count) loaded[k] = packs[i + k * share.threads];
      }
#pragma unroll
      for (int k = 0; k < in_flight; ++k) {
        const auto at = i + k * share.threads;
        if (at < count) sum = detail::fold_pack<T>(sum, op, loaded[k], head + at * pack_size);
      }
    }
    if (count * pack_size != length) {
      fold_singly(0, head);
      fold_singly(head + count * pack_size, length);
    }
  }
  return sum;
}

}  // namespace spikevote
