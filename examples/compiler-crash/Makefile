mean.o: mean.hip wide.h
	hipcc -O0 -c $< -o $@
