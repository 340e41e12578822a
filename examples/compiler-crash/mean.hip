#include <cstdint>

#include "wide.h"

// An optimizer turns the division by 4 into a shift, so only a debug build meets the fault.
__global__ void mean_of_four(const uint64_t *in, uint64_t *out) {
  const uint64_t *four = in + 4 * threadIdx.x;
  out[threadIdx.x] = divide(u128(four[0]) + four[1] + four[2] + four[3], 4);
}
