#!/usr/bin/env bash
# Stands in front of ctest, and records it through `--output-junit`, which came in CMake 3.21.
# shellcheck source=wrapper.sh
. "${0%/*}/../wrapper.sh"

runs_no_tests='-N|--show-only[^ ]*|--version|--help[^ ]*|--print-labels|--list-presets'
other_modes='-S|--script|--build-and-test|--output-junit'
if [[ " $* " =~ \ ($runs_no_tests|$other_modes)\  ]] || ! ctest --help | grep -q -e --output-junit; then
  unset ADL_TESTS
  exec ctest "$@"
fi

begin ctest
words=()
for word; do
  if [[ $word != --stop-on-failure ]]; then words+=("$word"); elif ! keeps_going; then words+=("$word") && note fail_fast; fi
done
ctest --output-junit "$record/report" "${words[@]}"
status=$?
# 8 is the status for failed tests alone.
if keeps_going && ((status == 8)) && grep -aqs 'status="fail"' "$record/report"; then note kept_going; fi
finish
