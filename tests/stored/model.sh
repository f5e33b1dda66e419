#!/usr/bin/env bash
# Stands in for a model while record.sh runs. $PLAY picks among its model-written answers.
prompt=$(cat)
plays() { [[ " $PLAY " == *" $1 "* ]]; }
replace() { printf '%s\n<<<<<<< SEARCH\n%s\n=======\n%s\n>>>>>>> REPLACE\n' "$@"; }
step=$(grep -oE '^STEP = [0-9]+$' <<<"$prompt" | tail -n 1)
advance() { replace app.py "$step" "STEP = $((${step##* } + 1))$1"; }

validation() {
  if plays vague; then
    echo '{"valid":false,"score":20,"blockers":["No expected result."],"warnings":[],"suggested_ac":["STEP is 2."]}'
  else
    echo '{"valid":true,"score":95,"blockers":[],"warnings":[],"suggested_ac":[]}'
  fi
}

generation() {
  if plays curious && [[ $prompt != *'first note'* ]]; then
    echo '{"summary":"","need_files":["notes.txt"]}'
    return
  fi
  echo '{"summary":"Advance the step"}'
  replace app.py 'STEP = 1' 'STEP = 2'
  if plays overreach; then replace .github/workflows/test.yml '' 'on: push' | sed 3d; fi
}

review() {
  local findings='' verdict=APPROVE
  if plays strict; then
    verdict=REQUEST_CHANGES
    findings='{"severity":"high","path":"app.py","line":1,"title":"STEP is too low","failure":"It stops early.","fix":"Advance STEP."}'
  fi
  echo '{"summary":"Read.","risks":[{"axis":"robustness","risk":"STEP may be read before it is set"},
    {"axis":"side_effects","risk":"importers of app.py see a new STEP"}],
    "findings":['"$findings"'],"fixed":['"$(ids | sed 's/.*/"&"/' | paste -sd, -)"'],"verdict":"'$verdict'"}'
}

ids() { grep -oE '^[a-z]+:?[0-9a-f]+ \[(high|medium|low)\]' <<<"$prompt" | cut -d' ' -f1; }

autofix() {
  local disposition=applied rows
  plays defer && disposition=deferred
  rows=$(ids | sed "s/.*/{\"id\":\"&\",\"disposition\":\"$disposition\",\"reason\":\"Out of scope, or done.\"}/" | paste -sd, -)
  echo "{\"summary\":\"Advance the step\",\"findings\":[$rows]}"
  plays defer && return
  if plays swell; then advance "$(printf '\nV%s = 1' "$RANDOM"{1..8})"; else advance; fi
  if plays mend; then echo 'DELETE red.txt'; fi
}

audit() {
  local hunks verdict=sound
  plays torn && verdict=conflict
  hunks=$(grep -oE '^H[0-9]+ ' <<<"$prompt" | sed 's/\(.*\) /"\1"/' | paste -sd, -)
  echo '{"verdict":"'$verdict'","kiss":{"result":"pass"},"minimal_change":{"result":"pass",
    "traces":[{"hunks":['"$hunks"'],"origin":"problem"}],"untraceable_hunks":[]},
    "rationale":"Each hunk answers the finding.","question":"Keep the old step, or drop it?"}'
}

conflicts() {
  if plays unsure; then
    echo 'UNSURE: both sides set the size.'
  else
    printf '<hunk 1>\nSIZE = (2, 3)\n</hunk>\n'
  fi
}

"$ADL_STAGE"
