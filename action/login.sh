#!/usr/bin/env bash
# Turns the reusable workflow's lines of "REGISTRY USER PASSWORD" into a Docker configuration for the
# job's later steps. Unlike `docker login`, this needs no Docker and leaves nothing on the runner.
source "$(dirname "$0")/common.sh"

logins=
number=0
while read -r registry user password; do
	((++number))
	registry=${registry%$'\r'} password=${password%$'\r'}
	[[ $registry && $registry != '#'* ]] || continue
	[[ $registry =~ ^[A-Za-z0-9][A-Za-z0-9.-]*(:[0-9]+)?$ ]] ||
		refuse "line $number of the secret registry-logins does not start with a registry's host, such as ghcr.io"
	# Secrets are empty in a pull request from a fork, which can still pull public images.
	if [[ -z $password ]]; then
		workflow_command warning "gfxmatrix: line $number of the secret registry-logins has no password, so that registry is used without a login"
		continue
	fi
	encoded=$(printf %s "$user:$password" | base64 -w0)
	workflow_command add-mask "$password"
	workflow_command add-mask "$encoded"
	# Docker files Docker Hub's login under this address.
	[[ $registry != docker.io ]] || registry=https://index.docker.io/v1/
	logins+="${logins:+, }\"$registry\": {\"auth\": \"$encoded\"}"
done <<<"$GFXMATRIX_INPUT_LOGINS"
[[ $logins ]] || exit 0

folder=$(mktemp -d "$work/docker.XXXXXX")
printf '{"auths": {%s}}\n' "$logins" >"$folder/config.json"
echo "DOCKER_CONFIG=$folder" >>"$GITHUB_ENV"
