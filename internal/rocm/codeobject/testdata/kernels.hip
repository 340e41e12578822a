// No headers, so that every clang builds it with no ROCm installed and the files stay small.
#define KERNEL __attribute__((global))
struct dim3 {
  unsigned x, y, z;
};
extern "C" int hipLaunchKernel(const void *, dim3, dim3, void **, unsigned long, struct ihipStream_t *);

#ifdef SECOND
extern "C" KERNEL void fill(int *out) { out[__builtin_amdgcn_workitem_id_x()] = 7; }
#else
namespace demo {
// Uses N * sizeof(T) bytes of LDS.
template <typename T, int N> KERNEL void reverse(T *data) {
  __attribute__((shared)) T tile[N];
  unsigned lane = __builtin_amdgcn_workitem_id_x();
  tile[lane] = data[lane];
  __builtin_amdgcn_s_barrier();
  data[lane] = tile[N - 1 - lane];
}
template KERNEL void reverse<float, 64>(float *);
} // namespace demo

// Holds more values than it is allowed registers, so it spills to scratch.
KERNEL __attribute__((amdgpu_num_vgpr(24))) void crowded(volatile float *data) {
  float held[32];
#pragma unroll
  for (int i = 0; i < 32; i++) held[i] = data[i];
#pragma unroll
  for (int i = 0; i < 32; i++) data[i] = held[31 - i];
}
#endif
