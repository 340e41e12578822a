// Computes y = a * x + y on the GPU. With --check, compares every element with the CPU's result.
#include <hip/hip_runtime.h>

#include <cstdio>
#include <cstdlib>
#include <cstring>
#include <vector>

__global__ void saxpy(int n, float a, const float *x, float *y) {
  int i = blockIdx.x * blockDim.x + threadIdx.x;
  if (i < n) y[i] = a * x[i] + y[i];
}

static void require(hipError_t status, const char *what) {
  if (status == hipSuccess) return;
  std::fprintf(stderr, "saxpy: cannot %s: %s\n", what, hipGetErrorString(status));
  std::exit(1);
}

static float *upload(const std::vector<float> &values) {
  float *copy = nullptr;
  size_t bytes = values.size() * sizeof(float);
  require(hipMalloc(&copy, bytes), "allocate GPU memory");
  require(hipMemcpy(copy, values.data(), bytes, hipMemcpyHostToDevice), "copy to the GPU");
  return copy;
}

int main(int argc, char **argv) {
  bool check = argc == 2 && std::strcmp(argv[1], "--check") == 0;
  if (argc > 1 && !check) {
    std::fprintf(stderr, "usage: saxpy [--check]\n");
    return 2;
  }

  // Small whole numbers are exact as floats, so the results can be compared for equality.
  const int n = 1 << 20, block = 256;
  const float a = 2;
  std::vector<float> x(n), y(n), result(n);
  for (int i = 0; i < n; i++) {
    x[i] = i % 1000;
    y[i] = i % 7;
  }

  float *gpu_x = upload(x), *gpu_y = upload(y);
  saxpy<<<(n + block - 1) / block, block>>>(n, a, gpu_x, gpu_y);
  require(hipGetLastError(), "launch the kernel");
  require(hipMemcpy(result.data(), gpu_y, n * sizeof(float), hipMemcpyDeviceToHost), "copy from the GPU");
  require(hipFree(gpu_x), "free GPU memory");
  require(hipFree(gpu_y), "free GPU memory");

  for (int i = 0; check && i < n; i++) {
    if (result[i] != a * x[i] + y[i]) {
      std::fprintf(stderr, "saxpy: y[%d] is %g, not %g\n", i, result[i], a * x[i] + y[i]);
      return 1;
    }
  }
  std::printf("%s %d elements\n", check ? "checked" : "computed", n);
}
