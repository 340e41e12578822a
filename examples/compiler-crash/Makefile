modmul.o: modmul.hip
	hipcc -O2 -c $< -o $@
