# Runs a job in a container: container.sh SPOOL SCRIPT VARIABLE. The variable holds the attempt's
# name and $JOBS.
# The engine caches an exec that succeeds, and gives no files from one that fails. So a failed job
# leaves its files in a cache volume, for unspool.sh, and says so by the exit status 86.

spool=$1
read -r attempt JOBS <<<"${!3}"
unset "$3"
export JOBS
mkdir -p "$GFXMATRIX_ROW"
# Steps run as root, to install and to write anywhere, but keep the home of the image's user.
if [[ -n ${GFXMATRIX_USER-} ]] && entry=$(getent passwd "${GFXMATRIX_USER%%:*}"); then
	IFS=: read -r _ _ _ _ _ HOME _ <<<"$entry"
	export HOME
fi
bash "$GFXMATRIX_SCRIPTS/$2"
status=$?
# The engine would keep the build tree, which is of no more use and may be what fills the disk.
find "$GFXMATRIX_SRC" -mindepth 1 -delete 2>/dev/null
if ((status == 0)); then
	echo "$attempt" >"$GFXMATRIX_OUT/attempt"
	exit
fi
# Left by runs that were killed.
find "$spool" -mindepth 1 -maxdepth 1 -mmin +120 -exec rm -rf {} + 2>/dev/null
[[ -s $GFXMATRIX_OUT/status ]] && cp -R "$GFXMATRIX_OUT" "$spool/$attempt" && exit 86
exit 1
