#!/usr/bin/env bash
# Stand-ins for GitHub's actions, strict about the documented rules that we depend on. Each action.yml
# beside this file declares only inputs that the real action has. STORE is GitHub's side.
set -euo pipefail
shopt -s nullglob

fail() {
	echo "::error::double: $1"
	exit 1
}

note() { printf '%s\n' "$*" >>"$STORE/calls"; }

checkout() {
	git init -q "${WITH_PATH:-.}"
	if [[ $WITH_PATH ]]; then
		cp -R "$TOOL/." "$WITH_PATH"
	else
		cp -R "$PROJECT/." .
	fi
}

setup_go() {
	[[ $WITH_GO_VERSION || -f $WITH_GO_VERSION_FILE ]] || fail "no Go version"
	note setup-go
}

# shelf REF is where a branch keeps entries of this path. Unlike GitHub, act moves RUNNER_TEMP in each job.
shelf() {
	[[ ${#WITH_KEY} -le 512 && $WITH_KEY != *,* ]] || fail "invalid cache key"
	folder=$STORE/cache/$(sha256sum <<<"$1 ${WITH_PATH#"$RUNNER_TEMP"}" | cut -c -16)
}

# A run sees its own branch's entries, then the default branch's. Of several, the newest wins.
cache_restore() {
	local prefixes entries
	mapfile -t prefixes <<<"$WITH_KEY"$'\n'"${WITH_RESTORE_KEYS:-$WITH_KEY}"
	for ref in "$GITHUB_REF" refs/heads/main; do
		shelf "$ref"
		for prefix in "${prefixes[@]}"; do
			entries=("$folder/$prefix"*)
			((${#entries[@]})) || continue
			mkdir -p "$(dirname "$WITH_PATH")"
			cp -a "${entries[-1]}" "$WITH_PATH"
			key=${entries[-1]##*/}
			echo "cache-matched-key=$key" >>"$GITHUB_OUTPUT"
			[[ $key != "$WITH_KEY" ]] || echo cache-hit=true >>"$GITHUB_OUTPUT"
			note "restore $key"
			return
		done
	done
}

# An entry never changes, and appears whole.
cache_save() {
	shelf "$GITHUB_REF"
	mkdir -p "$folder"
	copy=$(mktemp -d -p "$STORE")/entry
	cp -a "$WITH_PATH" "$copy"
	[[ -e $folder/$WITH_KEY ]] || mv -T "$copy" "$folder/$WITH_KEY" || true
	note "save $WITH_KEY"
}

upload_artifact() {
	local to=$STORE/artifacts/$WITH_NAME
	[[ $WITH_NAME && $WITH_NAME != *[\"\\/:\<\>\|*?$'\r\n']* ]] || fail "invalid artifact name"
	[[ $WITH_PATH != *[[*?$'\n']* ]] || fail "the path would be read as a pattern"
	[[ ! -e $to || $WITH_OVERWRITE == true ]] || fail "the artifact exists"
	[[ -z ${OUTAGE-} || $WITH_NAME != *"$OUTAGE" ]] || fail "the upload was lost"
	rm -rf "$to"
	mkdir -p "$to"
	if [[ -d $WITH_PATH ]]; then cp -RL "$WITH_PATH/." "$to"; else cp "$WITH_PATH" "$to"; fi
	[[ $WITH_INCLUDE_HIDDEN_FILES == true ]] || find "$to" -mindepth 1 -name '.*' -prune -exec rm -r {} +
	[[ -z $(find "$to" -name $'*[":<>|*?\r\n]*') ]] || fail "invalid file name"
	find "$to" -type f -exec chmod 644 {} +
}

# A lone artifact gets no folder of its own.
download_artifact() {
	local found
	mapfile -t found < <(find "$STORE/artifacts" -mindepth 1 -maxdepth 1 -name "${WITH_NAME:-$WITH_PATTERN}")
	mkdir -p "$WITH_PATH"
	case ${#found[@]} in
	0) [[ -z $WITH_NAME ]] || fail "no such artifact" ;;
	1) cp -R "${found[0]}/." "$WITH_PATH" ;;
	*) cp -R "${found[@]}" "$WITH_PATH" ;;
	esac
}

"$1"
