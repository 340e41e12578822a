#pragma once
#include <hip/hip_runtime.h>

using u128 = unsigned __int128;

// The GPU has no 128-bit division, and older backends crash instead of expanding it.
__device__ __forceinline__ u128 divide(u128 sum, unsigned count) {
  return sum / count;
}
