#!/usr/bin/env bash
# Run the guardrails on the current branch, with no model. Posts nothing.
# Usage: check.sh PROFILE [--base REF] [--staged]
source "${BASH_SOURCE[0]%/*}/lib.sh"

forge-call read --branch "${@:2}" | diff-budget | guardrail-check --profile "$1"
