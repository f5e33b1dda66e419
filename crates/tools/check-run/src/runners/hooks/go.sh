#!/usr/bin/env bash
# Stands in front of go, and records `go test` through its `-json`.
# shellcheck source=wrapper.sh
. "${0%/*}/../wrapper.sh"

given=("$@") change_folder=() words=()
if [[ ${1-} == -C ]]; then change_folder=(-C "${2-}") && shift 2; fi
[[ ${1-} == test ]] || exec go "${given[@]}"
shift
if [[ ${1-} == -C ]]; then change_folder=(-C "${2-}") && shift 2; fi
flags=" ${GOFLAGS-} $* "
has() { [[ $flags =~ \ --?(test\.)?($1)[\ =] ]]; }
has 'c|n|h|help|list|bench|fuzz' && exec go "${given[@]}"

begin go
for word; do
  [[ $word =~ ^--?failfast ]] && keeps_going || words+=("$word")
done
has failfast && ! keeps_going && note fail_fast
added=(-json)
if [[ -e $hooks/go-pattern ]] && ! has run; then
  added+=("-run=$(<"$hooks/go-pattern")") && note narrowed
fi

# Turns the events back into what the command would have printed.
as_text() {
  has json && exec cat
  awk -v verbose="$(has v && echo 1)" '
    function field(name) {
      if (!match($0, "\"" name "\":\"([^\"\\\\]|\\\\.)*\"")) return ""
      return substr($0, RSTART + length(name) + 4, RLENGTH - length(name) - 5)
    }
    function show(text) {
      gsub(/\\\\/, "\001", text); gsub(/\\n/, "\n", text); gsub(/\\t/, "\t", text)
      gsub(/\\"/, "\"", text); gsub(/\\u003c/, "<", text); gsub(/\\u003e/, ">", text)
      gsub(/\\u0026/, "\\&", text); gsub(/\001/, "\\", text)
      printf "%s", text; fflush()
    }
    !/^\{/ { print; next }
    { action = field("Action"); test = field("Test"); text = field("Output"); key = field("Package") " " test }
    verbose || test == "" { if (verbose || text != "PASS\\n") show(text); next }
    text !~ /^=== / { held[key] = held[key] text }
    action == "fail" { show(held[key]) }
    action ~ /^(pass|fail|skip)$/ { delete held[key] }
    END { for (key in held) show(held[key]) }'
}

go test "${change_folder[@]}" "${added[@]}" "${words[@]}" | tee "$record/events" | as_text
status=${PIPESTATUS[0]}
failed=$(grep -acE '"Action":"fail","Package":"[^"]*","Elapsed"|^FAIL' "$record/events")
reported=$(grep -acE '"Package":"[^"]*","Output":"FAIL\\n"' "$record/events")
if keeps_going && ((status == 1 && failed > 0 && failed == reported)); then note kept_going; fi
finish
