stats.o: stats.hip
	hipcc -O2 $(CPPFLAGS) -c $< -o $@
