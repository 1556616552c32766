#!/bin/sh
# Makes stand-ins for the Dockerfile's two base images, where no registry can be reached:
# Debian from debootstrap, with conda-forge's Python. It needs root, buildah and micromamba.
set -eu
PYTHON_VERSION=3.14
TRUSTED=/etc/ssl/certs/ca-certificates.crt

buildah inspect --type image localhost/python-with-compiler >/dev/null 2>&1 && exit

container=$(buildah from scratch)
trap 'buildah rm "$container" >/dev/null' EXIT
root=$(buildah mount "$container")
debootstrap --variant=minbase --include=ca-certificates stable "$root" >/dev/null
micromamba create --yes --quiet --prefix "$root/opt/python" --relocate-prefix /opt/python \
    --always-copy --channel conda-forge "python=$PYTHON_VERSION" pip
rm -rf "$root"/var/cache/apt/archives/*.deb
# The build must trust whatever this machine trusts, such as a company's package cache.
cp "$TRUSTED" "$root$TRUSTED"
buildah config --env PATH=/opt/python/bin:/usr/sbin:/usr/bin --env SSL_CERT_FILE="$TRUSTED" \
    --env PIP_CERT="$TRUSTED" "$container"
buildah commit --quiet "$container" localhost/python

buildah run --env DEBIAN_FRONTEND=noninteractive "$container" sh -c \
    'apt-get update -qq && apt-get install -qq --no-install-recommends gcc libc6-dev' >/dev/null
buildah commit --quiet "$container" localhost/python-with-compiler
