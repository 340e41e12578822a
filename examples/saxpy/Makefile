# hipcc takes its targets from HCC_AMDGPU_TARGET.
saxpy: saxpy.o
	hipcc $< -o $@

saxpy.o: saxpy.hip
	hipcc -O2 -c $< -o $@
