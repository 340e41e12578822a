#include <hip/hip_runtime.h>
#define KERNEL(name) __global__ void name(float* p, int n)
#define OWN p[threadIdx.x]
#define LANE (threadIdx.x % warpSize)

KERNEL(sumDown) {
  float v = OWN;
  for (int d = 32; d > 0; d /= 2) v += __shfl_down(v, d); // want 32 shuffle
  OWN = v;
}
KERNEL(sumXor) {
  float v = OWN;
  for (int d = 1; d < 64; d *= 2) v += __shfl_xor(v, d); // want 32 shuffle
  OWN = v;
}
KERNEL(withWidth) {
  float v = OWN;
  for (int d = 32; d > 0; d /= 2) v += __shfl_down(v, d, 64); // want 32 shuffle
  OWN = v;
}
KERNEL(maximum) {
  float v = OWN;
  for (int d = 32; d > 0; d /= 2) v = fmaxf(v, __shfl_xor(v, d, 64)); // want 32 shuffle
  OWN = v;
}
__global__ void sumDoubles(double* p) {
  double v = OWN;
  for (int d = 32; d > 0; d /= 2) v += __shfl_down(v, d); // want 32 shuffle
  OWN = v;
}
KERNEL(notUnrolled) {
  float v = OWN;
#pragma nounroll
  for (int d = 1; d < 64; d *= 2) v += __shfl_down(v, d); // want 32 shuffle
  OWN = v;
}
KERNEL(scan) {
  float v = OWN;
  for (int d = 1; d < 64; d *= 2) {
    float below = __shfl_up(v, d); // want 32 shuffle
    if (int(threadIdx.x % 64) >= d) v += below;
  }
  OWN = v;
}
KERNEL(otherHalf) { OWN = __shfl_xor(OWN, 32); } // want 32 shuffle
KERNEL(addsOtherHalf) { OWN += __shfl_down(OWN, 32); } // want 32 shuffle
KERNEL(lastOf64) { OWN = __shfl(OWN, 63, 64); } // want 32 shuffle

KERNEL(byWarpSize) {
  float v = OWN;
  for (int d = warpSize / 2; d > 0; d /= 2) v += __shfl_down(v, d);
  OWN = v;
}
KERNEL(byArgument) {
  float v = OWN;
  for (int d = n / 2; d > 0; d /= 2) v += __shfl_down(v, d);
  OWN = v;
}
KERNEL(upToArgument) {
  float v = OWN;
  for (int d = 1; d < n; d *= 2) v += __shfl_xor(v, d);
  OWN = v;
}
KERNEL(soundAndNotUnrolled) {
  float v = OWN;
#pragma nounroll
  for (int d = 1; d < 32; d *= 2) v += __shfl_xor(v, d);
  OWN = v;
}
KERNEL(ifWide) {
  float v = OWN;
  if (n == 64) v += __shfl_xor(v, 32);
  OWN = v + __shfl_xor(v, 16);
}
KERNEL(ifWarpSize) { OWN += warpSize > 32 ? __shfl_xor(OWN, 32) : 0; }
KERNEL(scanByLane) {
  float v = OWN;
  for (int d = 1; d < 64; d *= 2) {
    float below = __shfl_up(v, d);
    if (int(LANE) >= d) v += below;
  }
  OWN = v;
}
KERNEL(gathersFromZero) {
  float v = OWN, sum = 0;
  for (int d = 0; d < 32; d += 16) sum += __shfl_xor(v, d);
  OWN = sum;
}
KERNEL(lastLane) { OWN = __shfl(OWN, warpSize - 1); }
KERNEL(neighbours) { OWN = __shfl_up(OWN, 1) + __shfl_down(OWN, 31) + __shfl(OWN, LANE + 1); }
KERNEL(rotates) { OWN = __builtin_amdgcn_ds_bpermute((__lane_id() + 63) * 4, int(OWN)); }
KERNEL(inGroups) { OWN = __shfl_xor(OWN, 4, 8) + __shfl(OWN, n, 16); }
