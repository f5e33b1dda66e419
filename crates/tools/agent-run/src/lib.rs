//! `agent-run`: lets an outside coding agent make the candidate.

mod agent;
mod answer;
mod login;
mod spend;
mod transcript;

use adl_config::ReviewEvidence;
use adl_dossier::{
    Bytes, Call, CallError, Coverage, Dossier, Entry, Item, Patch, Plan, Prompt, Proposal, Reply,
    Stop, StopCode,
};
use adl_git::candidate;
use adl_runner::{Gate, Run, unreadable};
use anyhow::{Context, Result, bail};
use clap::Parser;

use agent::Agent;
use transcript::Transcript;

const PROVIDER: &str = "agent";
const USED_UP: &str = "the token cap leaves nothing for the agent";

/// Let the coding agent in ADL_AGENT_COMMAND make the candidate, in a separate clone and a sandbox
#[derive(Parser)]
#[command(
    name = "agent-run",
    after_help = "It does nothing unless `plan.agent` is true.\n\n\
                  Example:\n  echo '{\"plan\": {\"agent\": true}, \"prompts\": [{\"user\": \"Fix the typo\"}]}' |\n    \
                  ADL_AGENT_COMMAND='claude -p --permission-mode acceptEdits' agent-run --jq .patch.diff"
)]
pub struct Tool {}

impl adl_runner::Tool for Tool {
    fn run(&self, run: &mut Run) -> Result<Gate> {
        let plan = run.dossier.get_or_default::<Plan>()?;
        if !plan.agent || plan.resumed {
            return Ok(Gate::Passed);
        }
        if plan.checks_forbidden {
            let why = "an agent would run someone else's code on this machine; read it, then pass --run-checks";
            return Ok(run.refuse(StopCode::Untrusted, why));
        }
        if spend::is_used_up(run, &plan)? {
            return Ok(run.refuse(StopCode::SpendCap, USED_UP));
        }
        let (prompt, head, config) = (prompt(run)?, head(run)?, run.load::<ReviewEvidence>()?);
        let agent = Agent::from_environment().map_err(unreadable)?;
        let work = agent.work(&run.repo, &head, &task(&prompt, &config), &config)?;
        let Transcript { said, usage } = work.transcript;
        let (provider, model) = (PROVIDER.into(), agent.name());
        let failure = if work.timed_out {
            CallError::TimedOut
        } else {
            CallError::Other("agent_failed".into())
        };
        let error = work.tree.is_err().then_some(failure);
        let call =
            Call { task: Some(plan.stage.task()), provider, model, usage, ms: work.ms, error };
        let call = record(run, call)?;
        let tree = work.tree.map_err(anyhow::Error::msg)?;

        let title = run.dossier.get_or_default::<Item>()?.title;
        let diff = Bytes(run.repo.diff(&head, &tree)?);
        let proposal = answer::last_report(&said).unwrap_or_else(|| match diff.0.is_empty() {
            true => answer::gave_up(&said),
            false => Proposal { summary: title, ..Proposal::default() },
        });
        let patch = match diff.0.is_empty() || proposal.blocked {
            true => None,
            false => {
                let commit = run.repo.commit_tree(
                    &tree,
                    &[&head],
                    &candidate::message(&proposal.summary),
                )?;
                Some(Patch { base: head, commit, diff, ..Patch::default() })
            }
        };
        hand_on(run, &prompt, call, proposal, patch)
    }

    fn adopt(&self, run: &mut Run, untrusted: &Dossier) -> Result<Gate> {
        let plan = run.dossier.get_or_default::<Plan>()?;
        if !plan.agent || plan.resumed {
            return Ok(Gate::Passed);
        }
        if spend::is_used_up(run, &plan)? {
            return Ok(run.refuse(StopCode::SpendCap, USED_UP));
        }
        let own_entries = run.dossier.get_or_default::<Vec<Entry>>()?.len();
        let new_entries = untrusted.get_or_default::<Vec<Entry>>()?.into_iter().skip(own_entries);
        let call = new_entries.rev().find_map(|entry| match entry {
            Entry::Call(call) if call.provider == PROVIDER => Some(call),
            _ => None,
        });
        let call = Call {
            task: Some(plan.stage.task()),
            provider: PROVIDER.into(),
            ..call.unwrap_or_default()
        };
        let call = record(run, call)?;
        if let Some(stop) = untrusted.get::<Stop>()? {
            bail!("the agent's job stopped: {}", adl_text::escape::clip(&stop.reason, 2000));
        }
        let (prompt, head) = (prompt(run)?, head(run)?);
        let proposal = untrusted.get::<Proposal>()?.context("it holds no answer of the agent's")?;
        let adopt = |claimed: Patch| candidate::adopt(&run.repo, &claimed, &head, None);
        let patch = untrusted.get::<Patch>()?.map(adopt).transpose()?;
        hand_on(run, &prompt, call, proposal, patch)
    }
}

fn record(run: &mut Run, call: Call) -> Result<Call> {
    let call = Call { usage: spend::counted(&call), ..call };
    run.dossier.record(&Entry::Call(call.clone()))?;
    Ok(call)
}

fn prompt(run: &Run) -> Result<Prompt> {
    let prompt = run.dossier.require::<Vec<Prompt>>("prompt-fit")?.pop();
    prompt.ok_or_else(|| unreadable("`prompts` is empty, so the agent has no task"))
}

fn head(run: &Run) -> Result<String> {
    let named = run.dossier.head()?;
    run.repo.commit(&named)?.ok_or_else(|| unreadable(format!("`{named}` is not a commit here")))
}

fn task(prompt: &Prompt, config: &ReviewEvidence) -> String {
    let commands = config.checks.values().map(|check| check.command.0.trim());
    let checks: String = commands.map(|line| format!("\nYour work has to pass: {line}")).collect();
    let task = format!("{}\n\n{}\n{checks}\n", prompt.system, prompt.user);
    adl_secrets::redact(task.trim_start()).into_owned()
}

/// The reply answers the prompt, so that no model is asked, and holds no edits for `patch-build`.
fn hand_on(
    run: &mut Run,
    prompt: &Prompt,
    call: Call,
    proposal: Proposal,
    patch: Option<Patch>,
) -> Result<Gate> {
    let proposal = Proposal { requests: Default::default(), revert: Vec::new(), ..proposal };
    let Call { provider, model, usage, .. } = call;
    let text = serde_json::to_string(&proposal)?;
    run.dossier.set(&vec![Reply { text, provider, model, usage, prompt: prompt.id.clone() }]);
    run.dossier.set(&proposal);
    // The agent reads whatever it likes.
    run.dossier.remove::<Coverage>();
    if let Some(patch) = patch {
        run.dossier.record(&Entry::committed(&patch.commit))?;
        run.dossier.set(&patch);
    }
    Ok(Gate::Passed)
}
