# No version is named here: the code-object axis passes it to hipcc.
programs.o: programs.hip
	hipcc -O2 -c $< -o $@
