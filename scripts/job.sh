#!/usr/bin/env bash
# The one step of .github/workflows/job.yml, which sets the JOB_ variables.
# JOB_TASK: STAGE OPTION... | gates PROFILE | sweep STAGE | closed | install
set -o errexit -o pipefail

received=$GITHUB_WORKSPACE/received
sent=$GITHUB_WORKSPACE/sent
checked=$(mktemp -d "$RUNNER_TEMP/adl-job.XXXXXX")
export ADL_STATE_DIR=$checked/state

digest() {
  shasum --algorithm 256 <"$1" | cut -d ' ' -f 1
}

# take DIGEST NAME
# Any job of the run can replace an artifact, but only its own outputs. A dossier that is not
# what its job said is left out, and the tool that needs it fails closed.
take() {
  local file=$received/$1.json
  if [[ $1 =~ ^[0-9a-f]{64}$ && -f $file && $(digest "$file") == "$1" ]]; then
    cp "$file" "$checked/$2"
  elif [[ $1 ]]; then
    echo "::warning::$2 is missing, or does not match the digest that its job gave"
  fi
}

stage() {
  local status=0 result=$checked/result.json
  touch "$checked/dossier.json"
  take "$JOB_DOSSIER" dossier.json
  take "$JOB_VERIFIED" verified.json
  take "$JOB_AGENT" agent.json
  set -- "${@/=verified.json/=$checked/verified.json}"
  set -- "${@/=agent.json/=$checked/agent.json}"

  # A link, so that a job that is killed still uploads the trace so far.
  mkdir -p "$sent" "$ADL_STATE_DIR/runs"
  ln -s "$sent" "$ADL_STATE_DIR/runs/$GITHUB_RUN_ID"
  adl "$@" -- "$JOB_NUMBER" <"$checked/dossier.json" >"$result" || status=$?
  rm -f "$sent/dossier.json"
  [[ -s $result ]] || exit 2
  mv "$sent/trace.jsonl" "$sent/$JOB_NAME.trace.jsonl"
  cp "$result" "$sent/$(digest "$result").json"

  # Their status only repeats the dossier's `stop`.
  report-render --format outputs <"$result" >>"$GITHUB_OUTPUT" || true
  echo "dossier=$(digest "$result")" >>"$GITHUB_OUTPUT"
  if [[ $JOB_NAME == publish ]]; then
    report-render --format summary <"$result" >>"$GITHUB_STEP_SUMMARY" || true
  fi
  return "$status"
}

gates() {
  forge-call read -- "$JOB_NUMBER" |
    diff-budget |
    guardrail-check --profile "$1" |
    report-render --format github
}

sweep() {
  forge-call sweep "$1"
}

closed() {
  forge-call read -- "$JOB_NUMBER" | run-stats record --only
}

install() {
  local branch=adl/install-$GITHUB_RUN_ID
  : "${AI_PR_TOKEN:?add this secret: a token that may write contents, workflows and pull requests}"
  adl init --update --source "$JOB_SOURCE" | tee "$checked/report"
  git add --all
  if git diff --cached --quiet; then return; fi
  git -c user.name=adl -c user.email=adl@users.noreply.github.com commit --quiet -m "Set up adl"
  HEADER="Authorization: Basic $(printf 'x-access-token:%s' "$AI_PR_TOKEN" | base64 | tr -d '\n')" \
    git --config-env=http.extraHeader=HEADER push origin "HEAD:refs/heads/$branch"
  sed 's/^/    /' "$checked/report" |
    forge-call open --title "Set up adl" --branch "$branch" --body-file - --only
}

read -r -a task <<<"$JOB_TASK"
case ${task[0]} in
  gates | sweep | closed | install) "${task[@]}" ;;
  *) stage "${task[@]}" ;;
esac
