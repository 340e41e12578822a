#include <hip/hip_runtime.h>

// Version 5 moved the grid's size and printf's buffer within a kernel's hidden arguments. Where the
// compiler, the device library and the runtime disagree on that layout, this faults at run time.
__global__ void report_programs(unsigned *count) {
  if (blockIdx.x != 0 || threadIdx.x != 0) return;
  *count = gridDim.x;
  printf("%u programs\n", *count);
}
