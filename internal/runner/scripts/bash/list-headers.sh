#!/usr/bin/env bash
# Runs a HIP compile for ccache, and completes its dependency file: clang lists there only what one
# of its passes read, which leaves out the headers that only device code includes.

headers=$GFXMATRIX_HEADERS/$$
CC_PRINT_HEADERS=1 CC_PRINT_HEADERS_FILE=$headers "$@" || exit
[[ -s $GFXMATRIX_DEPENDENCIES ]] || exit 0
if [[ ! -e $headers ]]; then
	# The compiler is not clang. ccache keeps nothing that depends on a file that does not exist.
	echo /gfxmatrix/unknown-headers | tee "$headers" | sed 's/$/:/' >>"$GFXMATRIX_DEPENDENCIES"
fi
awk 'NR == 1 { sub(/:( .*)?$/, ""); printf "%s:", $0 }
	NR != FNR && !listed[$0]++ { gsub(/[ #]/, "\\\\&"); gsub(/\$/, "$$"); printf " %s", $0 }
	END { print "" }' "$GFXMATRIX_DEPENDENCIES" "$headers" >"$headers.rule" &&
	cat "$headers.rule" >>"$GFXMATRIX_DEPENDENCIES" && rm "$headers" "$headers.rule"
