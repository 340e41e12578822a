# The functions with which the agent prepares a row. It sets $row, the row's own folder, and $apt_mirror.
# shellcheck disable=SC2154

# bundle_certificates FILE changes nothing outside $row, so it also serves a toolchain on this machine.
bundle_certificates() {
	cp "$1" "$row/ca-certs.pem"
	write_ca_bundle
}

# write_ca_bundle joins the system's certificates and the user's, for tools that take a single file.
write_ca_bundle() {
	local system
	[[ -e $row/ca-certs.pem ]] || return 0
	for system in "${SSL_CERT_FILE-}" /etc/ssl/certs/ca-certificates.crt /etc/pki/tls/certs/ca-bundle.crt /dev/null; do
		[[ -e $system && ! $system -ef $row/ca-bundle.pem ]] && break
	done
	{ cat "$system" && echo && cat "$row/ca-certs.pem"; } >"$row/ca-bundle.pem"
}

trust_certificates() {
	# The first copy is for now; the second outlives an update of the system's bundle.
	mkdir -p /etc/ssl/certs /usr/local/share/ca-certificates
	cp "$row/ca-bundle.pem" /etc/ssl/certs/ca-certificates.crt
	cp "$row/ca-certs.pem" /usr/local/share/ca-certificates/gfxmatrix.crt
	if [[ -d /etc/pki/ca-trust/source/anchors ]]; then
		cp "$row/ca-certs.pem" /etc/pki/ca-trust/source/anchors/gfxmatrix.pem
		update-ca-trust
	fi
}

# add_repository URL SUITE KEY_ADDRESS...
add_repository() {
	local url=$1 suite=$2 key=/etc/apt/keyrings/rocm.asc origin=${1#*://}
	shift 2
	add_curl

	mkdir -p /etc/apt/keyrings /etc/apt/preferences.d /etc/apt/sources.list.d
	fetch_key "$key" "$@"
	# apt tells an armoured key from a binary one by its file name.
	if ! grep -q 'BEGIN PGP' "$key"; then
		mv "$key" "${key%.asc}.gpg"
		key=${key%.asc}.gpg
	fi
	echo "deb [arch=amd64 signed-by=$key] $url $suite main" >/etc/apt/sources.list.d/rocm.list
	# Ubuntu has packages of the same names with higher version numbers.
	origin=${origin%%/*}
	origin=${origin##*@}
	printf 'Package: *\nPin: %s\nPin-Priority: 600\n\n' 'release o=repo.radeon.com' "origin \"${origin%:*}\"" >/etc/apt/preferences.d/rocm
}

add_curl() {
	local needed=()
	[[ -e /usr/sbin/update-ca-certificates || -d /etc/pki/ca-trust ]] || needed+=(ca-certificates)
	type -P curl >/dev/null || needed+=(curl)
	add_packages "${needed[@]}"
}

# add_cmake VERSION URL SHA256 unpacks a release of CMake in $row, where the agent puts it on PATH.
add_cmake() {
	local folder=$row/cmake-$1 archive=$row/cmake.tar.gz
	[[ ! -d $folder ]] || return 0
	echo "gfxmatrix: installing CMake $1 from $2"
	add_curl
	curl --silent --show-error --fail --location --connect-timeout 30 --speed-limit 1000 --speed-time 60 --output "$archive" "$2"
	echo "$3  $archive" | sha256sum --check
	mkdir "$folder"
	tar -xzf "$archive" -C "$folder" --strip-components=1
	rm "$archive"
}

# fetch_key FILE ADDRESS... tries the next address only when a server says that it has no such file.
fetch_key() {
	local address answer file=$1
	shift
	for address; do
		answer=$(curl --silent --show-error --fail --location --max-time 60 --output "$file" "$address" 2>&1) && return
		[[ $answer == *'error: 40'[34]* ]] || break
	done
	echo "$answer ($address)"
	return 1
}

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
		dnf install --assumeyes "${missing[@]/%-dev/-devel}"
	else
		use_apt_mirror
		# A source that is down matters only if the install then fails.
		apt-get update || true
		DEBIAN_FRONTEND=noninteractive apt-get install --yes --no-install-recommends -o Dpkg::Use-Pty=0 "${missing[@]}"
	fi
	write_ca_bundle
}

use_apt_mirror() {
	local list sources
	[[ -n $apt_mirror ]] || return 0
	for list in /etc/apt/sources.list /etc/apt/sources.list.d/*; do
		[[ -f $list ]] || continue
		sources=$(<"$list")
		printf '%s\n' "${sources//https:\/\/repo.radeon.com\/rocm\/apt/"$apt_mirror"}" >"$list"
	done
}
