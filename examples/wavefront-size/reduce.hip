#include <hip/hip_runtime.h>

// The fault: right for CDNA, but RDNA runs 32 lanes.
#ifndef WARP_SIZE
#define WARP_SIZE 64
#endif

// warpSize is no constant since ROCm 7.0.
#ifdef __GFX9__
constexpr int target_lanes = 64;
#else
constexpr int target_lanes = 32;
#endif

__global__ void warp_sum(const float *in, float *out) {
#ifdef __HIP_DEVICE_COMPILE__
  static_assert(WARP_SIZE == target_lanes, "WARP_SIZE must be the target's wavefront size");
#endif
  float sum = in[blockIdx.x * WARP_SIZE + threadIdx.x];
  for (int distance = WARP_SIZE / 2; distance > 0; distance /= 2) sum += __shfl_down(sum, distance);
  if (threadIdx.x == 0) out[blockIdx.x] = sum;
}
