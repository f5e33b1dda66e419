#!/usr/bin/env bash
# Run the guardrails on the current branch, with no model. Posts nothing.
# Usage: check.sh [GUARDRAIL_OPTION...] -- [--base REF] [--staged]
source "${BASH_SOURCE[0]%/*}/lib.sh"

options=()
while (($#)) && [[ $1 != -- ]]; do
  options+=("$1")
  shift
done

forge-call read --branch "${@:2}" | diff-budget | guardrail-check "${options[@]}"
