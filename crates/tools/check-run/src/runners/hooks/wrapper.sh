# shellcheck shell=bash
# What every wrapper starts with. It leaves PATH, so `program` now names the real one.
program=${0##*/}
hooks=${BASH_SOURCE[0]%/bin/*}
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
