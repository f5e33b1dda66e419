//! Every program when nobody reads its output, or when the output cannot be written.

use std::process::Stdio;

use adl_testkit::{Testbed, testbed};

/// Each command with the status that it has when its output is read.
#[rustfmt::skip]
const COMMANDS: &[(&str, i32)] = &[
    ("adl --help", 0), ("adl completions bash", 0), ("adl config", 0), ("adl init --dry-run", 0),
    ("adl issue Another", 0), ("adl list", 0), ("adl show 1", 0), ("adl status 1", 0),
    ("adl stats", 0), ("adl eval --list", 0), ("adl explain ~/refused", 0),
    ("adl comment 1 text --dry-run", 0), ("adl reset 1", 0), ("adl show 99", 2),
    ("adl check", 1), ("adl check --json", 1), ("adl check --format sarif", 1),
    ("adl review", 1), ("ADL_LLM_COMMAND= adl doctor", 1), ("adl run 2", 1),
    ("guardrail-check < ~/diff", 1), ("diff-budget --src 0 --exit-code < ~/diff", 1),
    ("echo no | verdict-gate validation --reply -", 1), ("forge-call read 1", 0),
    ("agent-run < ~/refused", 1), ("check-run < ~/refused", 1), ("conflict-merge < ~/refused", 1),
    ("llm-call < ~/refused", 1), ("marker-parse < ~/refused", 1), ("patch-build < ~/refused", 1),
    ("prompt-fit review < ~/refused", 1), ("repo-context review < ~/refused", 1),
    ("report-render < ~/refused", 1), ("round-close < ~/refused", 1),
    ("round-plan review < ~/refused", 1), ("run-stats lessons < ~/refused", 1),
];

/// Uncommitted work that the guardrails refuse, an issue, and one that is closed.
fn refused_work() -> Testbed {
    let bed = testbed!().with_demo_model();
    bed.commit();
    bed.write("broken.json", "{\"a\": \n");
    bed.ok("git add -A; git diff HEAD > ~/diff; adl issue One; adl issue Two; adl close 2
        guardrail-check --exit-zero --jq '.stop = {kind: \"refused\", code: \"guardrail\", reason: \"no\"} | del(.again)' < ~/diff > ~/refused");
    bed
}

fn closed_pipe() -> Stdio {
    std::io::pipe().expect("a pipe").1.into()
}

#[test]
fn a_closed_stdout_is_quiet_and_keeps_the_status() {
    let bed = refused_work();
    for &(command, status) in COMMANDS {
        let ran = bed.command(command).stdout(closed_pipe()).output().unwrap();
        let said = String::from_utf8_lossy(&ran.stderr);
        assert_eq!(ran.status.code(), Some(status), "{command}: {said}");
        assert!(!said.to_lowercase().contains("pipe"), "{command}: {said}");
    }
}

#[test]
fn a_closed_stderr_keeps_the_status() {
    let bed = refused_work();
    for &(command, status) in COMMANDS {
        let ran = bed.command(command).stderr(closed_pipe()).output().unwrap();
        assert_eq!(ran.status.code(), Some(status), "{command}");
    }
}

#[test]
fn the_demo_ends_quietly_when_nobody_reads_it() {
    let ran = testbed!().command("adl demo").stdout(closed_pipe()).output().unwrap();
    let said = String::from_utf8_lossy(&ran.stderr);
    assert!(!ran.status.success() && said.ends_with("test is real.\n"), "{said}");
}

#[test]
#[cfg(target_os = "linux")]
fn a_result_that_cannot_be_written_is_a_failure_and_a_log_is_not() {
    let bed = refused_work();
    for command in ["diff-budget < ~/diff", "adl check --base HEAD --format sarif", "adl show 1"] {
        let ran = bed.run(&format!("{command} > /dev/full"));
        assert!(ran.status == 2 && ran.stderr.contains("No space"), "{command}: {ran:#?}");
    }
    bed.ok("adl reset 1 2> /dev/full");
}
