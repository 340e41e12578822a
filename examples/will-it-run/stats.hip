#include <hip/hip_runtime.h>

// Right inside a kernel. But the host's compile has no GPU, so there it is always 64.
#if defined(__GFX10__) || defined(__GFX11__) || defined(__GFX12__)
constexpr int wave_size = 32;
#else
constexpr int wave_size = 64;
#endif

template <int Lanes> __global__ void sum_waves(const float *in, float *sums) {
  float sum = in[threadIdx.x];
  for (int distance = Lanes / 2; distance > 0; distance /= 2) sum += __shfl_down(sum, distance);
  if (threadIdx.x % Lanes == 0) sums[threadIdx.x / Lanes] = sum;
}

__global__ void count_positive(const float *in, int *count) {
#ifdef FIXED
  int votes = __popcll(__ballot(in[threadIdx.x] > 0));
#else
  int votes = __popc(__ballot(in[threadIdx.x] > 0)); // The second fault: __popc takes 32 bits.
#endif
  if (threadIdx.x % wave_size == 0) atomicAdd(count, votes);
}

void summarize(const float *in, float *sums, int *count) {
#ifdef FIXED
  int lanes = 0;
  if (hipDeviceGetAttribute(&lanes, hipDeviceAttributeWarpSize, 0) != hipSuccess) return;
  auto sum = lanes == 32 ? sum_waves<32> : sum_waves<64>;
#else
  auto sum = sum_waves<wave_size>; // The first fault: the host and the GPU name different kernels.
#endif
  sum<<<1, 256>>>(in, sums);
  count_positive<<<1, 256>>>(in, count);
}
