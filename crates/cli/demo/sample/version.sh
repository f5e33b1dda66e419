# shellcheck shell=bash
# Compares version numbers such as 1.4.2.

# is_newer A B: succeeds when version A is newer than version B.
is_newer() {
  [[ $1 > $2 ]]
}
