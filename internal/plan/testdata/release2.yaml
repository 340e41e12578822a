# Every key and form that 86221c5 added to release 1. Later releases must read this file to the same plan: do not edit it.
rocm:
  - {version: 6.4, cmake-args: [{expand: "-DARCH_${GFX_PROCESSOR^^}=ON"}]}
  - 10.2.0
gfx: [cdna2, gfx120X-all]
axes: {precision: [single]}
exclude: [{rocm: ">=10", gfx: R9700}]
tiers:
  pr: [{rocm: 6.4, gfx: rdna4}]
  nightly: all
known:
  - {rocm: "<7", gfx: rdna4, cause: compile-error, match: wave64}
install-missing: false
cmake-args:
  - -DRPATH=$ORIGIN
  - expand: -DPRECISION=$MATRIX_PRECISION
test:
  - cd build && ctest
  - ! grep -q spill log
investigate: 30s
