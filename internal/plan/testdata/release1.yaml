# Every key of release 1. Later releases must read this file to the same plan: do not edit it.
rocm:
  - 6.0.3
  - 6.2
  - {name: nightly, image: ghcr.io/acme/rocm:nightly, version: 7.1, env: {BUILD_TYPE: Debug}}
  - {name: patched, dockerfile: docker/Dockerfile, context: docker, args: {BASE: "6.2"}}
  - {name: laptop, path: /opt/rocm-6.0.3}
  - host
gfx: [MI300X, "gfx908:xnack-"]
axes:
  backend: [HIP]
  code-object: [4, 5]
exclude:
  - {code-object: 5, rocm: "<6.2", reason: device printf faults}
  - {code-object: 4, rocm: [">=6.2", patched, laptop, host]}
  - {gfx: "gfx908:xnack-", rocm: [nightly, patched, laptop, host]}
include:
  - {rocm: 6.4, gfx: gfx1201, backend: OpenCL, code-object: 5}
  - {rocm: nightly, lto: thin}
known:
  - {rocm: "<6.2", cause: compiler-crash, match: libcall legalization, reason: fixed in 6.2}
rules:
  - {match: "licence server (busy)", cause: network, reason: it answers again within seconds}
  - {regex: '^codegen: .* failed$', cause: compile-error}

image: mirror.example/rocm/dev-ubuntu-22.04
variant: complete
apt-mirror: https://mirror.example/rocm/apt
ca-certs: [certs/proxy.pem]
packages: [libboost-dev]
setup: ./install-deps.sh
setup-files: [install-deps.sh]

workdir: samples/saxpy
env: {BUILD_TYPE: Release}
secrets: [PIP_TOKEN]
ignore: [docs/]
keep-git: true
cmake-args: [-DWITH_HIP=ON]
build: make -j"$JOBS"
test: ctest --test-dir build
gpu-test: build/app --check
artifacts: [build/app]
verify: if-built

jobs: 16
timeout: 60m
retry: {attempts: 4, delay: 2s}
compiler-cache: false
fuse: true
