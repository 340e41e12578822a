#include <hip/hip_runtime.h>
#include <hip/hip_fp16.h>
#if defined(__HIP_DEVICE_COMPILE__) && !defined(__GFX9__)
constexpr int lanes = 32;
using Mask = unsigned;
#else
constexpr int lanes = 64;
using Mask = unsigned long long;
#endif
#define KERNEL(name, Type) __global__ void name(char* p, Type value) { __builtin_memcpy(p, &value, sizeof value); }

struct PerLane { int values[lanes]; int scale; };
struct Masked { Mask mask; };
struct Nested { char tag; Masked masks[2]; };
struct Copied { Mask masks[3]; Copied() = default; __host__ __device__ Copied(const Copied& other) { masks[0] = other.masks[1]; } };
struct HostOnlyMember {
#ifndef __HIP_DEVICE_COMPILE__
  const char* name;
#endif
  int count;
};
KERNEL(perLane, PerLane) // want 32 size
KERNEL(inRegister, Masked) // want 32 size
KERNEL(nested, Nested) // want 32 size
KERNEL(copied, Copied) // want 32 size
KERNEL(hostOnlyMember, HostOnlyMember) // want 32 size, want 64 size
extern "C" KERNEL(plainName, Mask) // want 32 size
static KERNEL(internal, PerLane) // want 32 size
template <class Function> __global__ void calls(Function function) { function(); } // want 32 size

struct Empty {};
struct Twelve { int a, b, c; };
struct Odd { char bytes[7]; };
struct __attribute__((packed)) Packed { char tag; double value; };
struct alignas(64) Aligned { int value; };
struct Fields { unsigned a : 3, b : 20; bool c; };
struct Base { double value; char tag; };
struct Derived : Base, Empty { char more; };
union Either { short small; double large[3]; };
struct Wide { char tag; __int128 value; };
struct OwnCopy { int values[5]; OwnCopy() = default; __host__ __device__ OwnCopy(const OwnCopy& other) { values[0] = other.values[1]; } };
struct OnePointer { float* data; };
enum class Small : char { a };
typedef float Three __attribute__((ext_vector_type(3)));
struct WithThree { char tag; Three value; };
template <class... Types> __global__ void takes(char* p, Types... values) {
  int each[] = {(__builtin_memcpy(p, &values, sizeof values), p += sizeof values, 0)...};
  (void)each;
}
__global__ void neverReads(char* p, PerLane) { *p = 0; }
KERNEL(onlyOnWave64, PerLane)

void launch(char* p, int waveSize) {
  perLane<<<1, 1>>>(p, {});
  inRegister<<<1, 1>>>(p, {});
  nested<<<1, 1>>>(p, {});
  copied<<<1, 1>>>(p, {});
  hostOnlyMember<<<1, 1>>>(p, {});
  plainName<<<1, 1>>>(p, {});
  internal<<<1, 1>>>(p, {});
  Mask mask[4] = {Mask(waveSize)};
  calls<<<1, 1>>>([=] __device__() { *p = mask[*p]; });

  takes<<<1, 1>>>(p, Empty{}, Twelve{}, Odd{}, Packed{}, Aligned{}, Fields{}, Derived{}, Either{}, Wide{}, OwnCopy{}, OnePointer{});
  takes<<<1, 1>>>(p, true, 'c', short{}, 1l, 1.0f, 1.0, __int128{}, Small::a, nullptr, &Twelve::b, _Float16{}, __half{}, __half2{});
  takes<<<1, 1>>>(p, Three{}, WithThree{}, float3{}, char3{}, double4{}, dim3{});
  neverReads<<<1, 1>>>(p, {});
  if (waveSize == 64) onlyOnWave64<<<1, 1>>>(p, {});
}
