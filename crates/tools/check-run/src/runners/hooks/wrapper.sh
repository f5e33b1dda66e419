# shellcheck shell=bash
# What every wrapper starts with. It leaves PATH, so `program` now names the real one.
program=${program:-${0##*/}}
hooks=${BASH_SOURCE[0]%/*}
hooks=${hooks%/bin/..}
PATH=:$PATH:
while [[ $PATH == *":$hooks/bin:"* ]]; do PATH=${PATH/":$hooks/bin:"/:}; done
PATH=${PATH#:}
PATH=${PATH%:}
[[ ${ADL_TESTS-} ]] || exec "$program" "$@"

# begin RUNNER: makes `record`, the folder that shows that it started, and disarms every hook below.
begin() {
  record=$(mktemp -d "$hooks/records/$1/XXXXXXXX") || exit
  pwd -P >"$record/folder"
  unset ADL_TESTS
}

keeps_going() { [[ -e $hooks/keep-going ]]; }

# note FACT: leaves it in the record.
note() { : >"$record/$1"; }

# logged COMMAND...: copies both its streams to stdout and to the record, and sets `status`.
# It ends with the command, even if a process that a test left behind holds the pipe open.
logged() {
  local line end="$record ended with "
  { "$@" 2>&1; echo "$end$?"; } | {
    while IFS= read -r line && [[ $line != *"$end"* ]]; do
      printf '%s\n' "$line" >&3
      [[ $line == '{"reason":"'* && ${hides_json-} ]] || printf '%s\n' "$line"
    done 3>"$record/log"
    printf %s "${line%"$end"*}"
    echo "${line##*"$end"}" >"$record/status"
  }
  status=$(<"$record/status")
}

# collect FIND-TEST...: copies the files below that were written since `begin` into the record.
collect() {
  local file count=0
  while IFS= read -r -d '' file; do
    count=$((count + 1))
    cp "$file" "$record/$count.report" && printf %s "$file" >"$record/$count.path"
  done < <(find "$(<"$hooks/root")" \( -name .git -o -name node_modules \) -prune -o \
    -type f "$@" -cnewer "$record/folder" -print0)
}

# finish: exits with `status`, or with 0 if `kept_going` was noted.
finish() {
  echo "$status" >"$record/status"
  [[ -e $record/kept_going ]] && exit 0
  exit "$status"
}
