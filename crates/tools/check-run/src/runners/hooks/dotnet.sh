#!/usr/bin/env bash
# Stands in front of dotnet, and records `dotnet test` through VSTest's TRX files.
# shellcheck source=wrapper.sh
. "${0%/*}/../wrapper.sh"

[[ ${1-} == test && ! " $* " =~ \ (-t|--list-tests|-h|--help)\  ]] || exec dotnet "$@"
begin dotnet
# MSBuild reads variables as properties, and the command's own options win over them.
export VSTestLogger=${VSTestLogger:-trx}
if [[ -e $hooks/dotnet-filter && $* != *--filter* && ! ${VSTestTestCaseFilter-} ]]; then
  VSTestTestCaseFilter=$(<"$hooks/dotnet-filter") && export VSTestTestCaseFilter && note narrowed
fi
logged dotnet "$@"
collect -name '*.trx'
if keeps_going && grep -aqs 'outcome="Failed"' "$record"/*.report &&
  ! grep -aqE ': error [A-Z]+[0-9]+|[Rr]un (was )?[Aa]borted' "$record/log"; then
  note kept_going
fi
finish
