#!/usr/bin/env bash
# Puts the hooks back where a script has set PYTHONPATH or NODE_OPTIONS anew.
# shellcheck source=wrapper.sh
. "${0%/*}/../wrapper.sh"

if [[ $program == node ]]; then
  [[ ${NODE_OPTIONS-} == *"$hooks/node"* ]] ||
    export NODE_OPTIONS="--require \"$hooks/node/preload.cjs\"${NODE_OPTIONS:+ $NODE_OPTIONS}"
elif [[ ${PYTHONPATH-} != "$hooks/python"* ]]; then
  export PYTHONPATH=$hooks/python${PYTHONPATH:+:$PYTHONPATH}
fi
if [[ $program == tox ]]; then
  export TOX_OVERRIDE="${TOX_OVERRIDE:+$TOX_OVERRIDE;}testenv.pass_env+=ADL_TESTS,PYTHONPATH"
fi
exec "$program" "$@"
