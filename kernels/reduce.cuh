#pragma once

// Reductions at every level of a GPU, tuned for many small arrays. This header needs only the CUDA
// Toolkit.
//
// An operator is a function object on two accumulators. It must be associative and commutative,
// and the caller supplies its identity, whose type is the accumulator's: any trivially copyable
// type of at most 32 bytes. Inputs are converted to it, so it may be wider than they are.
//
// Nothing uses atomics. The order of operations depends only on the sizes and on the input's
// alignment, so floating-point results repeat bit for bit.

#include "reduce/collective.cuh"  // IWYU pragma: export
#include "reduce/device.cuh"      // IWYU pragma: export
#include "reduce/operators.cuh"   // IWYU pragma: export
#include "reduce/thread.cuh"      // IWYU pragma: export
