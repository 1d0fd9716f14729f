#include "kernels/trial/kernel.cuh"

namespace spikevote::gpu {

TrialKernel exact_trial_kernel(Placement placement) { return trial_kernel<math::Exact>(placement); }

}  // namespace spikevote::gpu
