# One step of preparing a row: $GFXMATRIX_INSTALL names the function, $GFXMATRIX_NAMES its arguments.
# On a toolchain that is installed on this machine, nothing outside $GFXMATRIX_ROW is changed.
# shellcheck disable=SC2317,SC2329 # The functions are called by name.

# shellcheck source=step.sh
. "$GFXMATRIX_SCRIPTS/step.sh"
# shellcheck source=toolchain.sh
. "$GFXMATRIX_SCRIPTS/toolchain.sh"

install_certificates() {
	cp "$GFXMATRIX_SRC/ca-certs.pem" "$GFXMATRIX_ROW/"
	write_ca_bundle
	[[ -z ${GFXMATRIX_INSTALLED-} ]] || return 0
	# The first copy is for now; the second outlives an update of the system's bundle.
	mkdir -p /etc/ssl/certs /usr/local/share/ca-certificates
	cp "$GFXMATRIX_ROW/ca-bundle.pem" /etc/ssl/certs/ca-certificates.crt
	cp "$GFXMATRIX_ROW/ca-certs.pem" /usr/local/share/ca-certificates/gfxmatrix.crt
	if [[ -d /etc/pki/ca-trust/source/anchors ]]; then
		cp "$GFXMATRIX_ROW/ca-certs.pem" /etc/pki/ca-trust/source/anchors/gfxmatrix.pem
		update-ca-trust
	fi
}

install_rocm() {
	local root needed=() key=/etc/apt/keyrings/rocm.asc origin=${GFXMATRIX_APT_REPOSITORY#*://}
	[[ -e /usr/sbin/update-ca-certificates ]] || needed+=(ca-certificates)
	type -P curl >/dev/null || needed+=(curl)
	add_packages "${needed[@]}"

	mkdir -p /etc/apt/keyrings /etc/apt/preferences.d /etc/apt/sources.list.d
	fetch_key "$key"
	# apt tells an armoured key from a binary one by its file name.
	if ! grep -q 'BEGIN PGP' "$key"; then
		mv "$key" "${key%.asc}.gpg"
		key=${key%.asc}.gpg
	fi
	echo "deb [arch=amd64 signed-by=$key] $GFXMATRIX_APT_REPOSITORY $GFXMATRIX_APT_SUITE main" >/etc/apt/sources.list.d/rocm.list
	# Ubuntu has packages of the same names with higher version numbers.
	origin=${origin%%/*}
	origin=${origin##*@}
	printf 'Package: *\nPin: %s\nPin-Priority: 600\n\n' 'release o=repo.radeon.com' "origin \"${origin%:*}\"" >/etc/apt/preferences.d/rocm
	add_packages "$@"
	# The base image may have a hipcc of its own on PATH.
	for root in /opt/rocm /opt/rocm-*; do
		[[ ! -x $root/bin/hipcc ]] || { echo "$root" >"$GFXMATRIX_ROW/rocm" && break; }
	done
}

# fetch_key FILE tries the next address only when a server says that it has no such file.
fetch_key() {
	local address answer
	for address in $GFXMATRIX_APT_KEYS; do
		answer=$(curl --silent --show-error --fail --location --max-time 60 --output "$1" "$address" 2>&1) && return
		[[ $answer == *'error: 40'[34]* ]] || break
	done
	echo "$answer ($address)"
	return 1
}

# install_tools adds the commands that the row lacks, and describes the machine that it runs on.
install_tools() {
	local tool missing=()
	for tool; do
		type -P "$tool" >/dev/null || missing+=("$tool")
	done
	if [[ -z ${GFXMATRIX_INSTALLED-} ]]; then
		add_packages "${missing[@]/#ninja/ninja-build}"
	else
		echo "${missing[*]}" >"$out/missing"
	fi
	type -P ccache >"$out/ccache" || true
	cat "${ROCM_PATH-}/.info/version" >"$out/version" 2>/dev/null || true
	{ nproc || getconf _NPROCESSORS_ONLN; } >"$out/cores" 2>/dev/null
	cat /sys/fs/cgroup/cpu.max >"$out/cpu-limit" 2>/dev/null || true
	cat /sys/fs/cgroup/memory.max >"$out/memory-limit" 2>/dev/null || true
	sed -n 's/^MemTotal: *\([0-9]*\) kB/\1/p' /proc/meminfo >"$out/memory-kib" 2>/dev/null || true
}

install_packages() { add_packages "$@"; }

# add_packages calls the package manager only if one of the packages is missing.
add_packages() {
	local package missing=()
	for package; do
		[[ $(dpkg-query --show --showformat='${db:Status-Status}' "$package" 2>/dev/null) == installed ]] ||
			rpm --query --quiet "$package" 2>/dev/null || missing+=("$package")
	done
	((${#missing[@]})) || return 0
	echo "gfxmatrix: installing ${missing[*]}"
	if ! type -P apt-get >/dev/null && type -P dnf >/dev/null; then
		dnf install --assumeyes "${missing[@]}"
	else
		use_apt_mirror
		# A source that is down matters only if the install then fails.
		apt-get update || true
		DEBIAN_FRONTEND=noninteractive apt-get install --yes --no-install-recommends "${missing[@]}"
	fi
	write_ca_bundle
}

use_apt_mirror() {
	local list sources
	[[ -n ${GFXMATRIX_APT_MIRROR-} ]] || return 0
	for list in /etc/apt/sources.list /etc/apt/sources.list.d/*; do
		[[ -f $list ]] || continue
		sources=$(<"$list")
		printf '%s\n' "${sources//https:\/\/repo.radeon.com\/rocm\/apt/"$GFXMATRIX_APT_MIRROR"}" >"$list"
	done
}

use_toolchain
# shellcheck disable=SC2016 # Expanded in the step, so that the names stay data.
own_step install 'read -ra names <<<"$GFXMATRIX_NAMES"; "install_$GFXMATRIX_INSTALL" "${names[@]}"'
