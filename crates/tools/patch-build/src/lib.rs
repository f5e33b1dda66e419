//! `patch-build`: turns a reply's edits into a candidate commit. The work tree, the index and the
//! branches stay as they are.

mod commit;
mod earlier;
pub mod edit;
mod paths;
mod resolve;

use std::path::PathBuf;

use adl_dossier::{
    Again, AgainReason, Bytes, Coverage, Dossier, Entry, Guardrails, Patch, Plan, Proposal, Range,
    Reply, StopCode,
};
use adl_git::{Tree, candidate};
use adl_host::Event;
use adl_replies::{PatchReply, patch_reply};
use adl_runner::{Gate, Input, Run, unreadable};
use anyhow::{Context, Result};
use clap::Parser;

use resolve::Problem;

/// By path, what each changed file becomes; `None` deletes it.
type Files = std::collections::BTreeMap<String, Option<(adl_diff::Mode, Vec<u8>)>>;

/// How many problems the model is told of.
const TOLD: usize = 8;

/// Turn a reply's edits into a candidate commit, leaving the work tree, index and branches alone
#[derive(Parser)]
#[command(
    name = "patch-build",
    after_help = "Example:\n  patch-build --reply - --jq .patch.diff < reply.txt"
)]
pub struct Tool {
    /// Read the reply from FILE (`-` for stdin), not from the dossier
    #[arg(long, value_name = "FILE")]
    reply: Option<PathBuf>,
    /// Add the dossier's candidate, if it has one, as a git bundle for `--adopt` on another machine
    #[arg(long)]
    bundle: bool,
}

impl adl_runner::Tool for Tool {
    fn input(&self) -> Input {
        Input::with_text_from(self.reply.as_deref())
    }

    fn run(&self, run: &mut Run) -> Result<Gate> {
        let gate = match &self.reply {
            Some(file) => {
                let reply = patch_reply(&run.text_of(file)?).map_err(unreadable)?;
                self.build(run, &reply)?
            }
            None if self.bundle => Gate::Passed,
            // An agent or a merge has made the candidate.
            None if run.dossier.has::<Patch>() => check_filters(run)?,
            None => {
                let reply = run.dossier.require::<Vec<Reply>>("llm-call")?.pop();
                match patch_reply(&reply.unwrap_or_default().text) {
                    Ok(reply) => self.build(run, &reply)?,
                    Err(error) => {
                        run.again(AgainReason::BrokenReply, error.to_string(), Vec::new())?
                    }
                }
            }
        };
        self.add_bundle(run)?;
        Ok(gate)
    }

    fn adopt(&self, run: &mut Run, untrusted: &Dossier) -> Result<Gate> {
        let claimed = untrusted.get::<Patch>()?;
        if claimed.is_none() && run.dossier.has::<Plan>() && !run.dossier.has::<Patch>() {
            // This stage has made no candidate, or none yet.
            return Ok(Gate::Passed);
        }
        let claimed = claimed.context("it holds no candidate")?;
        let range = run.dossier.get::<Range>()?;
        let head = Tree::open(&run.repo, &run.dossier.head()?)?.commit;
        let base_tip = range.as_ref().map(|range| range.base_tip.as_str());
        let patch = candidate::adopt(&run.repo, &claimed, &head, base_tip)?;
        if run.dossier.get::<Patch>()?.is_none_or(|own| own.commit != patch.commit) {
            record(run, Ok(&patch.commit))?;
        }
        run.dossier.set(&patch);
        self.add_bundle(run)?;
        Ok(Gate::Passed)
    }
}

impl Tool {
    fn build(&self, run: &mut Run, PatchReply { proposal, edits }: &PatchReply) -> Result<Gate> {
        run.dossier.remove::<Patch>();
        if self.reply.is_some() || !run.dossier.has::<Proposal>() {
            run.dossier.set(proposal);
        }
        if proposal.blocked {
            let reason = proposal.blocked_reason.as_ref().unwrap_or(&proposal.summary);
            return Ok(run.refuse(StopCode::Blocked, reason));
        }
        let last = run.dossier.last_built()?.map(|(patch, _)| patch.commit);
        if edits.is_empty() && last.is_none() && proposal.requests.is_empty() {
            return Ok(run.refuse(StopCode::NoChanges, "the reply holds no edits"));
        }
        // The gate has filled in what earlier turns said, and taken out what no turn is left for.
        let Proposal { summary, mut revert, requests, .. } = run.dossier.get_or_default()?;
        let mut head = Tree::open(&run.repo, &run.dossier.head()?)?;
        let (start, so_far) = match last {
            Some(last) => {
                revert.extend(earlier::redone(
                    &mut head,
                    &mut Tree::open(&run.repo, &last)?,
                    edits,
                )?);
                let start = earlier::reverted(&run.repo, &mut head, &last, &revert)?;
                let so_far = run.repo.diff(&head.commit, &start)?;
                (start, so_far)
            }
            None => (head.commit.clone(), Vec::new()),
        };
        let edited = adl_diff::parse(&so_far)?;
        let coverage = run.dossier.get::<Coverage>()?.map(|it| earlier::seen_since(it, &edited));
        let base_tip = run.dossier.get_or_default::<Range>()?.base_tip;
        let files = match resolve::resolve(
            &run.repo,
            &mut Tree::open(&run.repo, &start)?,
            [&head.commit, &base_tip],
            &earlier::allowing_remakes(edits, &edited),
            coverage.as_ref(),
        )? {
            Ok(files) => files,
            Err(problems) => {
                let wanted = problems.iter().take(TOLD).filter_map(Problem::wanted_file).collect();
                return self.miss(run, feedback(&problems), wanted);
            }
        };
        let commit = commit::write(&run.repo, &head.commit, &start, &files, &summary)?;
        let diff = Bytes(run.repo.diff(&head.commit, &commit)?);
        let is_final = requests.is_empty() || self.reply.is_some();
        if diff.0.is_empty() && is_final {
            return self.miss(run, "The edits leave every file as it is.".into(), Vec::new());
        }
        record(run, Ok(&commit))?;
        run.dossier.set(&Patch { base: head.commit, commit, diff, ..Patch::default() });
        if is_final { Ok(Gate::Passed) } else { run.ask_for(Again::looking_up(requests)) }
    }

    fn miss(&self, run: &mut Run, feedback: String, wanted: Vec<String>) -> Result<Gate> {
        let feedback = adl_secrets::redact(&feedback).into_owned();
        // With `--reply` a person is at the other end, and no later pass will read the feedback.
        if self.reply.is_some() {
            Event::warn("missed_edit", &feedback).emit();
        }
        record(run, Err(&feedback))?;
        run.again(AgainReason::MissedEdit, feedback, wanted)
    }

    fn add_bundle(&self, run: &mut Run) -> Result<()> {
        let Some(patch) = self.bundle.then(|| run.dossier.get::<Patch>()).transpose()?.flatten()
        else {
            return Ok(());
        };
        // A bundle is compressed, so redacting the dossier before its upload would not reach a key.
        let guardrails = run.dossier.get_or_default::<Guardrails>()?;
        let is_cleared = guardrails.passed && guardrails.commit.as_ref() == Some(&patch.commit);
        if !is_cleared && let Some(leak) = candidate::leak(&patch)? {
            run.dossier.remove::<Patch>();
            run.refuse(StopCode::Guardrail, format!("the candidate {leak}, so it was discarded"));
            return Ok(());
        }
        let bundle = Some(candidate::bundle(&run.repo, &patch)?);
        run.dossier.set(&Patch { bundle, ..patch });
        Ok(())
    }
}

/// A merge holds only what its parents stored.
fn check_filters(run: &mut Run) -> Result<Gate> {
    let patch = run.dossier.get::<Patch>()?.filter(|patch| patch.merged.is_none());
    let problem = patch.map(|patch| candidate::unfiltered(&run.repo, &patch)).transpose()?;
    Ok(problem.flatten().map_or(Gate::Passed, |why| run.refuse(StopCode::Guardrail, why)))
}

fn record(run: &mut Run, attempt: Result<&str, &str>) -> Result<()> {
    let (sha, output) =
        (attempt.ok().map(str::to_owned), attempt.err().unwrap_or_default().to_owned());
    Ok(run.dossier.record(&Entry::Commit { finding: None, ok: attempt.is_ok(), sha, output })?)
}

fn feedback(problems: &[Problem]) -> String {
    let mut text = String::from(
        "No edit was made. Every block is matched against the file as it was before this reply.",
    );
    for Problem { path, text: problem, .. } in problems.iter().take(TOLD) {
        text += &format!("\n\n{}: {problem}", adl_text::escape::clip(path, 200));
    }
    if problems.len() > TOLD {
        text += "\n\nMore blocks missed too.";
    }
    text
}
