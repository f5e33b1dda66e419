#!/usr/bin/env bash
# Saves what a release writes, and what it reads back from that, for main.rs to hold later builds to.
# Usage: record.sh RELEASE_BINARIES FOLDER
# FOLDER holds config/, which sets every key. The binaries include adl-fake-github. It needs jq.
set -o errexit -o pipefail
here=$(cd "${BASH_SOURCE[0]%/*}" && pwd)
out=$(cd "$2" && pwd)
work=$(mktemp -d)
trap 'kill "$server" 2>/dev/null; rm -rf "$work"' EXIT
export PATH=$1:$PATH HOME=$work USER=tester GIT_CONFIG_NOSYSTEM=1 ADL_RUN_CHECKS=1
export AI_PROVIDER=command ADL_LLM_COMMAND="bash $here/model.sh"
git config --global user.name tester
git config --global user.email tester@example.com
rm -rf "$out"/{state,dossiers,github}
mkdir "$out"/{state,dossiers,github}

person() { GH_TOKEN=fake-token-of-maintainer adl "$@"; }
say() { person comment "$n" "$1"; }
share() { [[ -z $bare ]] || git push -q "$bare" "$1"; }
issue() { n=$(person issue "$1" --body 'STEP in app.py should be higher.'); }
commit() { git add -A && git commit -qm "$1"; }

# pull BRANCH [FILE]
pull() {
  git switch -qc "$1" main
  echo 'STEP = 10' >app.py
  [[ -z $2 ]] || echo 'SIZE = (2, 1)' >"$2"
  commit "Raise the step on $1"
  git switch -q main
  share "$1"
  n=$(person pr "$1")
}

# stage PLAY COMMAND [DOSSIER]
stage() {
  local file=/dev/null
  [[ -z $3 || -n $bare ]] || file=$out/dossiers/$3.json
  PLAY=$1 adl "$2" "$n" --json >"$file" || true
}

start() {
  git init -q --template= -b main "$work/$1"
  cd "$work/$1"
  mkdir .autonomous-dev-loop
  echo 'budget: {src: 5, test: 5}' >.autonomous-dev-loop/growth.yaml
  echo 'checks: {test: {command: "test ! -e red.txt"}}' >.autonomous-dev-loop/review-evidence.yaml
  echo 'STEP = 1' >app.py
  echo 'SIZE = (1, 1)' >size.py
  echo 'The first note.' >notes.txt
  commit Start
}

play() {
  issue New
  issue Vague && stage vague validate invalid
  issue Approved && stage '' validate validation && stage curious generate generation-with-passes
  [[ -z $bare ]] || n=$((n + 1))
  stage '' review approval
  issue Refused && stage '' validate && stage overreach generate refused
  issue Closed && stage '' validate && person close "$n" && stage '' validate
  pull requested && stage strict review changes-requested
  pull fixed && say '/adl fix' && stage strict review && stage strict review && stage '' fix fix
  stage strict review && stage defer fix
  pull red red.txt && say '/adl fix Delete red.txt' && stage mend run
  # The fake has no CI of its own, so the failed check is put into the plan.
  say 'Once more.' && adl fix "$n" --phase plan |
    jq '.item.pull.checks = [{name: "build", state: "failed"}]' |
    adl fix "$n" --phase propose,verify,publish >/dev/null
  for verdict in sound torn; do
    pull "audit-$verdict" && say '/adl takeover from 2' && stage strict review && stage strict review
    stage swell fix && stage strict review && stage "$verdict" fix "audit-$verdict"
  done
  pull capped && say '/adl fix' && stage strict run
  pull stopped && say '/adl retry' && stage '' review && say '/adl stop' && stage '' review
  pull merged size.py && merged=$n
  pull escalated size.py && escalated=$n
  pull conflicting size.py
  pull behind && behind=$n
  for n in "$merged" "$escalated" "$behind"; do say '/adl fix' && stage '' review; done
  echo 'SIZE = (1, 3)' >size.py && commit 'Raise the height' && share main
  n=$merged stage '' conflicts conflicts
  n=$escalated stage unsure conflicts
  # Only a person's request, or a check that is green on the base, updates a branch that merges cleanly.
  ADL_ASKED_BY=maintainer n=$behind stage '' conflicts
  issue Waiting
  echo 'caps: {daily_tokens: 1}' >"$work/spent/loop.yaml"
  ADL_CONFIG_DIR=$work/spent stage '' run
}

mkdir "$work/spent"
start local
play
git bundle create -q "$out/repository.bundle" --branches
cp .git/adl/runs.jsonl "$out/state"
mkdir "$out/state/forge"
cp .git/adl/forge/*.json "$out/state/forge"
items=$n

(
  exec adl-fake-github "$work/server" >"$work/variables"
) &
server=$!
until grep -qx '' "$work/variables" 2>/dev/null; do sleep 0.1; done
(
  # shellcheck disable=SC2046 # One word for each variable.
  export $(sed '/^$/q' "$work/variables")
  bare=$work/server/acme/shop.git
  start github
  git remote add origin "$GITHUB_SERVER_URL/acme/shop.git"
  share main
  play
  for n in $(seq "$((n + 1))"); do
    forge-call read "$n" --jq '{item, thread, range}' >"$work/read" 2>/dev/null || continue
    jq -e '.thread.comments[0]' "$work/read" >/dev/null || continue
    sed "s|$GITHUB_SERVER_URL|https://github.example.com|g" "$work/read" >"$out/github/$n.json"
  done
)

# Each line of readings.jsonl is a command and what the release printed for it.
export STORED=$out
ADL_NOW=$(date -u +%FT%TZ)
export ADL_NOW
echo "$ADL_NOW" >"$out/now"
reading() { { bash -c "$1" || true; } | jq -c --arg command "$1" '{$command, output: .}'; }
{
  for n in $(seq "$items"); do
    reading "forge-call read $n | marker-parse | diff-budget | round-plan next --jq '{item, comments: [.thread.comments[].id], range, markers, state, growth, next}'"
  done
  reading 'adl list --json'
  reading 'adl stats --json'
  for file in "$out"/github/*; do
    reading "marker-parse <\$STORED/github/${file##*/} | round-plan next --jq '{markers, state, next}'"
  done
  while read -r name tools; do
    reading "<\$STORED/dossiers/$name.json $tools"
  done <<'END'
validation verdict-gate validation --jq .verdict
invalid verdict-gate validation --jq .verdict
approval verdict-gate review --jq .verdict
changes-requested verdict-gate review --jq .verdict
generation-with-passes verdict-gate outcome --jq .verdict
generation-with-passes guardrail-check --jq .guardrails
generation-with-passes round-plan pass --jq 'del(.patch)' | patch-build --jq '{diff: .patch.diff, proposal}'
fix verdict-gate outcome --jq .verdict
audit-sound verdict-gate outcome --jq '{verdict, audit}'
audit-torn round-close --jq '{stop, audit, next}'
refused round-close --jq '{stop, next}'
conflicts guardrail-check --jq .guardrails
conflicts verdict-gate outcome --jq '{verdict, merge}'
END
  for file in "$out"/dossiers/*; do
    adl explain "$file" | jq -cRs --arg command "adl explain \$STORED/dossiers/${file##*/}" '{$command, lines: split("\n")}'
  done
} >"$out/readings.jsonl"
ADL_CONFIG_DIR=$out/config adl config --json | jq -c '.[] | del(.from)' >"$out/settings.jsonl"
