#!/usr/bin/env bash
# Pack built programs, with completions and man pages, into this platform's archive and checksum.
# Usage: package.sh PROGRAM_FOLDER OUTPUT_FOLDER [MOST_MEGABYTES]
set -o errexit -o pipefail

source=${BASH_SOURCE[0]%/*}/..
archive=adl-$(uname -s)-$(uname -m).tar.xz
most_megabytes=${3:-30}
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

# Several programs hold the same grammars and token table. With a dictionary that reaches from one
# program to the next, and one thread, xz stores them once.
tar -cf - -C "$work" adl |
  XZ_OPT=${XZ_OPT:---threads=1 --lzma2=preset=9,dict=128MiB} xz >"$work/$archive"
bytes=$(($(wc -c <"$work/$archive")))
if ((bytes >= most_megabytes * 1000000)); then
  echo "package.sh: $archive has $bytes bytes, and has to stay under $most_megabytes MB" >&2
  exit 1
fi

mv "$work/$archive" "$2/"
cd "$2"
shasum --algorithm 256 "$archive" >"$archive.sha256"
