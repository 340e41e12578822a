// The host registers groups<64> and host_only, which the GPU's code lacks, unless SOUND is defined.
// The file has no headers, so that every clang builds it with no ROCm installed.
#define KERNEL __attribute__((global))
#define DEVICE __attribute__((device))
struct dim3 {
  unsigned x, y, z;
};
extern "C" int hipLaunchKernel(const void *, dim3, dim3, void **, unsigned long, struct ihipStream_t *);

#if defined(__HIP_DEVICE_COMPILE__) && !defined(SOUND)
constexpr int lanes = 32;
#else
constexpr int lanes = 64;
#endif

namespace UNIT {
DEVICE int counter;
__attribute__((managed)) int shared;
static DEVICE int hidden;
void *address() { return &hidden; }
#if !defined(__HIP_DEVICE_COMPILE__) || defined(SOUND)
DEVICE int host_only;
#endif

static KERNEL void local(int *out) { *out = counter + shared + hidden; }
template <int N> KERNEL void groups(int *out) { *out = N; }
void *kernels[] = {(void *)local, (void *)groups<1>, (void *)groups<lanes>};
} // namespace UNIT
