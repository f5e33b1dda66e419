#!/usr/bin/env bash
# Stands in front of cargo, and records `cargo test` and `cargo nextest run`.
# shellcheck source=wrapper.sh
. "${0%/*}/../wrapper.sh"

given=("$@") before=() own=() harness=() manifest=()
while [[ ${1-} == [+-]* ]]; do
  [[ $1 == -q || $1 == --quiet ]] || before+=("$1")
  if [[ $1 =~ ^(--color|--config|-Z|-C)$ ]]; then shift && before+=("${1-}"); fi
  shift
done
case "${1-} ${2-}" in
  "test "* | "t "*) runner=cargo && shift ;;
  "nextest run" | "nextest r") runner=nextest && shift 2 ;;
  *) exec cargo "${given[@]}" ;;
esac
[[ " $* " =~ \ (--no-run|--list|--help|-h)\  ]] && exec cargo "${given[@]}"
# Only JSON says which file each test program is built from.
[[ $runner == cargo && $* =~ --message-format[\ =](human|short) ]] && exec cargo "${given[@]}"

takes_value='^(-[pFjZ]|--(package|exclude|features|bin|test|example|bench|target|target-dir|profile|jobs|color|config|manifest-path|message-format|test-threads|skip))$'
previous='' has_filter='' is_harness=''
for word; do
  [[ $previous == --manifest-path ]] && manifest=(--manifest-path "$word")
  [[ $word == --manifest-path=* ]] && manifest=("$word")
  [[ $word == --exact || ($word != -* && ! $previous =~ $takes_value) ]] && has_filter=1
  previous=$word
  # These would hide the names of the tests that pass.
  [[ $word =~ ^(-q|--quiet|--format=terse)$ && $runner == cargo ]] && continue
  [[ $word =~ ^(--fail-fast|--ff|--max-fail=.*)$ ]] && keeps_going && continue
  if [[ $is_harness ]]; then harness+=("$word"); elif [[ $word == -- ]]; then is_harness=1; else own+=("$word"); fi
done

begin "$runner"
cargo "${before[@]}" metadata --no-deps --offline --format-version=1 "${manifest[@]}" \
  >"$record/metadata" 2>/dev/null
if keeps_going && [[ ! " ${own[*]} " =~ \ --(no-fail-fast|max-fail)\  ]]; then own+=(--no-fail-fast); fi
[[ " ${own[*]} " == *" --no-fail-fast "* ]] && note no_fail_fast
filters=()
if [[ -e $hooks/cargo-filters ]]; then
  while IFS= read -r word; do filters+=("$word"); done <"$hooks/cargo-filters"
fi

# A harness of the project's own may refuse more than one filter.
has_own_harness() {
  local kinds=test
  [[ " ${own[*]} " =~ \ --(all-targets|bench) ]] && kinds='test|bench'
  git grep -h -A6 -E "^\[\[($kinds)\]\]" -- ':/*Cargo.toml' 2>/dev/null | grep -q '^harness *= *false'
}

run_cargo_test() {
  # A second filter would add to the command's own.
  if ((${#filters[@]})) && [[ ! $has_filter ]] && { ((${#filters[@]} == 1)) || ! has_own_harness; }; then
    harness+=("${filters[@]}") && note narrowed
  fi
  [[ ${own[*]} == *--message-format* ]] || { own+=(--message-format=json-render-diagnostics) && hides_json=1; }
  CARGO_TERM_QUIET=false logged cargo "${before[@]}" test "${own[@]}" -- "${harness[@]}"
  local failed reported
  failed=$(grep -acE 'error.*: .*test failed, to rerun' "$record/log")
  reported=$(grep -acE '^test result: .*FAILED' "$record/log")
  if keeps_going && ((failed > 0 && failed <= reported)) &&
    ! grep -aqE "could not compile|process didn't exit successfully" "$record/log"; then
    note kept_going
  fi
}

# shellcheck disable=SC2317,SC2329 # `logged` calls it.
to_events() { "$@" >"$record/events"; }

run_nextest() {
  if ((${#filters[@]})) && [[ ! " ${own[*]}" =~ \ (-E|--filterset|--filter-expr) ]]; then
    own+=(-E "$(printf 'test(%s) | ' "${filters[@]}")none()") && note narrowed
    export NEXTEST_NO_TESTS=pass
  fi
  export NEXTEST_EXPERIMENTAL_LIBTEST_JSON=1 NEXTEST_MESSAGE_FORMAT=libtest-json
  logged to_events cargo "${before[@]}" nextest run "${own[@]}" -- "${harness[@]}"
  if [[ ${own[*]} == *--message-format* ]]; then cat "$record/events"; else grep -av '^{"type":"' "$record/events"; fi
  if keeps_going && ((status == 100)); then note kept_going; fi
}

if [[ $runner == cargo ]]; then run_cargo_test; else run_nextest; fi
finish
