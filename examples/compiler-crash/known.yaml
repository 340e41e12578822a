rocm: [6.0.0, 6.0.3]
gfx: [gfx90a, gfx1100]
known:
  - rocm: 6.0.0
    cause: compiler-crash
    match: libcall legalization
    reason: this compiler cannot divide 128-bit integers
