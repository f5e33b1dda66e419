//! Times each tool on a tiny input, as a whole process.

use std::path::Path;
use std::process::Command;

use anyhow::{Result, ensure};

use crate::tools::{command, median_times};

/// Time every tool on a one-line change, alone and as `adl` runs it
#[derive(clap::Args)]
pub struct Args {}

/// Each step's input is the output of the step before it.
const REVIEW: [(&str, &[&str]); 13] = [
    ("forge-call", &["read", "1"]),
    ("marker-parse", &[]),
    ("diff-budget", &[]),
    ("run-stats", &["lessons"]),
    ("round-plan", &["review"]),
    ("check-run", &[]),
    ("guardrail-check", &["--profile", "review"]),
    ("repo-context", &["review"]),
    ("prompt-fit", &["review"]),
    ("llm-call", &[]),
    ("verdict-gate", &["review", "--exit-zero"]),
    ("round-close", &[]),
    ("report-render", &[]),
];
const OTHERS: [(&str, &[&str]); 3] =
    [("patch-build", &["--reply", "../patch.txt"]), ("agent-run", &[]), ("conflict-merge", &[])];
const SAMPLE: &str = r#"set -e; git init -q -b main; commit() { git add .; git -c user.name=a -c user.email=a@example.com commit -qm "$1"; }
echo 'a = 1' > a.py; commit one; git checkout -qb topic; echo 'a = 2' > a.py; commit two
printf 'a.py\n<<<<<<< SEARCH\na = 2\n=======\na = 3\n>>>>>>> REPLACE\n' > ../patch.txt
"$0" open --title Two --branch topic > ../input.json"#;

pub fn run(_: &Args) -> Result<()> {
    let root = tempfile::tempdir()?;
    let [repo, config, input] = ["repo", "config", "input.json"].map(|name| root.path().join(name));
    [&repo, &config].into_iter().try_for_each(std::fs::create_dir)?;
    let mut sample = Command::new("bash");
    sample.args(["-c", SAMPLE]).arg(command("forge-call")?.get_program()).current_dir(&repo);
    ensure!(sample.status()?.success(), "cannot make the sample repository");

    let [git] = median_times([Command::new("git").args(["rev-parse", "HEAD"])], &input, &repo)?;
    println!("one git process: {git:.1?}\n{:<16}{:>10}{:>12}", "", "alone", "under adl");
    let mut planned = Vec::new();
    for (name, args) in REVIEW {
        let output = time(name, args, &repo, &config, &input)?;
        if name == "round-plan" {
            planned.clone_from(&output);
        }
        std::fs::write(&input, output)?;
    }
    std::fs::write(&input, planned)?;
    OTHERS.iter().try_for_each(|(name, args)| time(name, args, &repo, &config, &input).map(drop))
}

fn time(name: &str, args: &[&str], repo: &Path, config: &Path, input: &Path) -> Result<Vec<u8>> {
    let tool = || -> Result<Command> {
        let mut tool = command(name)?;
        tool.args(args).current_dir(repo).env("AI_PROVIDER", "command");
        tool.env("ADL_LLM_COMMAND", "echo 'Verdict: APPROVED'");
        Ok(tool)
    };
    let mut under_adl = tool()?;
    under_adl.env("ADL_CONFIG_DIR", config).env("ADL_STATE_DIR", repo.join(".git/adl"));
    let [alone, under_adl] = median_times([&mut tool()?, &mut under_adl], input, repo)?;
    println!("{name:<16}{alone:>10.1?}{under_adl:>12.1?}");
    Ok(tool()?.stdin(std::fs::File::open(input)?).output()?.stdout)
}
