#!/usr/bin/env bash
# install.sh LAYOUT moves Debian's ROCm from /usr into one of AMD's layouts:
#
#   classic  ROCm 5.7 to 7.2, after tools/rocm-build/build_lightning.sh in ROCm/ROCm
#   therock  ROCm 7.14 and 10.0, after build_tools/packaging/linux in ROCm/TheRock
set -euo pipefail

case $1 in
classic) version=7.2.0 root=/opt/rocm-7.2.0 package=hiptensor-dev ;;
therock) version=10.0.0 root=/opt/rocm/core-10.0 package=amdrocm-hiptensor-dev10.0 ;;
esac
debian=$(dirname "$(hipconfig --hipclangpath)")
major=${debian##*-}
multiarch=lib/x86_64-linux-gnu
mkdir -p "$root"/{.info,bin,include,share,lib/llvm/bin,lib/llvm/lib/clang,"$multiarch"/cmake}
cd "$root"
echo "$version" >.info/version

# The compiler. Clang finds its tools and configuration files beside its real file, so these are no links.
# As in AMD's images, there is no llvm-reduce.
for tool in clang-linker-wrapper clang-offload-bundler llvm-{ar,link,mc,objcopy,objdump,offload-binary,readelf} lld offload-arch; do
	cp "$debian/bin/$tool" lib/llvm/bin
done
cp "$debian/bin/clang" "lib/llvm/bin/clang-$major"
[[ $1 == classic ]] || cp "$debian/bin/llvm-symbolizer" lib/llvm/bin
mv "$debian/lib/clang/$major" lib/llvm/lib/clang
gcc -O1 /mock/amdllvm.c -o lib/llvm/bin/amdllvm
rm -r "${debian:?}/bin" /usr/bin/*-"$major"
(
	cd lib/llvm/bin
	ln -s "clang-$major" clang
	ln -s clang clang++
	ln -s lld ld.lld
	ln -s offload-arch amdgpu-arch
	for name in amdclang amdclang++ amdlld; do
		ln -s amdllvm "$name"
		ln -s "../lib/llvm/bin/$name" "$root/bin"
	done
	# AMD builds clang with lld as its default linker. The new offload driver is the default from clang 23.
	echo "-fuse-ld=lld --rocm-path='<CFGDIR>/../../..'" >rocm.cfg
	case $1 in
	classic) echo -Wl,--enable-new-dtags -frtlib-add-rpath ;;
	therock) echo --offload-new-driver ;;
	esac >>rocm.cfg
	for name in clang clang++ "clang-$major"; do
		echo @rocm.cfg >"$name.cfg"
	done
)
ln -s lib/llvm llvm
ln -s "lib/llvm/lib/clang/$major/amdgcn" amdgcn
# Debian's hipcc looks for clang under this name.
ln -s llvm "lib/llvm-$major"

# HIP. Its runtime is in no folder that the dynamic loader knows.
mv /usr/bin/{hipcc,hipconfig,rocminfo,rocm_agent_enumerator} bin
mv /usr/include/hip include
mv /usr/share/hip share
mv /usr/"$multiarch"/libamdhip64.so* lib
ldconfig
# Debian's CMake files count the folders up to the root, so they keep their depth and are included from AMD's place.
ln -sr lib/libamdhip64.so* "$multiarch"
for name in hip hip-lang; do
	mv "/usr/$multiarch/cmake/$name" "$multiarch/cmake"
	mkdir -p "lib/cmake/$name"
	for file in "$name"-config{,-version}.cmake; do
		echo "include($root/$multiarch/cmake/$name/$file)" >"lib/cmake/$name/$file"
	done
done

# alternative LINK TARGET
alternative() { update-alternatives --quiet --install "$1" "rocm${1//\//-}" "$2" 1; }
case $1 in
classic) alternative /opt/rocm "$root" ;;
therock)
	alternative /opt/rocm/core "$root"
	for name in amdgcn bin include lib llvm share; do
		alternative "/opt/rocm/$name" "$root/$name"
	done
	;;
esac
for name in amdclang amdclang++ hipcc hipconfig rocminfo rocm_agent_enumerator; do
	alternative "/usr/bin/$name" "$root/bin/$name"
done

# An apt repository with one library. Like AMD's, its package runs no ldconfig.
mkdir -p /repository/files/{DEBIAN,"$root"/{lib,include/hiptensor}}
cd /repository
echo 'extern "C" int hiptensorGetVersion();' >"files$root/include/hiptensor/hiptensor.h"
echo 'int hiptensorGetVersion() { return 1; }' | gcc -shared -x c - -o "files$root/lib/libhiptensor.so"
printf '%s\n' "Package: $package" "Version: 1" "Architecture: all" "Maintainer: test" "Description: test" | tee Packages >files/DEBIAN/control
dpkg-deb --build files library.deb
printf '%s\n' "Filename: ./library.deb" "Size: $(wc -c <library.deb)" "SHA256: $(sha256sum <library.deb | cut -c-64)" >>Packages
rm -f /etc/apt/sources.list.d/*
echo 'deb [trusted=yes] file:/repository ./' >/etc/apt/sources.list
