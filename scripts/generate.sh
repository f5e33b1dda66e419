#!/usr/bin/env bash
# Turn a validated issue into a branch and a draft pull request.
# Usage: generate.sh ISSUE [PHASE[=FILE]...]
source "${BASH_SOURCE[0]%/*}/lib.sh"

plan() { begin generation | forge-call resume; }
agent() { round-plan pass | delegate generation; }
propose() { repeat draft generation; }
adopt_propose() { round-plan pass | draft generation --adopt "$1"; }
attempt() { heed | draft generation | checkpoint | verify; }
whole() { phases plan | repeat attempt | checkpoint | publish; }

stage "$@"
