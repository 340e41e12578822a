rocm: [6.0.0, 6.2]
gfx: [gfx90a]
axes:
  code-object: [4, 5]
exclude:
  - {code-object: 5, rocm: "<6.2", reason: device printf faults}
artifacts: [programs.o]
