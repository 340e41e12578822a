// Kernels that differ between targets. The file has no headers, as registers.hip has none.
#define KERNEL extern "C" __attribute__((global))
struct dim3 {
  unsigned x, y, z;
};
extern "C" int hipLaunchKernel(const void *, dim3, dim3, void **, unsigned long, struct ihipStream_t *);

// Like assert, this reads one of the runtime's hidden arguments, writes to memory and traps.
static __attribute__((device, always_inline)) void complain() {
  **(volatile int **)((char *)__builtin_amdgcn_implicitarg_ptr() + 80) = 1;
  __builtin_trap();
}

struct Table {
  int values[32];
  int *out;
};
__attribute__((device)) int counter;

KERNEL void real(int *out) { out[__builtin_amdgcn_workitem_id_x()] = 1; }
KERNEL void real_with_table(Table t) { *t.out = t.values[__builtin_amdgcn_workitem_id_x()]; }
KERNEL void real_with_no_argument() { counter++; }
KERNEL void empty_everywhere(int *out) {}
KERNEL void traps_everywhere(int n) {
  if (n > 0) __builtin_trap();
}
KERNEL void asserts_everywhere(int *out) { complain(); }

KERNEL void listed(int *out) {
#if defined(__gfx1100__) || defined(__gfx950__)
  *out = 1;
#else
  complain();
#endif
}

#ifdef __gfx1100__
KERNEL void gfx1100_only(int *out) { *out = 2; }
#endif
#ifdef __HIP_DEVICE_COMPILE__
KERNEL void dead_everywhere(int *out) { *out = 3; }
#endif
