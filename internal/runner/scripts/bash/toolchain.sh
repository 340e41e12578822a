# Sourced by jobs that use the row's toolchain.

# find_rocm sets hipcc (empty if there is none) and ROCM_PATH.
find_rocm() {
	local root
	[[ ! -e $GFXMATRIX_ROW/rocm ]] || read -r GFXMATRIX_ROCM <"$GFXMATRIX_ROW/rocm"
	if [[ -n ${GFXMATRIX_ROCM-} ]]; then
		# These would lead the row's hipcc into another installation.
		unset HIP_PATH HIP_CLANG_PATH HIP_ROCCLR_HOME HIP_DEVICE_LIB_PATH DEVICE_LIB_PATH HSA_PATH ROCM_HOME
		export ROCM_PATH=$GFXMATRIX_ROCM
		hipcc=$ROCM_PATH/bin/hipcc
		[[ -x $hipcc ]] || hipcc=
		return 0
	fi
	hipcc=$(type -P hipcc) || hipcc=
	if [[ -z $hipcc && -z ${GFXMATRIX_INSTALLED-} ]]; then
		# AMD's images do not put their tools on PATH.
		for root in "${ROCM_PATH-}" /opt/rocm /opt/rocm/core-* /opt/rocm-*; do
			[[ -x $root/bin/hipcc ]] && hipcc=$root/bin/hipcc && break
		done
	fi
	[[ -n $hipcc ]] || return 0
	root=$(readlink -f "$hipcc")
	root=${root%/*/*}
	if [[ $root -ef /opt/rocm ]]; then
		root=/opt/rocm
	elif [[ ! -e $root/include/hip && ! -e $root/.info ]]; then
		# A wrapper that lives outside its installation.
		root=${ROCM_PATH:-$(hipconfig --rocmpath 2>/dev/null || echo "$root")}
	fi
	export ROCM_PATH=$root
}

# use_toolchain makes the row's tools and certificates the ones that a step finds.
use_toolchain() {
	find_rocm
	if [[ -n $hipcc && ! $(type -P hipcc) -ef $hipcc ]]; then
		PATH=${hipcc%/*}:$PATH
	elif [[ -n $hipcc && :$PATH: != *:$ROCM_PATH/bin:* ]]; then
		PATH=$PATH:$ROCM_PATH/bin
	fi
	local bundle=$GFXMATRIX_ROW/ca-bundle.pem
	if [[ -e $bundle ]]; then
		export SSL_CERT_FILE=$bundle CURL_CA_BUNDLE=$bundle GIT_SSL_CAINFO=$bundle PIP_CERT=$bundle \
			REQUESTS_CA_BUNDLE=$bundle CONDA_SSL_VERIFY=$bundle CMAKE_TLS_CAINFO=$bundle
	fi
	if [[ -n ${JOBS-} ]]; then
		export CMAKE_BUILD_PARALLEL_LEVEL=${CMAKE_BUILD_PARALLEL_LEVEL:-$JOBS} MAX_JOBS=${MAX_JOBS:-$JOBS}
	fi
}

# write_ca_bundle joins the system's certificates and the user's, for tools that take a single file.
write_ca_bundle() {
	local system
	[[ -e $GFXMATRIX_ROW/ca-certs.pem ]] || return 0
	for system in "${SSL_CERT_FILE-}" /etc/ssl/certs/ca-certificates.crt /etc/pki/tls/certs/ca-bundle.crt /dev/null; do
		[[ -e $system && ! $system -ef $GFXMATRIX_ROW/ca-bundle.pem ]] && break
	done
	{ cat "$system" && echo && cat "$GFXMATRIX_ROW/ca-certs.pem"; } >"$GFXMATRIX_ROW/ca-bundle.pem"
}
