//! Every tool and every `adl` command, each with a sign that it has done its work.
//!
//! Items 1 and 2 are issues, the second validated. 3 is the pull request of `change`, 4 that of
//! `faulty`, which has been reviewed, and 5 that of `clashing`.

use super::model::SUMMARY;

pub struct Row {
    /// Only the last step is timed.
    pub pipeline: String,
    pub name: String,
    pub proof: &'static str,
    /// A script that prints the proof, when the step itself does not.
    pub witness: Option<&'static str>,
    pub reads_records: bool,
}

fn row(pipeline: &str, proof: &'static str) -> Row {
    let name = pipeline.rsplit(" | ").next().unwrap_or_default().into();
    Row { pipeline: pipeline.into(), name, proof, witness: None, reads_records: false }
}

impl Row {
    fn named(self, name: &str) -> Self {
        Self { name: name.into(), ..self }
    }

    fn shown_by(self, witness: &'static str) -> Self {
        Self { witness: Some(witness), ..self }
    }

    pub fn is_tool(&self) -> bool {
        !self.name.starts_with("adl ")
    }
}

/// Each step reads what the step before it printed.
const REVIEW: [(&str, &str); 13] = [
    ("forge-call read 3", r#""diff":"#),
    ("marker-parse", r#""state":{"#),
    ("diff-budget", r#""measured":true"#),
    ("run-stats lessons", r#""daily":{"#),
    ("round-plan review", r#""plan":{"stage":"review""#),
    ("check-run", r#""evidence":{"#),
    ("guardrail-check --profile review --exit-zero", r#""guardrails":{"#),
    ("repo-context review", r#""context":{"#),
    ("prompt-fit review", r#""prompts":[{"#),
    ("llm-call", SUMMARY),
    ("verdict-gate review --exit-zero", r#""review":{"summary":"The instant model"#),
    ("round-close", r#""actions":[{"#),
    ("report-render", "**Summary:**"),
];
const PLANNED: usize = 5;

pub fn all() -> Vec<Row> {
    let review = |steps| REVIEW[..steps].iter().map(|step| step.0).collect::<Vec<_>>().join(" | ");
    let (planned, rendered) = (review(PLANNED), review(REVIEW.len()));
    let drafting = "forge-call read 2 | marker-parse | round-plan generation";
    let for_agent =
        "forge-call read 2 | marker-parse | ADL_AGENT_COMMAND=true round-plan generation";
    let mut rows: Vec<_> = (1..).zip(REVIEW).map(|(n, step)| row(&review(n), step.1)).collect();
    rows.extend([
        row(&format!("{rendered} | forge-call apply"), SUMMARY)
            .shown_by("cat .git/adl/forge/3.json"),
        row(&format!("{rendered} | run-stats record"), r#""item":3,"#).shown_by(LAST_RECORD),
        row("forge-call read --branch", r#""diff":"#),
        row(&format!("{drafting} | repo-context generation"), r#""path":"answer.txt""#),
        row("forge-call read 1 | patch-build --reply ../edits.txt", r#""patch":{"#)
            .named("patch-build"),
        row("forge-call read 5 | conflict-merge", r#""patch":{"#),
        row(&format!("{planned} | agent-run"), r#""plan":{"#),
        row(
            &format!(
                "{for_agent} | prompt-fit generation | ADL_AGENT_COMMAND=date>answer.txt agent-run"
            ),
            r#""patch":{"#,
        )
        .named("agent-run, with an instant agent"),
        row(&format!("{planned} | ADL_CONFIG_DIR=~/one-check check-run"), r#""status":"pass""#)
            .named("check-run, with an instant check"),
    ]);
    rows.extend(commands());
    rows
}

const LAST_RECORD: &str = "tail -n 1 .git/adl/runs.jsonl";

fn commands() -> Vec<Row> {
    vec![
        row("adl check", "Guardrails "),
        row("adl review", SUMMARY),
        row("adl review --json | adl explain -", SUMMARY),
        row("adl validate 1", r#""decision":"valid""#).shown_by(LAST_RECORD),
        row("adl generate 2", "answer = 42").shown_by("git show ai/issue-2:answer.txt"),
        row("adl review 3", SUMMARY),
        row("adl fix 4", "answer = 42").shown_by("git show faulty:answer.txt"),
        row("adl conflicts 5", "Entry of released")
            .shown_by("git show clashing:CHANGELOG-answer.md"),
        row("adl run 1", r#""decision":"APPROVE""#).shown_by(LAST_RECORD),
        row("adl issue Title", "6\n"),
        row("adl pr released", "6\n"),
        row("adl edit 3 --title Renamed", "Renamed").shown_by("cat .git/adl/forge/3.json"),
        row("adl comment 3 Remark", "Remark").shown_by("cat .git/adl/forge/3.json"),
        row("adl reset 3", "/adl reset")
            .shown_by("tail .git/adl/forge/3.json | grep '^ *\"body\"'"),
        row("adl close 3", r#""closed":"closed""#).shown_by(LAST_RECORD),
        row("adl show 4", SUMMARY),
        row("adl status 4", "adl run 4"),
        row("adl list", "#5"),
        Row {
            reads_records: true,
            ..row("adl stats --records .git/adl/runs.jsonl", "Runs").named("adl stats")
        },
        row("adl eval review/docs-only", "ccuracy"),
        row("adl demo --scripted", "10#"),
        row("adl init --local", "review-evidence.yaml").shown_by("ls .autonomous-dev-loop"),
        row("adl doctor", "claude"),
        row("adl config", "max_files"),
        row("adl completions bash", "complete -F"),
        row("adl man ../man", "adl.1").shown_by("ls ../man && rm -r ../man"),
    ]
}
