#include <lanes.h>

// gfx900 has no dot product instruction, whichever release of the dependency is used.
__global__ void dot(const unsigned *a, const unsigned *b, int *out) {
  int sum = __builtin_amdgcn_udot4(a[threadIdx.x], b[threadIdx.x], 0, false);
  out[threadIdx.x] = sum + lanes::from_previous_row(sum);
}
