#!/usr/bin/env bash
# Answer a pull request's open findings with one commit, after a growth audit if one is due.
# Usage: fix.sh PULL [PHASE[=FILE]...]
source "${BASH_SOURCE[0]%/*}/lib.sh"

plan() { begin autofix | checkpoint | ask audit | forge-call resume; }
agent() { round-plan pass | delegate autofix; }
propose() { repeat draft autofix; }
adopt_propose() { round-plan pass | draft autofix --adopt "$1"; }
attempt() { heed | draft autofix | checkpoint | verify; }
whole() { phases plan | repeat attempt | checkpoint | publish; }

stage "$@"
