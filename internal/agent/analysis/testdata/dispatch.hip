// Programs that choose at run time, and those that only seem to.
#include <hip/hip_runtime.h>
#include <cstdio>
#include <cstdlib>
#include <cstring>
#include <string>
#define CHECK(call) if ((call) != hipSuccess) exit(1)
#define CASE(name) __attribute__((noinline)) void name(int* p, int n)
#define FOR32(name) __global__ void name(int* p) { p[0] = __popc(__ballot(p[threadIdx.x] > 0)); }
#define FOR64(name) __global__ void name(int* p) { p[threadIdx.x] += __shfl_xor(p[threadIdx.x], 32); }

static hipDeviceProp_t properties() {
  hipDeviceProp_t all;
  CHECK(hipGetDeviceProperties(&all, 0));
  return all;
}
static int waveSize() {
  int lanes;
  CHECK(hipDeviceGetAttribute(&lanes, hipDeviceAttributeWarpSize, 0));
  return lanes;
}

FOR32(always) // want 64 ballot
CASE(launchesAlways) { always<<<n, 256>>>(p); }
FOR32(afterPrinting) // want 64 ballot
CASE(printsName) {
  hipDeviceProp_t all = properties();
  if (all.major == 9999) exit(1);
  printf("%s has waves of %d\n", all.name, all.warpSize);
  if (n > 0) afterPrinting<<<all.multiProcessorCount, 64>>>(p);
}
FOR32(inOneWave) // want 64 ballot
CASE(launchesOneWave) { inOneWave<<<1, waveSize()>>>(p); }
FOR32(inRows) // want 64 ballot
CASE(launchesRows) { inRows<<<1, dim3(32, 2)>>>(p); }
FOR32(smallAndLarge) // want 64 ballot
CASE(launchesBoth) {
  smallAndLarge<<<1, 32>>>(p);
  smallAndLarge<<<1, 128>>>(p);
}
FOR64(repeated) // want 32 shuffle
CASE(launches64Times) {
  for (int i = 0; i < 64; i++) {
    repeated<<<1, 64>>>(p);
    CHECK(hipGetLastError());
  }
}
FOR64(required) // want 32 shuffle
CASE(refusesOthers) {
  if (waveSize() != 64) abort();
  required<<<n, 256>>>(p);
}

FOR32(small)
CASE(launches32) { small<<<n, 32>>>(p); }
FOR32(smallByHelper)
void launchWith(int* p, int threads) { smallByHelper<<<1, threads>>>(p); }
CASE(launches32ByHelper) { launchWith(p, 32); }

FOR32(branch32) FOR64(branch64)
CASE(branches) {
  if (properties().warpSize == 64) branch64<<<n, 256>>>(p);
  else branch32<<<n, 256>>>(p);
}
FOR32(switch32) FOR64(switch64)
CASE(switches) {
  switch (waveSize()) {
    case 32: switch32<<<n, 256>>>(p); break;
    case 64: switch64<<<n, 256>>>(p); break;
  }
}
FOR32(narrow) FOR64(wide)
CASE(picksPointer) {
  auto kernel = waveSize() > 32 ? wide : narrow;
  hipLaunchKernelGGL(kernel, n, 256, 0, 0, p);
}
FOR64(optional)
CASE(skipsOthers) {
  if (waveSize() != 64) return;
  optional<<<n, 256>>>(p);
}
FOR32(first32) FOR64(then64)
CASE(refusesUnknown) {
  int lanes = waveSize();
  if (lanes == 32) first32<<<n, 256>>>(p);
  else if (lanes == 64) then64<<<n, 256>>>(p);
  else abort();
}
FOR32(onRadeon) FOR64(onInstinct)
void runOnInstinct(int* p) { onInstinct<<<1, 256>>>(p); }
__attribute__((noinline)) void runOnRadeon(int* p) { onRadeon<<<1, 256>>>(p); }
CASE(goesByName) {
  if (strncmp(properties().gcnArchName, "gfx9", 4) == 0) runOnInstinct(p);
  else runOnRadeon(p);
}
FOR64(byString)
__attribute__((noinline)) static bool isMI200() { return std::string(properties().gcnArchName).find("gfx90a") != std::string::npos; }
CASE(goesByString) {
  if (isMI200()) byString<<<n, 256>>>(p);
}
FOR32(byGeneration)
CASE(goesByGeneration) {
  if (properties().major >= 10) byGeneration<<<n, 256>>>(p);
}
FOR64(byOtherSource)
bool isCdna();
CASE(asksOtherSource) {
  if (isCdna()) byOtherSource<<<n, 256>>>(p);
}
FOR64(byGlobal)
static bool big;
CASE(remembers) { big = waveSize() == 64; }
CASE(goesByGlobal) {
  if (big) byGlobal<<<n, 256>>>(p);
}
FOR64(byArgument)
CASE(isTold) {
  if (n == 64) byArgument<<<1, 256>>>(p);
}
template <int Lanes> __global__ void instance(int* p) {
  int v = p[threadIdx.x];
  for (int d = Lanes / 2; d > 0; d /= 2) v += __shfl_down(v, d, Lanes);
  p[threadIdx.x] = v;
}
void (*table[])(int*) = {instance<32>, instance<64>};
__global__ void flagged(int* p, bool isWide) {
  if (isWide) p[threadIdx.x] += __shfl_xor(p[threadIdx.x], 32);
}
CASE(passesFlag) { flagged<<<n, 256>>>(p, waveSize() == 64); }

int main(int n, char**) {
  int* p;
  CHECK(hipMalloc(&p, 4096));
  for (auto run : {launchesAlways, printsName, launchesOneWave, launchesRows, launchesBoth, launches64Times, launches32, launches32ByHelper,
                   branches, switches, picksPointer, refusesOthers, skipsOthers, refusesUnknown, goesByName, goesByString, goesByGeneration, asksOtherSource,
                   remembers, goesByGlobal, isTold, passesFlag})
    run(p, n);
}
