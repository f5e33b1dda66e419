#!/usr/bin/env bash
# Pack built programs, with completions and man pages, into this platform's archive and checksum.
# Usage: package.sh PROGRAM_FOLDER OUTPUT_FOLDER
set -o errexit -o pipefail

source=${BASH_SOURCE[0]%/*}/..
archive=adl-$(uname -s)-$(uname -m).tar.gz
work=$(mktemp -d)
trap 'rm -rf "$work"' EXIT
root=$work/adl

mkdir -p "$root/bin" "$2"
for main in "$source"/crates/bin/*.rs; do
  cp "$1/$(basename "$main" .rs)" "$root/bin/"
done
cp "$source"/README.md "$source"/LICENSE* "$root/"
"$root/bin/adl" man "$root/share/man/man1"
"$root/bin/adl" completions bash --dir "$root/share/bash-completion/completions"
"$root/bin/adl" completions zsh --dir "$root/share/zsh/site-functions"
"$root/bin/adl" completions fish --dir "$root/share/fish/vendor_completions.d"

tar -czf "$2/$archive" -C "$work" adl
cd "$2"
shasum --algorithm 256 "$archive" >"$archive.sha256"
