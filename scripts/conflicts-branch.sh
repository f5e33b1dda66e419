#!/usr/bin/env bash
# Make a verified commit that merges REF into the current branch. Moves no branch.
# Usage: conflicts-branch.sh [--base REF]
source "${BASH_SOURCE[0]%/*}/lib.sh"

attempt() { merge | verify_merge; }

forge-call read --branch --committed "$@" | repeat attempt
