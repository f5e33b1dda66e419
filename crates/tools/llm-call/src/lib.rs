//! `llm-call`: sends prompts to a model provider, with retries, a fallback and a spend cap.

mod batch;
mod caller;
mod command;
mod completion;
mod events;
mod failure;
mod halt;
mod pace;
mod spend;
mod wire;

use std::path::PathBuf;
use std::time::Duration;

use adl_config::{Model, Models, Prices, Provider};
use adl_dossier::{
    Allowances, Entry, Plan, Prompt, Reply, Spend, Stop, StopCode, Task, Transcript,
};
use adl_runner::{Gate, Input, Run, unreadable};
use anyhow::{Result, anyhow};
use clap::Parser;

use caller::{Caller, Terms};
use failure::Failure;
use pace::Pace;
use spend::Wallet;

/// Send the dossier's prompts to a model provider, and add its replies
#[derive(Parser)]
#[command(
    name = "llm-call",
    after_help = "Examples:\n  git diff | prompt-fit review | llm-call --jq '.replies[].text'\n  \
                  echo 'Say hello.' | AI_PROVIDER=anthropic llm-call --prompt -"
)]
pub struct Tool {
    /// Send this file's text in place of the dossier's prompts; `-` is stdin
    #[arg(long, value_name = "FILE")]
    prompt: Option<PathBuf>,
    /// The task whose provider and settings to use [default: the prompts', else review]
    #[arg(long, alias = "stage")]
    task: Option<Task>,
    /// Give up on a prompt after this long, retries included [default: from models.yaml]
    #[arg(long, value_name = "SECONDS", value_parser = clap::value_parser!(u32).range(1..))]
    deadline: Option<u32>,
}

impl adl_runner::Tool for Tool {
    fn input(&self) -> Input {
        Input::with_text_from(self.prompt.as_deref())
    }

    fn run(&self, run: &mut Run) -> Result<Gate> {
        let waiting = run.dossier.waiting_task()?.filter(|_| self.prompt.is_none());
        let gate = self.send(run, waiting)?;
        match (waiting.filter(|task| task.may_go_unanswered()), run.dossier.get::<Stop>()?) {
            (Some(task), Some(stop)) => {
                run.dossier.remove::<Stop>();
                run.dossier.set_unanswered(task, stop.reason)?;
                Ok(Gate::Passed)
            }
            _ => Ok(gate),
        }
    }
}

impl Tool {
    /// Sends the prompts of the task that is `waiting`, else the dossier's own.
    fn send(&self, run: &mut Run, waiting: Option<Task>) -> Result<Gate> {
        let plan = run.dossier.get::<Plan>()?;
        let (prompts, earlier) = match waiting {
            Some(task) => {
                let exchange = run.dossier.exchange(task)?;
                (exchange.prompts, exchange.replies)
            }
            None => (self.prompts(run, plan.is_some())?, run.dossier.get_or_default()?),
        };
        let transcripts = prompts.iter().map(|prompt| redacted(run.dossier.transcript(prompt)?));
        let transcripts: Vec<Transcript> = transcripts.collect::<Result<_>>()?;
        let reply_to = |prompt: &Prompt| {
            earlier.iter().find(|reply| !prompt.id.is_empty() && reply.prompt == prompt.id)
        };
        let mut jobs: Vec<Job> = transcripts
            .iter()
            .map(|transcript| Job {
                transcript,
                reply: reply_to(&transcript.prompt).cloned(),
                failures: Vec::new(),
            })
            .collect();
        if jobs.iter().all(|job| job.reply.is_some()) {
            return Ok(Gate::Passed);
        }

        let models: Models = run.load()?;
        let prices: Prices = run.load()?;
        let task = self.task.or(prompts[0].task).or(plan.as_ref().map(|plan| plan.stage.task()));
        let task =
            task.or_else(|| adl_host::variable("ADL_STAGE")?.parse().ok()).unwrap_or_default();
        let chain = match self.chain(&models, task) {
            Ok(chain) => chain,
            Err(error) => {
                run.fail(StopCode::Provider, &error);
                return Ok(Gate::Passed);
            }
        };
        let spent = Spend::of(&run.dossier.get_or_default::<Vec<Entry>>()?);
        let wallet =
            Wallet::new(spent, plan.and_then(|plan| plan.tokens_left), models.max_cost_usd);
        let terms = Terms { wallet, prices: &prices, retries: models.retries.into() };

        for (index, model) in chain.iter().enumerate() {
            let Some(open) = jobs.iter().find(|job| job.reply.is_none()) else { break };
            if let Some((from, failure)) = open.failures.last() {
                events::fallback(from.provider, model.provider, failure);
            }
            ask(run, &mut jobs, model, &terms, index + 1 == chain.len())?;
        }
        // Replies that were paid for stay even when others failed, so that a rerun skips them.
        let replies: Vec<Reply> = jobs.iter().filter_map(|job| job.reply.clone()).collect();
        match waiting {
            Some(task) => run.dossier.set_replies(task, replies)?,
            None if replies.is_empty() => run.dossier.remove::<Vec<Reply>>(),
            None => run.dossier.set(&replies),
        }
        let unanswered = jobs.iter().find(|job| job.reply.is_none());
        Ok(unanswered.map_or(Gate::Passed, |job| halt::halt(run, &job.failures)))
    }
}

struct Job<'a> {
    transcript: &'a Transcript,
    reply: Option<Reply>,
    failures: Vec<(&'a Model, Failure)>,
}

/// Puts every prompt that has no reply yet to one provider.
fn ask<'a>(
    run: &mut Run,
    jobs: &mut [Job<'a>],
    model: &'a Model,
    terms: &Terms,
    is_last: bool,
) -> Result<()> {
    let open: Vec<&mut Job> = jobs.iter_mut().filter(|job| job.reply.is_none()).collect();
    let prompts: Vec<&Transcript> = open.iter().map(|job| job.transcript).collect();
    let is_final = |failure: &Failure| is_last || !failure.cause.lies_with_the_prompt();
    // Each turn is a process of its own, so what is known of the rate limit travels in the dossier.
    let mut allowances: Allowances = run.dossier.get_or_default()?;
    let name = format!("{} {}", model.provider, model.name);
    let pace = Pace::from(allowances.remove(&name));
    let outcomes =
        batch::ask_all(&Caller::new(model, terms, &pace), &prompts, model.concurrency, is_final);
    if let Some(allowance) = pace.allowance() {
        allowances.insert(name, allowance);
        run.dossier.set(&allowances);
    }
    for (job, outcome) in open.into_iter().zip(outcomes) {
        for call in outcome.calls {
            run.dossier.record(&Entry::Call(call))?;
        }
        match outcome.reply {
            Ok(reply) => job.reply = Some(reply),
            Err(failure) => job.failures.push((model, failure)),
        }
    }
    Ok(())
}

/// Redacted here whatever made them, since this is the last step before they leave.
fn redacted(mut transcript: Transcript) -> Result<Transcript> {
    let Transcript { prompt, earlier } = &mut transcript;
    if prompt.user.trim().is_empty() {
        return Err(unreadable("a prompt is empty, so nothing was sent"));
    }
    let earlier = earlier.iter_mut().flat_map(|turn| [&mut turn.user, &mut turn.reply]);
    for text in earlier.chain([&mut prompt.system, &mut prompt.user]) {
        *text = adl_secrets::redact(text).into_owned();
    }
    Ok(transcript)
}

impl Tool {
    fn prompts(&self, run: &mut Run, is_planned: bool) -> Result<Vec<Prompt>> {
        Ok(match &self.prompt {
            Some(file) => vec![Prompt { user: run.text_of(file)?, ..Prompt::default() }],
            None if is_planned => run.dossier.get_or_default()?,
            None => run.dossier.require("prompt-fit")?,
        })
    }

    /// The providers to try, in order.
    fn chain(&self, models: &Models, task: Task) -> Result<Vec<Model>> {
        let route = models.route(task)?;
        if let Some(yielded) = &route.yielded {
            events::yielded(yielded, route.primary.provider);
        }
        let mut chain: Vec<Model> = std::iter::once(route.primary).chain(route.fallback).collect();
        for model in &mut chain {
            match (model.missing_variable(), model.provider) {
                (Some(_), Provider::Groq) => {
                    return Err(anyhow!(
                        "no model provider is set up\n  help: set GROQ_API_KEY or ANTHROPIC_API_KEY, \
                         or set AI_PROVIDER to openai or command (docs/providers.md)"
                    ));
                }
                (Some(name), provider) => {
                    return Err(anyhow!("the {provider} provider needs {name}, which is not set"));
                }
                (None, _) => {}
            }
            model.deadline =
                self.deadline.map_or(model.deadline, |seconds| Duration::from_secs(seconds.into()));
        }
        Ok(chain)
    }
}
