#!/usr/bin/env bash
# Installs the release that was built from this very copy of adl, or else builds the copy.
set -o errexit -o pipefail

source=$(cd "${BASH_SOURCE[0]%/*}/../../.." && pwd)
tag=v$(sed -n 's/^version = "\(.*\)"$/\1/p' "$source/Cargo.toml")
release=${RELEASES:-$GITHUB_SERVER_URL/$REPOSITORY/releases/download}/$tag
archive=adl-$(uname -s)-$(uname -m).tar.xz
cd "$(mktemp -d "$RUNNER_TEMP/adl.XXXXXX")"

download() {
  curl --fail --silent --show-error --location --retry 3 --remote-name "$release/$1"
}

if download COMMIT && [[ $REF == "$tag" || $REF == "$(<COMMIT)" ]] && download "$archive.sha256"; then
  download "$archive"
  shasum --algorithm 256 --check "$archive.sha256"
  tar -xJf "$archive"
else
  echo "No release was built from $REF for this platform, so adl is built from source."
  cargo install --locked --path "$source" --root adl
fi
echo "$PWD/adl/bin" >>"$GITHUB_PATH"
