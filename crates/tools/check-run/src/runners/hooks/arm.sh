# shellcheck shell=bash
# Read before a check's command. The hooks act only while ADL_TESTS names their folder.

# wrap SCRIPT PROGRAM...: puts the script in front of each program that is installed.
wrap() {
  local program
  for program in "${@:2}"; do
    if type -P "$program" >/dev/null; then ln -s "../$1" "$ADL_TESTS/bin/$program"; fi
  done
}

export PATH=$ADL_TESTS/bin:$PATH
