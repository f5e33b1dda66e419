//! `guardrail-check` on real repositories: each rule fires, and stays quiet on a near miss.

mod code;
mod dossiers;
mod gaming;
mod imports;
mod paths;
mod permissions;

use adl_testkit::Testbed;
use serde_json::Value;

/// A repository with these files committed.
fn repository(files: &[(&str, &str)]) -> Testbed {
    let bed = adl_testkit::testbed!();
    bed.write("README.md", "A sample.\n");
    bed.with_files(files)
}

/// Makes a change by running `script`, judges it with `flags`, and undoes it.
fn judge_script(bed: &Testbed, script: &str, flags: &str) -> String {
    let ran = bed
        .run(&format!("{script}\ngit add -A; git diff --cached | guardrail-check --only {flags}"));
    bed.ok("git reset -q --hard");
    let guardrails = &ran.json()["guardrails"];
    assert_eq!(ran.status, i32::from(guardrails["passed"] == false), "{ran:?}");
    summary(guardrails)
}

fn judge_with(bed: &Testbed, files: &[(&str, &str)], flags: &str) -> String {
    files.iter().for_each(|(path, text)| bed.write(path, text));
    judge_script(bed, "", flags)
}

fn judge(bed: &Testbed, path: &str, text: &str) -> String {
    judge_with(bed, &[(path, text)], "")
}

/// `rule:line` for each error, `~rule:line` for each warning and `?rule` for each skip.
fn summary(guardrails: &Value) -> String {
    let list = |key: &str| guardrails[key].as_array().expect("a list").iter();
    let rule = |entry: &Value| entry["rule"].as_str().expect("a rule").to_owned();
    let findings = list("findings").map(|finding| {
        let line = finding["line"].as_u64().map(|line| format!(":{line}")).unwrap_or_default();
        format!("{}{}{line}", if finding["severity"] == "low" { "~" } else { "" }, rule(finding))
    });
    findings
        .chain(list("skipped").map(|skip| format!("?{}", rule(skip))))
        .collect::<Vec<_>>()
        .join(" ")
}

/// Python functions of three lines each, named `_f0` and on.
fn functions(range: std::ops::Range<usize>) -> String {
    range.map(|n| format!("def _f{n}():\n    value = {n}\n    return value + {n}\n")).collect()
}
