# Fetches the files of a failed job: unspool.sh FROM TO. The exit status 87 says that there are none.

[[ -d $1 ]] || exit 87
cp -R "$1/." "$2" && rm -rf "$1"
