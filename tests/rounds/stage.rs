//! A pull request on which a scripted reviewer and a scripted fixer take turns.

use adl_testkit::{Ran, Testbed};

/// Answers each stage with the bash function of its name. `$n` counts that stage's calls.
const MODEL: &str = r#"#!/usr/bin/env bash
prompt=$(cat)
echo "$ADL_STAGE" >> ~/calls
n=$(grep -cx "$ADL_STAGE" ~/calls)
printf '%s' "$prompt" > ~/"$ADL_STAGE.prompt"
risks='"summary":"Read.","risks":[{"axis":"robustness","risk":"STEP may be read before it is set"},
  {"axis":"side_effects","risk":"importers of app.py see a new STEP"}]'
approve() { echo "{$risks,\"findings\":[],\"verdict\":\"APPROVE\"}"; }
raise() {
  echo "{$risks,\"verdict\":\"REQUEST_CHANGES\",\"findings\":[{\"severity\":\"$1\",\"path\":\"app.py\",
    \"line\":$2,\"title\":\"$3\",\"failure\":\"$3\",\"fix\":\"Advance STEP.\"}]}"
}
# A finding that shares no word and no line with the one before it.
novel() { raise "$1" $((n % 2 * 30 + 1)) "$(printf "w%s " $((n * 7))a $((n * 7))b $((n * 7))c)"; }
answer() {
  ids=$(grep -oE '^[a-z]+:?[0-9a-f]+ \[(high|medium|low)\]' <<<"$prompt" | cut -d' ' -f1)
  rows=$(for id in $ids; do printf '{"id":"%s","disposition":"%s","reason":"As it should be."},' "$id" "$1"; done)
  echo "{\"summary\":\"Advance the step.\",\"findings\":[${rows%,}]}"
}
replace() { printf '%s\n<<<<<<< SEARCH\n%s\n=======\n%s\n>>>>>>> REPLACE\n' "$1" "$2" "$3"; }
advance() {
  answer applied
  replace app.py "$(grep -oE '^STEP = [0-9]+$' <<<"$prompt" | tail -n 1)" "STEP = $((100 + n))"
}
grow() { printf '%s\n<<<<<<< FILE\n%s\n>>>>>>> END\n' "$1" "$(seq -f 'V%g = 1' "$2")"; }
hunks() { grep -oE '^H[0-9]+ ' <<<"$prompt" | sort -u | sed 's/\(.*\) /"\1"/' | paste -sd, -; }
audited() {
  echo "{\"verdict\":\"$1\",\"kiss\":{\"result\":\"pass\",\"simpler_alternative\":null},\"minimal_change\":
    {\"result\":\"$2\",\"traces\":[{\"hunks\":[$(hunks)],\"origin\":\"problem\"}],\"untraceable_hunks\":[$3]},
    \"rationale\":\"Each hunk pins the reported bug.\",\"question\":\"Keep the old format, or drop it?\"}"
}
review() { approve; }
autofix() { advance; }
source ~/behaviour
"$ADL_STAGE"
"#;

pub struct Stage(pub Testbed);

impl Stage {
    /// Pull request 1, from the person's own branch `topic`. `config` is `(file, text)` pairs.
    pub fn new(behaviour: &str, config: &[(&str, &str)]) -> Self {
        let mut bed = adl_testkit::testbed!();
        bed.write("../home/model", MODEL);
        bed.write("../home/calls", "");
        bed.write("../home/behaviour", behaviour);
        bed.set("AI_PROVIDER", "command");
        bed.set("ADL_LLM_COMMAND", "~/model");
        bed.write("notes.txt", "notes\n");
        let budget = ("models.yaml", "command_context_tokens: 200000\n");
        for (name, text) in [budget].iter().chain(config) {
            bed.write(&format!(".autonomous-dev-loop/{name}"), text);
        }
        bed.commit();
        bed.ok("git checkout -q -b topic");
        let constants: String = (2..=40).map(|line| format!("LINE{line} = {line}\n")).collect();
        bed.write("app.py", format!("STEP = 100\n{constants}"));
        bed.commit();
        bed.ok("git checkout -q main && adl pr topic");
        Self(bed)
    }

    pub fn say(&self, text: &str) -> &Self {
        self.0.ok(&format!("adl comment 1 '{text}'"));
        self
    }

    #[track_caller]
    pub fn run(&self, status: i32) -> Ran {
        let ran = self.0.run("adl run 1");
        assert_eq!(ran.status, status, "{}\n{}\n{}", ran.stdout, ran.stderr, self.thread());
        ran
    }

    pub fn calls(&self) -> String {
        self.0.ok("paste -sd' ' ~/calls")
    }

    pub fn thread(&self) -> String {
        self.0.ok("adl show 1")
    }

    pub fn state(&self, filter: &str) -> String {
        self.0.ok(&format!("forge-call read 1 | marker-parse --jq '{filter}'"))
    }

    pub fn head(&self) -> String {
        self.0.ok("git rev-parse topic")
    }

    /// Every stage wakes, and none calls the model or writes.
    #[track_caller]
    pub fn assert_at_rest(&self) {
        let look = || {
            (
                self.calls(),
                self.0.ok("forge-call read 1 --jq '[.item.labels, .thread]'"),
                self.head(),
            )
        };
        let before = look();
        self.0.run(
            "adl run 1; for stage in review autofix conflicts; do forge-call read 1 | marker-parse | diff-budget |
            run-stats lessons | round-plan $stage | round-close | report-render | forge-call apply; done",
        );
        assert_eq!(look(), before);
    }
}
