#!/usr/bin/env bash
# Review the current branch, uncommitted work included. Posts nothing.
# Usage: review-branch.sh [--base REF] [--staged]
source "${BASH_SOURCE[0]%/*}/lib.sh"

forge-call read --branch "$@" | check-run | judge
