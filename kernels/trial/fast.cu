#include "kernels/fast_divide.cuh"
#include "kernels/trial/kernel.cuh"

namespace spikevote::gpu {
namespace {

/// math::Exact's operations on the special function unit.
struct Fast {
  /// Within 2 ulp of 2 to the rounded power.
  __device__ static float exp2(float x, float scale, float offset) {
    return exp2f(mul_add(x, scale, offset));
  }

  /// Within 5e-5 relative. For small x, where the difference cancels, it takes the series.
  __device__ static float one_minus_exp2_negated(float x) {
    constexpr float ln2 = std::numbers::ln2_v<float>;
    return x < 0x1p-6F ? x * math::polynomial(x, ln2, -ln2 * ln2 / 2) : 1 - exp2f(-x);
  }

  __device__ static float divide(float a, float b) { return fast_divide(a, b); }
};

}  // namespace

TrialKernel fast_trial_kernel(Placement placement) { return trial_kernel<Fast>(placement); }

}  // namespace spikevote::gpu
