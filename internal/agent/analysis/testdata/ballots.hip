// Each line that must get a warning ends in "want", the wave size on which it must, and the check's kind.
#include <hip/hip_runtime.h>
#include <cassert>
using u64 = unsigned long long;
#define KERNEL(name) __global__ void name(int* p, int n)
#define LANE (threadIdx.x % warpSize)
#define VOTE (p[threadIdx.x] > 0)

KERNEL(assigned) {
  unsigned votes = __ballot(VOTE); // want 64 ballot
  p[threadIdx.x] = __popc(votes);
}
KERNEL(firstVoter) {
  int votes = __ballot(VOTE); // want 64 ballot
  while (votes) {
    p[__ffs(votes)] = 1;
    votes &= votes - 1;
  }
}
KERNEL(fullMask) { p[0] = __popcll(__ballot(VOTE) & 0xffffffffu); } // want 64 ballot
KERNEL(allVoted) { p[0] = (unsigned)__ballot(VOTE) == 0xffffffffu; } // want 64 ballot
KERNEL(storedNarrow) {
  int i = blockIdx.x * blockDim.x + threadIdx.x;
  if (i >= n) return;
  int word = __ballot(p[i] > 0); // want 64 ballot
  if (i % 32 == 0) p[i / 32] = word;
}
KERNEL(lanesBelowOf32) {
  u64 votes = __ballot(VOTE); // want 64 ballot
  p[threadIdx.x] = __popcll(votes & ((1ull << (threadIdx.x % 32)) - 1));
}
KERNEL(ownBitOf32) { p[threadIdx.x] = __ballot(VOTE) >> (threadIdx.x & 31) & 1; } // want 64 ballot
KERNEL(activeLanes) { p[threadIdx.x] = __popc(__ballot(1)); } // want 64 ballot
KERNEL(inStrideLoop) {
  for (int i = blockIdx.x * blockDim.x + threadIdx.x; i < n; i += gridDim.x * blockDim.x) {
    unsigned votes = __ballot(p[i] > 0); // want 64 ballot
    atomicAdd(p, __popc(votes));
  }
}
KERNEL(inLaterBlocks) {
  if (blockIdx.x > 0) p[0] = __popc(__ballot(VOTE)); // want 64 ballot
}
__device__ __noinline__ unsigned notInlined(bool vote) { return __ballot(vote); } // want 64 ballot
KERNEL(throughCall) { p[0] = notInlined(VOTE); }
__device__ inline u64 wideHelper(bool vote) { return __ballot(vote); } // want 64 ballot
KERNEL(cutByCaller) { p[0] = __popc(wideHelper(VOTE)); }

KERNEL(whole) { p[0] = __popcll(__ballot(VOTE)); }
KERNEL(anyAndAll) { p[0] = __any(VOTE) + __all(p[threadIdx.x] > 5); }
KERNEL(bothHalves) {
  u64 votes = __ballot(VOTE);
  p[0] = __popc(unsigned(votes)) + __popc(unsigned(votes >> 32));
}
KERNEL(askedTwice) {
  bool vote = VOTE;
  p[0] = __ballot(vote);
  __syncthreads();
  p[1] = __ballot(vote) >> 32;
}
KERNEL(ownHalf) { p[threadIdx.x] = __popc(__ballot(VOTE) >> (__lane_id() & 32)); }
KERNEL(ownRow) { p[threadIdx.x] = __popc(__ballot(VOTE) >> (threadIdx.y % (warpSize / 32) * 32)); }
KERNEL(halfByChoice) {
  u64 votes = __ballot(VOTE);
  p[threadIdx.x] = LANE < 32 ? unsigned(votes) : unsigned(votes >> 32);
}
KERNEL(eachHalfInTurn) {
  u64 votes = __ballot(VOTE);
  for (int half = 0; half < n; half++) p[half] = votes >> (32 * half & 63);
}
KERNEL(onlyLaneZero) { p[threadIdx.x] = __ballot(VOTE) & 1; }
KERNEL(firstThreadsRun) {
  if (threadIdx.x < 32) p[0] = __popc(__ballot(VOTE));
}
KERNEL(othersReturn) {
  if (threadIdx.x / 32 != 0) return;
  p[0] = __popc(__ballot(VOTE));
}
KERNEL(firstLanesVote) { p[0] = __popc(__ballot(LANE < 32 && VOTE)); }
KERNEL(someLanesVote) { p[0] = __popc(__ballot(int(LANE) < n && VOTE)); }
KERNEL(byWarpSize) { p[0] = warpSize == 32 ? __popc(__ballot(VOTE)) : __popcll(__ballot(VOTE)); }
KERNEL(byArgument) {
  if (n == 32) p[0] = __popc(__ballot(VOTE));
  else p[1] = __popcll(__ballot(p[threadIdx.x] > 1));
}
__global__ __launch_bounds__(32) void bounded(int* p) { p[0] = __popc(__ballot(VOTE)); }
__device__ __noinline__ unsigned forFirstThreads(bool vote) { return __ballot(vote) + 1; }
KERNEL(calledByFirstThreads) {
  if (threadIdx.x < 32) p[0] = forFirstThreads(VOTE);
}
KERNEL(prints) {
  printf("%d\n", n);
  assert(n > 0);
}
