#!/bin/sh
# Builds the fixtures from kernels.hip into the current folder: sh build.sh FOLDER_OF_CLANG
# The committed ones are from upstream clang 19, and version3.hipfb from 17. The larger two.o,
# two.hipfb and linked.so are not committed: the comparison tests build them.
set -eu
PATH=$1:$PATH
major=$(clang -dumpversion | cut -d. -f1)
hip() { clang -x hip -nogpuinc -nogpulib -O2 -fPIC -fno-ident kernels.hip "$@"; }
device() { hip --cuda-device-only -c "$@"; }
two="--offload-arch=gfx90a:xnack- --offload-arch=gfx1030"

# shellcheck disable=SC2086 # $two is two flags.
{
	hip -c $two -o two.o
	hip -c -DSECOND --offload-arch=gfx908:xnack+:sramecc- -mcode-object-version=4 -o second.o
	ld.lld -shared -s two.o second.o -o linked.so
	device $two -o two.hipfb
	device --offload-arch=gfx1100 --no-gpu-bundle-output -o bare.hsaco
	hip -c $two -fgpu-rdc -DSECOND -o rdc.o
	if [ "$major" -ge 19 ]; then
		hip -c $two --offload-compress -o compressed.o
		hip -c $two -fgpu-rdc -DSECOND --offload-new-driver -o rdc-new-driver.o
		hip -c -DSECOND --offload-arch=gfx90a --offload-compress -flto -o lto.o
		device -DSECOND --offload-arch=gfx90a -fgpu-rdc --no-gpu-bundle-output -o device.bc
		device -DSECOND --offload-arch=gfx11-generic -mcode-object-version=6 \
			--no-gpu-bundle-output -o generic.hsaco
	else
		device -DSECOND --offload-arch=gfx906:xnack- -mcode-object-version=3 -o version3.hipfb
	fi
}
hip --cuda-device-only -S -DSECOND --offload-arch=gfx900 --no-gpu-bundle-output -o - |
	clang -x assembler --target=amdgcn-amd-amdhsa -mcpu=gfx900 -c - -o relocatable.o
echo 'int answer = 42;' | clang -x c -fno-ident -c - -o host.o
