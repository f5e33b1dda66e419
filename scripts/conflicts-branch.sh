#!/usr/bin/env bash
# Make a verified commit that merges the base into the current branch. Moves no branch.
# Usage: conflicts-branch.sh < DOSSIER, which holds the branch and a plan
source "${BASH_SOURCE[0]%/*}/lib.sh"

attempt() { merge | verify_merge; }

repeat attempt
