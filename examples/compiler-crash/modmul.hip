#include <hip/hip_runtime.h>

#include <cstdint>

// Valid code, but the GPU has no 128-bit division, and older backends crash instead of expanding it.
__global__ void modmul(const uint64_t *a, const uint64_t *b, uint64_t modulus, uint64_t *out) {
  unsigned i = blockIdx.x * blockDim.x + threadIdx.x;
  out[i] = static_cast<unsigned __int128>(a[i]) * b[i] % modulus;
}
