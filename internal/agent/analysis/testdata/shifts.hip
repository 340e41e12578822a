#include <hip/hip_runtime.h>
using u64 = unsigned long long;
#define KERNEL(name) __global__ void name(u64* p, int n)
#define LANE (threadIdx.x % warpSize)
#define VOTE (p[threadIdx.x] > 0)

KERNEL(ownBit) { p[threadIdx.x] = __ballot(VOTE) & (1 << LANE); } // want 64 shift
KERNEL(lanesBelow) { p[threadIdx.x] = (1u << __lane_id()) - 1; } // want 64 shift
KERNEL(lanesUpTo) { p[threadIdx.x] = 0xffffffffu >> (31 - LANE); } // want 64 shift
KERNEL(fromTheTop) { p[threadIdx.x] = 0xffffffffu >> (warpSize - 1 - LANE); } // want 64 shift
KERNEL(ownGroup) { p[threadIdx.x] = 0xffu << (LANE / 8 * 8); } // want 64 shift
KERNEL(readsBit) { p[threadIdx.x] = unsigned(n) >> LANE & 1; } // want 64 shift
KERNEL(ofGlobalIndex) {
  int i = blockIdx.x * blockDim.x + threadIdx.x;
  if (i < n) p[i] = 1u << (i % warpSize); // want 64 shift
}
KERNEL(ofFlatIndex) {
  int i = threadIdx.y * blockDim.x + threadIdx.x;
  p[i] = 1u << (i & (warpSize - 1)); // want 64 shift
}
KERNEL(ifVoted) { atomicOr((unsigned*)p, VOTE ? 1u << LANE : 0); } // want 64 shift
KERNEL(oneWave) { p[threadIdx.x] = 1u << threadIdx.x; } // want 64 shift

KERNEL(wide) { p[threadIdx.x] = __ballot(VOTE) & (1ull << LANE); }
KERNEL(of32) { p[threadIdx.x] = 1u << (threadIdx.x % 32); }
KERNEL(byWave) { p[threadIdx.x] = 1u << (threadIdx.x / warpSize); }
KERNEL(byGroup) { p[threadIdx.x] = 1u << (LANE / 4); }
KERNEL(byData) { p[threadIdx.x] = 1u << p[threadIdx.x]; }
KERNEL(chosen) { p[threadIdx.x] = LANE < 32 ? 1u << LANE : 0; }
KERNEL(inTwoWords) {
  unsigned lane = LANE, low = lane < 32 ? 1u << lane : 0, high = lane >= 32 ? 1u << (lane - 32) : 0;
  p[threadIdx.x] = u64(high) << 32 | low;
}
KERNEL(behindTest) {
  if (LANE < 16) atomicOr((unsigned*)p, 3u << 2 * LANE);
}
KERNEL(behindCount) {
  if (int(LANE) < n) atomicOr((unsigned*)p, 1u << LANE);
}
KERNEL(clamped) { p[threadIdx.x] = 1u << min(int(LANE), 31); }
KERNEL(halfWave) { p[threadIdx.x] = 1u << threadIdx.x; }
KERNEL(inRowsOf32) { p[threadIdx.x] = 1u << threadIdx.x % warpSize; }

void launch(u64* p) {
  oneWave<<<1, 64>>>(p, 0);
  halfWave<<<1, 32>>>(p, 0);
  inRowsOf32<<<1, dim3(32, 8)>>>(p, 0);
}
