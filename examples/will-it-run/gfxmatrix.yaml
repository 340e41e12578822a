rocm: [6.2]
gfx: [gfx90a, gfx942, gfx1030, gfx1100]
