#!/bin/sh
# Prints what LLVM's own tools see in files: sh describe.sh FOLDER_OF_CLANG FILE...
set -eu
PATH=$1:$PATH
shift
demangle=$(command -v llvm-cxxfilt || command -v c++filt)
magic=__CLANG_OFFLOAD_BUNDLE__

code_object() { llvm-readelf --file-header --notes "$1" | "$demangle"; }

bundle() {
	for id in $(clang-offload-bundler --type=o --list --input="$1" | grep amdgcn); do
		clang-offload-bundler --type=o --unbundle --input="$1" --targets="$id" --output=entry
		code_object entry
	done
}

# The bundler reads only the first bundle of a file.
bundles() {
	if [ "$(head -c 4 "$1")" = CCOB ]; then
		bundle "$1"
		return
	fi
	grep -boa $magic "$1" | cut -d: -f1 | while read -r offset; do
		tail -c +$((offset + 1)) "$1" >rest
		bundle rest
	done
}

for file; do
	echo "File: $file"
	case $file in
	*.hipfb) bundles "$file" ;;
	*.hsaco | relocatable.o) code_object "$file" ;;
	*)
		llvm-objcopy --dump-section .hip_fatbin=fatbin "$file" copy
		bundles fatbin
		;;
	esac
done
