rocm: [6.2]
gfx: [gfx900, gfx90a, gfx942, gfx1030]
env: {LANES_VERSION: "2.0"}
