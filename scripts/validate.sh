#!/usr/bin/env bash
# Judge whether an issue is ready to be worked on.
# Usage: validate.sh ISSUE [PHASE...]
source "${BASH_SOURCE[0]%/*}/lib.sh"

plan() { begin validation; }
propose() { repeat ask validation; }
publish() { report; }
whole() { phases plan propose publish; }

stage "$@"
