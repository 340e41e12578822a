#!/bin/sh
# Builds the fixtures into the current folder: sh build.sh CLANG
# The committed ones are from Debian's clang 22, with GNU ld and lld.
set -eu
clang=$1
hip() { "$clang" -x hip -nogpuinc -nogpulib -fno-ident -fPIC -c "$@"; }
unit() { hip registers.hip --offload-arch=gfx1030 -mcode-object-version=5 --offload-compress "$@"; }
link() { "$clang" -shared -nostdlib -s -Wl,-z,noseparate-code "$@"; }

# One object for each way in which clang writes the constructor.
unit -DUNIT=a -O0 -o O0.o
unit -DUNIT=a -O2 -fno-PIC -o no-pic.o
unit -DUNIT=a -O3 -fno-plt -march=skylake-avx512 -Xarch_host -fcf-protection=full -o no-plt.o
unit -DUNIT=a -O2 -Xarch_host -mcmodel=large -o large.o
unit -DUNIT=b -O2 -DSOUND -o sound.o
link sound.o O0.o -o gnu.so
link -fuse-ld=lld -Wl,-z,now no-plt.o sound.o -o lld.so
rm -f static.a && ar rcD static.a sound.o no-pic.o

for driver in --no-offload-new-driver --offload-new-driver; do
	hip registers.hip --offload-arch=gfx1030 -O2 -fgpu-rdc "$driver" -DUNIT=a -o rdc-a.o
	hip registers.hip --offload-arch=gfx1030 -O2 -fgpu-rdc "$driver" -DUNIT=b -DSOUND -o rdc-b.o
	link --hip-link -no-hip-rt -nogpulib -fgpu-rdc "$driver" --offload-arch=gfx1030 rdc-a.o rdc-b.o -o "rdc${driver#-}.so"
done
rm rdc-a.o rdc-b.o

hip compared.hip -O2 --offload-compress -o compared.o \
	--offload-arch=gfx803,gfx90a:xnack+,gfx942,gfx950,gfx1030,gfx1100,gfx1103,gfx1151,gfx1201
