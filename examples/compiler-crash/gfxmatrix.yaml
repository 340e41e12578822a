rocm: [6.0.0, 6.0.3]
gfx: [gfx90a, gfx1100]
