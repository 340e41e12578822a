reduce.o: reduce.hip
	hipcc -O2 $(CPPFLAGS) -c $< -o $@
