LANES_VERSION ?= 2.0
LANES = third_party/lanes-$(LANES_VERSION)

dot.o: dot.hip $(LANES)/lanes.h
	hipcc -O2 -I$(LANES) -c $< -o $@
