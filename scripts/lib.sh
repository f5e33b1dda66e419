# shellcheck shell=bash
# What the stage scripts share. A step reads one dossier on stdin and writes one on stdout.
#
# Nothing here looks at an exit status: a refusal or a failure travels in the dossier, so that it
# reaches the tools that tell the user. A tool that dies writes nothing, which fails every tool
# after it and so the script.
set -o pipefail

# stage ITEM [PHASE[=FILE]...]
# Runs the named phases, or else the script's `whole`. FILE is the dossier of a job that is not
# trusted: the phase adopts what that job made in place of making it.
stage() {
  item=$1
  shift
  if (($#)); then phases "$@"; else whole; fi
}

phases() {
  if (($# > 1)); then
    phases "$1" | phases "${@:2}"
  elif [[ $1 == *=* ]]; then
    "adopt_${1%%=*}" "${1#*=}" | checkpoint
  else
    "$1" | checkpoint
  fi
}

# repeat STEP...
# Runs the step until it no longer asks for another pass. Each pass is one turn of a conversation
# with the model, and the gates ration them.
repeat() {
  local dossier status
  dossier=$(round-plan pass | "$@")
  status=$?
  # Most dossiers lack the key altogether, which takes no process to see.
  while [[ $dossier == *'"again"'* && $(report-render --jq '.again != null' <<<"$dossier") == true ]]; do
    dossier=$(round-plan pass <<<"$dossier" | "$@")
    status=$?
  done
  printf '%s\n' "$dossier"
  return "$status"
}

# Keeps the dossier so far, from which `adl` can still report a stage that died.
checkpoint() {
  tee -a "${ADL_CHECKPOINT:-/dev/null}"
}

read_item() {
  forge-call read "$item" | marker-parse | diff-budget
}

# begin STAGE
# Decides whether the stage runs, and records its start before any model is paid.
begin() {
  read_item |
    run-stats lessons |
    round-plan "$1" |
    round-close start |
    report-render |
    forge-call apply
}

# Ends the run if a person has stopped it since it was planned.
heed() {
  forge-call reread | round-plan heed
}

# ask TASK
ask() {
  prompt-fit "$1" | llm-call | verdict-gate "$1"
}

# converse TASK
# One turn of a task that may ask for look-ups.
converse() {
  repo-lookup | ask "$1"
}

# delegate TASK [--adopt FILE]
# All that an agent's job runs: its candidate is judged where the agent has no say.
delegate() {
  repo-context "$1" | repo-lookup | check-run --try | prompt-fit "$1" | agent-run "${@:2}"
}

# draft TASK [--adopt FILE]
draft() {
  delegate "$@" |
    llm-call |
    checkpoint |
    verdict-gate generation |
    patch-build |
    guard
}

# Before a refusal stands, a model reads whether a trusted person asked for the change.
guard() {
  guardrail-check --ask | ask permission | guardrail-check
}

# The formatter may rewrite the candidate, so the guardrails judge it again. Once the checks have
# run, they also judge what it did to the tests.
verify() {
  check-run --format | guardrail-check | check-run | guard | verdict-gate outcome
}

adopt_verify() {
  patch-build --adopt "$1" | guardrail-check | check-run --adopt "$1" | guard | verdict-gate outcome
}

judge() {
  guardrail-check --profile review | repo-context review | repeat converse review
}

merge() {
  conflict-merge |
    prompt-fit conflicts |
    llm-call |
    checkpoint |
    conflict-merge finish |
    guardrail-check
}

# A merge is not formatted: it may hold only what the two sides wrote.
verify_merge() {
  check-run | verdict-gate outcome
}

# The push comes first, so that the report tells what happened and not what was planned.
publish() {
  heed |
    round-close push |
    report-render |
    forge-call apply |
    checkpoint |
    report
}

report() {
  round-close |
    report-render |
    forge-call apply ${ADL_DISPATCH:+--dispatch} |
    run-stats record
}
