#!/usr/bin/env bash
# Merge the base branch into a pull request, asking the model last.
# Usage: conflicts.sh PULL [PHASE[=FILE]...]
source "${BASH_SOURCE[0]%/*}/lib.sh"

plan() { begin conflicts; }
propose() { repeat merge; }
verify() { verify_merge; }
attempt() { heed | merge | checkpoint | verify; }
whole() { phases plan | repeat attempt | checkpoint | publish; }

stage "$@"
