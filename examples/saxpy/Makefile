# hipcc takes its targets from HCC_AMDGPU_TARGET.
saxpy: saxpy.hip
	hipcc -O2 $< -o $@
