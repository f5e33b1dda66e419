//! `check-run`: runs the repository's checks on one commit, and records what it saw.

mod change;
mod ci;
mod commands;
mod decide;
mod examine;
mod expectations;
mod failures;
mod format;
mod inline;
mod kept;
mod list;
mod observe;
mod old_code;
mod rerun;
mod runners;
mod scripts;
mod seen;
mod subject;
mod suite;
mod test_file;
mod trial;

use adl_config::ReviewEvidence;
use adl_dossier::{CheckResult, CheckRun, Dossier, Entry, Evidence, Plan, TestStatus};
use adl_runner::{Gate, Run};
use anyhow::Result;
use clap::Parser;

use subject::{Selection, Subject};

const FORBIDDEN: &str =
    "the checks would run someone else's code on this machine; read it, then pass --run-checks";

/// Run the repository's checks on a commit, in a separate clone and a sandbox
#[derive(Parser)]
#[command(
    name = "check-run",
    after_help = "The commit is the candidate, else the pull request's head, else HEAD. The checks are those of\n\
                  review-evidence.yaml. A red check is recorded, not refused, so it exits 0.\n\n\
                  Example:\n  echo '{}' | check-run --jq .evidence.status"
)]
pub struct Tool {
    /// Run the configured formatter on the candidate's own files instead
    #[arg(long)]
    format: bool,
    /// Run the checks even if their results for these files are kept
    #[arg(long)]
    fresh: bool,
    /// Run the commands that the model asked for in the last turn instead, with no network
    #[arg(long = "try", conflicts_with = "format")]
    trial: bool,
    #[command(flatten)]
    listing: list::Listing,
}

impl adl_runner::Tool for Tool {
    fn run(&self, run: &mut Run) -> Result<Gate> {
        let config: ReviewEvidence = run.load()?;
        let forbidden = run.dossier.get_or_default::<Plan>()?.checks_forbidden;
        if self.trial {
            return trial::commands(run, &config);
        }
        if self.format {
            return if forbidden { Ok(Gate::Passed) } else { format::candidate(run, &config) };
        }
        if self.listing.tests {
            anyhow::ensure!(!forbidden, FORBIDDEN);
            return self.listing.print(run, &config);
        }
        let subject = Subject::of(run)?;
        let selection = subject.select(&run.repo, &config)?;
        let evidence = match (selection.checks.is_empty(), forbidden) {
            (true, _) => Evidence::default(),
            (false, true) => unverified(FORBIDDEN.into()),
            (false, false) => {
                let is_fresh = self.fresh || adl_host::is_on("ADL_FRESH");
                examine::commit(run, &config, &subject, &selection, is_fresh)?
            }
        };
        record(run, &config, &subject, &selection, evidence)
    }

    fn adopt(&self, run: &mut Run, untrusted: &Dossier) -> Result<Gate> {
        let config: ReviewEvidence = run.load()?;
        let subject = Subject::of(run)?;
        let selection = subject.select(&run.repo, &config)?;
        let evidence = match untrusted.get::<Evidence>() {
            _ if selection.checks.is_empty() => Evidence::default(),
            Ok(Some(theirs)) if theirs.commit == subject.commit => adopted(theirs, &selection),
            Ok(Some(_)) => unverified("the evidence is stale: it is for another commit".into()),
            _ => {
                unverified("the evidence is missing: the job that runs the checks left none".into())
            }
        };
        record(run, &config, &subject, &selection, evidence)
    }
}

fn unverified(problem: String) -> Evidence {
    Evidence { problem, ..Evidence::default() }
}

/// Keeps the results of the configured checks alone, and notices one that is left out.
fn adopted(theirs: Evidence, selection: &Selection) -> Evidence {
    let problem = commands::excerpt(&theirs.problem);
    let mut evidence = Evidence { checks: Vec::new(), problem, ..theirs.clone() };
    let result = |name: &str| {
        let found = theirs.checks.iter().find(|check| check.name == name)?;
        let (stdout, stderr) = (commands::excerpt(&found.stdout), commands::excerpt(&found.stderr));
        Some(CheckRun { stdout, stderr, ..found.clone() })
    };
    let setup = result(ReviewEvidence::SETUP).filter(|setup| setup.result != CheckResult::Pass);
    if let Some(setup) = setup {
        evidence.checks.push(setup);
        return evidence;
    }
    for (name, check) in &selection.checks {
        match result(name) {
            Some(ran) => evidence.checks.push(CheckRun { command: check.command.0.clone(), ..ran }),
            None if !evidence.problem.is_empty() => {}
            None => evidence.problem = format!("the evidence has no result for `{name}`"),
        }
    }
    evidence
}

fn record(
    run: &mut Run,
    config: &ReviewEvidence,
    subject: &Subject,
    selection: &Selection,
    mut evidence: Evidence,
) -> Result<Gate> {
    if subject.patch.is_none() {
        evidence.checks.extend(ci::results(&run.dossier, &config.ci_checks)?);
    }
    evidence.commit = subject.commit.clone();
    evidence.problem = commands::denial(&evidence.checks).unwrap_or(evidence.problem);
    decide::conclude(&mut evidence);
    evidence.self_modified = selection.controlling_files(config);
    let red = evidence.checks.iter().filter(|check| check.result != CheckResult::Pass);
    let told = red.map(|check| format!("{}: {}\n{}", check.name, check.result, check.output()));
    let output = told.chain([evidence.problem.clone()]).collect::<Vec<_>>().join("\n");
    run.dossier.record(&Entry::Tests {
        ok: evidence.status == TestStatus::Pass,
        sha: Some(evidence.commit.clone()),
        status: Some(evidence.status),
        output: output.trim().to_owned(),
    })?;
    run.dossier.set(&evidence);
    Ok(Gate::Passed)
}
