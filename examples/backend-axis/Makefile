# gfxmatrix sets these three for each cell.
MATRIX_BACKEND ?= HIP
GFX ?= gfx90a
ROCM_PATH ?= /opt/rocm

all: relu-$(MATRIX_BACKEND).o workspace_test

relu-HIP.o: relu.hip
	hipcc -O2 --offload-arch=$(GFX) -c $< -o $@

relu-OpenCL.o: relu.cl
	$(ROCM_PATH)/llvm/bin/clang -O2 --target=amdgcn-amd-amdhsa -mcpu=$(GFX) -nogpulib -c $< -o $@

workspace_test: workspace_test.cpp workspace.h
	$(CXX) -DBACKEND_$(MATRIX_BACKEND) $< -o $@
