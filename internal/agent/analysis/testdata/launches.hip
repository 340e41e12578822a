#include <hip/hip_runtime.h>
#include <cstdlib>
#if defined(__HIP_DEVICE_COMPILE__) && !defined(__GFX9__)
constexpr int lanes = 32;
#else
constexpr int lanes = 64;
#endif
#define CASE(name) __attribute__((noinline)) void name(int* p, int n)

__global__ __launch_bounds__(4 * lanes) void fourWaves(int* p) { p[threadIdx.x] = 1; }
__global__ void unbounded(int* p) { p[threadIdx.x] = 1; }
template <int Threads> __global__ __launch_bounds__(Threads) void sized(int* p) { p[threadIdx.x] = 1; }
__global__ void tiled(int* p) {
  __shared__ int fixed[4096];
  extern __shared__ int dynamic[];
  fixed[threadIdx.x] = dynamic[threadIdx.x];
  __syncthreads();
  p[threadIdx.x] = fixed[p[0]];
}

CASE(byHostsLanes) { fourWaves<<<n, dim3(lanes, 4)>>>(p); } // want 32 threads
CASE(byMacro) { hipLaunchKernelGGL(sized<128>, dim3(n), dim3(256), 0, 0, p); } // want 32 threads, want 64 threads
CASE(pastTheHardware) {
  const dim3 block(32, 32, 2);
  if (n > 0) unbounded<<<n, block>>>(p); // want 32 threads, want 64 threads
}
CASE(byRuntime) {
  void* arguments[] = {&p};
  (void)hipLaunchKernel((const void*)sized<64>, dim3(n), dim3(65), arguments, 0, nullptr); // want 32 threads, want 64 threads
}
CASE(tooMuchLDS) { tiled<<<n, 64, 48 * 1024 + 4>>>(p); } // want 32 lds, want 64 lds

CASE(withinBounds) {
  fourWaves<<<n, 128>>>(p);
  unbounded<<<n, 1024>>>(p);
  tiled<<<n, 64, 48 * 1024>>>(p);
}
CASE(eachWithItsSize) {
  if (n > 1000) sized<512><<<n, 512>>>(p);
  else if (n > 100) sized<256><<<n, 256>>>(p);
  else sized<32><<<n, 32>>>(p);
}
CASE(byGPUsLanes) {
  int real = 0;
  (void)hipDeviceGetAttribute(&real, hipDeviceAttributeWarpSize, 0);
  fourWaves<<<n, dim3(real, 4)>>>(p);
  if (real == 64) fourWaves<<<n, 256>>>(p);
}
CASE(ifThereIsRoom) {
  hipDeviceProp_t all;
  if (hipGetDeviceProperties(&all, 0) != hipSuccess) abort();
  if (all.sharedMemPerBlock < 128 * 1024) return;
  tiled<<<n, 64, 100 * 1024>>>(p);
}
__attribute__((noinline)) static int maxThreads() {
  hipFuncAttributes attributes;
  (void)hipFuncGetAttributes(&attributes, (const void*)fourWaves);
  return attributes.maxThreadsPerBlock;
}
CASE(ifTheKernelAllows) {
  if (maxThreads() >= 256) fourWaves<<<n, 256>>>(p);
}

int main(int n, char**) {
  for (auto run : {byHostsLanes, byMacro, pastTheHardware, byRuntime, tooMuchLDS, withinBounds, eachWithItsSize, byGPUsLanes, ifThereIsRoom, ifTheKernelAllows})
    run(nullptr, n);
}
