#!/usr/bin/env bash
# Stands in for a model: reads a prompt and prints the model-written answer that fits it.
cd "${BASH_SOURCE[0]%/*}/answers" || exit
prompt=$(cat)
finding='([a-z][0-9a-f]{5}) \[high\] version\.sh'
[[ $prompt =~ $finding ]] && id=${BASH_REMATCH[1]}

case $ADL_STAGE:$prompt in
  generation:*.github/workflows/test.yml*) answer=$(cat retreat.txt) ;;
  generation:*) answer=$(cat generation.txt overreach.txt) ;;
  review:*'((10#'*) answer=$(cat approval.txt) ;;
  *) answer=$(cat "$ADL_STAGE.txt") ;;
esac
printf '%s\n' "${answer//FINDING/$id}"
