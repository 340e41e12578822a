package recipe

import "testing"

func makefileOf(code string) files { return files{"Makefile": code, "a.cpp": kernel} }

func TestMake(t *testing.T) {
	const rule = "\napp: a.o\n\t$(CXX) $^ -o $@\n%.o: %.cpp\n\t$(CXX) $(FLAGS) -c $<\n"
	expectChoices(t, map[string]example{
		"as it is":       {project: makefileOf("CXX = hipcc" + rule), want: "make"},
		"GNUmakefile":    {project: files{"GNUmakefile": ""}, want: "make"},
		"it finds hipcc": {project: makefileOf("ifneq ($(shell which hipcc),)\nUSE_HIP = 1\nendif\nifdef USE_HIP\nCXX = hipcc\nendif" + rule), want: "make"},
		"it may find it": {project: makefileOf("USE_HIP := $(shell ./probe)\nifeq ($(USE_HIP),1)\nCXX = hipcc\nendif" + rule), want: "make"},
		"on by env":      {makefileOf("ifdef USE_HIP\nCXX = hipcc\nendif" + rule), Request{Env: map[string]string{"USE_HIP": "1"}}, "make"},

		"a flag":           {project: makefileOf("USE_HIP ?= no\nifeq ($(USE_HIP),yes)\nCXX = hipcc\nendif" + rule), want: "make USE_HIP=yes"},
		"a value":          {project: makefileOf("GPU = nv\nifeq '$(GPU)' 'nv'\nCXX = nvcc\nelse ifeq ($(GPU), amd)\nCXX = hipcc\nendif" + rule), want: "make GPU=amd"},
		"an include":       {project: files{"Makefile": "BACKEND = cpu\ninclude $(BACKEND).mk" + rule, "cpu.mk": "", "hip.mk": "CXX = hipcc", "a.cpp": ""}, want: "make BACKEND=hip"},
		"a goal":           {project: makefileOf("cpu:\n\tcc a.c\nhip:\n\thipcc a.cpp\nrun-hip: hip\n\t./a.out"), want: "make hip"},
		"any variable":     {project: makefileOf("PLAIN ?= 1\nifneq ($(PLAIN),1)\nCXX = hipcc\nendif" + rule), want: "make PLAIN=0"},
		"any goal":         {project: makefileOf("cpu:\n\tcc a.c\nfast: app\napp:\n\thipcc a.cpp"), want: "make fast"},
		"another file":     {project: files{"Makefile": "a:\n\tnvcc a.cu", "Makefile.hip": "a:\n\thipcc a.cu"}, want: "make -f Makefile.hip"},
		"no compiler":      {project: makefileOf("app: a.o"), want: "make CXX=hipcc"},
		"in a second make": {project: files{"Makefile": "all:\n\tfor d in lib; do $(MAKE) -C $$d; done", "lib/Makefile": "a:\n\t$(if $(WITH_ROCM),hipcc,cc) a.c"}, want: "make WITH_ROCM=1"},

		"a target":          {project: makefileOf("CXX = hipcc\nARCH ?= gfx90a\nFLAGS = --offload-arch=$(ARCH)" + rule), want: `make ARCH="$GFX"`},
		"a list of them":    {project: makefileOf("CXX = hipcc\nCHIPS = gfx906 \\\n gfx908\nFLAGS = $(addprefix --offload-arch=,$(CHIPS))" + rule), want: `make CHIPS="$GFX"`},
		"one without gfx":   {project: makefileOf("CXX = hipcc\nGPU_ARCH = 90a\nFLAGS = --offload-arch=gfx$(GPU_ARCH)" + rule), want: `make GPU_ARCH="${GFX#gfx}"`},
		"a flag by itself":  {project: makefileOf("CXX = hipcc\nFLAGS = --offload-arch=gfx906" + rule), want: `make FLAGS="--offload-arch=$GFX"`},
		"among other flags": {project: makefileOf("CXX = hipcc\nFLAGS = -O2 --offload-arch=gfx906" + rule), want: "make"},
		"the cell's":        {project: makefileOf("CXX = hipcc\nGPU_TARGETS ?= gfx906\nFLAGS = --offload-arch=$(GPU_TARGETS)" + rule), want: "make"},
		"the machine's":     {project: makefileOf("CXX = hipcc\nARCH := $(shell amdgpu-arch)\nFLAGS = --offload-arch=$(ARCH)" + rule), want: "make"},

		"ROCm in /opt":  {project: makefileOf("HIP_PATH ?= $(wildcard /opt/rocm/hip)\nifeq (,$(HIP_PATH))\nHIP_PATH = ..\nendif\nCXX = $(HIP_PATH)/bin/hipcc" + rule), want: `make HIP_PATH="$ROCM_PATH"`},
		"hipcc in /opt": {project: makefileOf("CXX = /opt/rocm-5.4.0/bin/hipcc" + rule), want: "make CXX=hipcc"},
		"the row's":     {project: makefileOf("ROCM_PATH ?= /opt/rocm\nCXX = $(ROCM_PATH)/bin/hipcc" + rule), want: "make"},
	})
}
