//! `prompt-fit`: fills a task's prompt within a token budget, and records what it shows.

mod allot;
mod blocks;
mod changes;
mod files;
mod frame;
mod impact;
mod lookups;
mod parts;
mod placeholders;
mod sections;
mod stages;
mod templates;
mod turn;
mod untrusted;

use adl_config::{Loop, Models, ProtectedPaths, ReviewEvidence};
use adl_dossier::{Lesson, Lookups, Plan, StopCode, Task};
use adl_loop::permissions;
use adl_runner::{Gate, Input, Run};
use anyhow::{Result, anyhow};
use clap::Parser;

use frame::{Frame, TooLarge};
use stages::Inputs;
use templates::{Templates, built_in};

/// The guardrails know the rest of a longer list of protected paths.
const MOST_NAMED_PATHS: usize = 30;
/// In a smaller prompt the diff needs all the room.
const ROOM_FOR_REVIEW_LOOKUPS: usize = 16_000;

/// Fill a task's prompt within a token budget, and record what it shows
#[derive(Parser)]
#[command(
    name = "prompt-fit",
    after_help = "Example:\n  git diff main... | prompt-fit review --max-input-tokens 4000 --jq .coverage"
)]
pub struct Tool {
    /// validation, generation, review, audit, autofix (or fix), conflicts or permission
    task: Task,
    /// The most tokens in one prompt [default: from models.yaml, for the task's provider]
    #[arg(long, value_name = "N")]
    max_input_tokens: Option<u32>,
    /// Split a review into at most this many prompts [default: review_max_parts in models.yaml]
    #[arg(long, value_name = "N", value_parser = clap::value_parser!(u8).range(1..))]
    max_parts: Option<u8>,
}

impl adl_runner::Tool for Tool {
    fn input(&self) -> Input {
        Input::DossierOrDiff
    }

    fn run(&self, run: &mut Run) -> Result<Gate> {
        if !run.dossier.needs(self.task)? {
            return Ok(Gate::Passed);
        }
        let plan = run.dossier.get::<Plan>()?;
        let mut models: Models = run.load()?;
        models.review_max_parts = self.max_parts.unwrap_or(models.review_max_parts);
        let model = models.route(self.task)?.primary;
        let is_agent = plan.as_ref().is_some_and(|plan| plan.agent);
        let templates = Templates::of(self.task, built_in).for_agent(is_agent);
        let mut frame = Frame::new(&model, &templates, &self.rules(run)?)?;
        let budget = self.max_input_tokens.map_or(frame.budget, |tokens| tokens as usize);
        let is_roomy_review = self.task == Task::Review && budget >= ROOM_FOR_REVIEW_LOOKUPS;
        if is_roomy_review && run.dossier.has::<Lookups>() {
            frame = Frame::new(&model, &templates.with_review_lookups(), &[])?;
        }
        frame.budget = self.max_input_tokens.map_or(frame.budget, |tokens| tokens as usize);

        let (plan, context) = (&plan.unwrap_or_default(), run.dossier.get_or_default()?);
        match turn::fit(&Inputs {
            run,
            models: &models,
            model: &model,
            frame: &frame,
            plan,
            context,
        }) {
            Ok((prompts, coverage)) => run.dossier.set_prompts(self.task, prompts, coverage)?,
            Err(error) if error.is::<TooLarge>() => {
                let source = match self.max_input_tokens {
                    Some(_) => "--max-input-tokens".to_owned(),
                    None => format!("{} in models.yaml", model.input_budget_keys()),
                };
                let error = anyhow!(
                    "{error}, over the budget of {}\n  help: the budget is {source}",
                    frame.budget
                );
                match self.task.may_go_unanswered() {
                    true => run.dossier.set_unanswered(self.task, error.to_string())?,
                    false => run.fail(StopCode::PromptTooLarge, &error),
                }
            }
            Err(error) => return Err(error),
        }
        Ok(Gate::Passed)
    }
}

impl Tool {
    /// The values that the system prompt states as rules.
    fn rules(&self, run: &Run) -> Result<Vec<(&'static str, String)>> {
        if !matches!(self.task, Task::Validation | Task::Generation | Task::Autofix) {
            return Ok(Vec::new());
        }
        let limits: Loop = run.load()?;
        let texts = permissions::trusted_texts(&run.dossier)?;
        let given = permissions::given(&run.dossier, &texts)?;
        let counts = given.iter().filter_map(|it| permissions::file_count(&it.name));
        let protected = run.load::<ProtectedPaths>()?.all();
        let own = protected.entries().take(MOST_NAMED_PATHS).map(|entry| format!("`{entry}`, "));
        let lessons: Vec<Lesson> = run.dossier.get_or_default()?;
        let lessons: String = lessons
            .iter()
            .map(|lesson| format!("\n- {}", untrusted::label(&lesson.text)))
            .collect();
        let lessons = if lessons.is_empty() {
            lessons
        } else {
            format!("Mistakes that recur in this repository:{lessons}")
        };
        Ok(vec![
            ("validation_score", limits.validation_score.to_string()),
            ("max_files", counts.fold(limits.max_files, usize::max).to_string()),
            (
                "protected",
                own.chain([adl_ecosystems::protected::FLOOR_SUMMARY.to_owned()]).collect(),
            ),
            ("lessons", lessons),
            ("run", offer_to_run(run)?),
        ])
    }
}

/// Nothing, unless `check-run --try` has found that a model's commands can run here.
fn offer_to_run(run: &Run) -> Result<String> {
    if !run.dossier.get_or_default::<Lookups>()?.may_run {
        return Ok(String::new());
    }
    let config: ReviewEvidence = run.load()?;
    let commands = config.checks.values().map(|check| check.command.0.trim());
    let checks = commands.map(|line| format!("\nA check runs: {}", untrusted::label(line)));
    let seconds = config.model_command_timeout_seconds.to_string();
    Ok(placeholders::fill(templates::RUN, &[("seconds", seconds), ("checks", checks.collect())]))
}
