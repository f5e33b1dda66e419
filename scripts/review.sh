#!/usr/bin/env bash
# Run a pull request's checks, then review it with their results at hand.
# Usage: review.sh PULL [PHASE[=FILE]...]
source "${BASH_SOURCE[0]%/*}/lib.sh"

plan() { begin review; }
verify() { check-run; }
adopt_verify() { check-run --adopt "$1"; }
propose() { judge; }
publish() { report; }
whole() { phases plan verify heed propose publish; }

stage "$@"
