#!/usr/bin/env bash
# Review the current branch, uncommitted work included. Posts nothing.
# Usage: forge-call read --branch | review-branch.sh
source "${BASH_SOURCE[0]%/*}/lib.sh"

check-run | judge
