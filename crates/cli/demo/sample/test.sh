#!/usr/bin/env bash
source ./version.sh

failures=0

# expect yes|no A B
expect() {
  local answer=no
  if is_newer "$2" "$3"; then answer=yes; fi
  if [[ $answer == "$1" ]]; then
    echo "ok    $2 newer than $3: $1"
  else
    echo "FAIL  $2 newer than $3: expected $1"
    failures=$((failures + 1))
  fi
}

expect yes 2.0.0 1.0.0
expect no 1.2.3 1.2.3

exit "$failures"
