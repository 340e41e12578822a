#include <hip/hip_runtime.h>

__global__ void relu(const float *input, float *output) {
  float value = input[threadIdx.x];
  output[threadIdx.x] = value > 0 ? value : 0;
}
