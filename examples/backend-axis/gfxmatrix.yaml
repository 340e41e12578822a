rocm: [6.2]
gfx: [MI100, MI200]
axes:
  backend: [HIP, OpenCL]
test: ./workspace_test
