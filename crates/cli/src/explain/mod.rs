//! Tells a saved dossier's story in plain words: what the model saw and did not, what it said,
//! and which gate decided and why.

mod pass;
mod story;

use adl_dossier::{
    Audit, Dossier, Entry, Finding, Growth, Item, Lesson, Malformed, Next, Plan, Spend, Stage,
    Standing, Stop, StopKind, Verdict,
};
use adl_text::wording::{self, counted, duration};

use story::Story;

use crate::cost::spend;

type Result<T = ()> = std::result::Result<T, Malformed>;

/// How much of the prompts, replies and check output is quoted.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Detail {
    Brief,
    Full,
}

pub fn explain(dossier: &Dossier, detail: Detail) -> Result<String> {
    let mut story = Story::new(detail);
    setting(&mut story, dossier)?;
    audit(&mut story, dossier)?;
    let passes: Vec<Dossier> = dossier.get_or_default()?;
    for (index, pass) in passes.iter().chain([dossier]).enumerate() {
        let prefix = match passes.len() {
            0 => String::new(),
            earlier => format!("Pass {} of {}. ", index + 1, earlier + 1),
        };
        pass::tell(&mut story, pass, &prefix)?;
    }
    cost(&mut story, dossier)?;
    ending(&mut story, dossier)?;
    match story.is_empty() {
        true => Err(Malformed("no tool of adl has written to this JSON object".into())),
        false => Ok(adl_text::escape::terminal(&(heading(dossier)? + &story.finish()))),
    }
}

fn heading(dossier: &Dossier) -> Result<String> {
    let plan: Option<Plan> = dossier.get()?;
    let mut heading =
        plan.as_ref().map_or("A run".into(), |plan| format!("The {} stage", plan.stage.command()));
    if let Some(item) = dossier.get::<Item>()? {
        let number =
            if item.forge().is_none() { String::new() } else { format!("#{} ", item.number) };
        heading += &format!(" on {number}\"{}\"", wording::one_line(&item.title));
    }
    if let Some(plan) = plan.filter(|plan| !plan.run.is_empty()) {
        heading += &format!(
            "\nRun {}, started {} UTC",
            plan.run,
            plan.started_at.strftime("%Y-%m-%d %H:%M")
        );
    }
    Ok(heading + "\n")
}

fn setting(story: &mut Story, dossier: &Dossier) -> Result {
    story.section("What it started from");
    let plan: Plan = dossier.get_or_default()?;
    let modes = [
        (plan.manual, "A person asked for this run."),
        (plan.critical_only, "Only high findings reached the fixer."),
        (plan.audit, "Growth was over the budget, so an audit came first."),
        (plan.resumed, "It took up a kept patch that a person had accepted."),
        (plan.agent, "An outside agent made the change."),
        (plan.checks_forbidden, "The code is someone else's, so its checks could not run here."),
    ];
    if plan.round > 0 {
        story.say(format!("This was round {}.", plan.round));
    }
    modes.iter().filter(|(holds, _)| *holds).for_each(|(_, words)| story.say(words));
    if let Some(Growth { grown, budget, .. }) = dossier.get::<Growth>()?.filter(|it| it.measured) {
        story.say(format!(
            "The change had used {} of {} source lines and {} of {} test lines.",
            grown.src, budget.src, grown.test, budget.test
        ));
    }
    story.findings("Open findings:", &dossier.get_or_default::<Vec<Finding>>()?);
    story.findings("Left for the follow-up issue:", &plan.deferred);
    if matches!(plan.stage, Stage::Generation | Stage::Autofix) {
        let lessons: Vec<Lesson> = dossier.get_or_default()?;
        story.list("Lessons from earlier runs:", lessons.iter().map(|lesson| &lesson.text));
    }
    Ok(())
}

fn audit(story: &mut Story, dossier: &Dossier) -> Result {
    let Some(audit) = dossier.get::<Audit>()? else { return Ok(()) };
    story.section("The growth audit");
    story.say(format!("{}: {}", audit.verdict, audit.rationale));
    story.list("A simpler way:", audit.simpler_alternative);
    let hunks = audit.untraceable.iter();
    story.list(
        "Hunks that nothing asked for:",
        hunks.map(|it| format!("{}:{}", it.path, it.span.start)),
    );
    story.list("A person has to decide:", audit.question);
    Ok(())
}

fn cost(story: &mut Story, dossier: &Dossier) -> Result {
    story.section("What it cost");
    let ledger: Vec<Entry> = dossier.get_or_default()?;
    let mut calls = 0;
    for entry in &ledger {
        let Entry::Call(call) = entry else { continue };
        let (usage, took) = (call.usage, duration(call.ms));
        let result = match &call.error {
            Some(error) => format!("failed with {error}"),
            None => format!("{} tokens in, {} out", usage.input_tokens, usage.output_tokens),
        };
        story.say(format!("{}: {result}, {took}", wording::model(&call.provider, &call.model)));
        calls += 1;
    }
    if calls > 0 {
        story.say(format!("{} for {}.", spend(Spend::of(&ledger)), counted(calls, "request")));
    }
    Ok(())
}

fn ending(story: &mut Story, dossier: &Dossier) -> Result {
    story.section("How it ended");
    if let Some(Stop { kind, code, reason, tool, until }) = dossier.get()? {
        let tool = if tool.is_empty() { "adl" } else { &tool };
        let did = match kind {
            StopKind::Skipped => "ended the run early",
            StopKind::Refused => "refused",
            StopKind::Error => "failed",
        };
        story.quote(format!("{tool} {did} ({code}):"), &reason);
        story.list("It may start again at:", until);
    } else if let Some(verdict) = dossier.get::<Verdict>()? {
        story.say(format!("The decision was {}.", verdict.decision));
    }
    for entry in dossier.get_or_default::<Vec<Entry>>()? {
        match entry {
            Entry::Pushed { sha } => story.say(format!("Commit {sha:.7} was pushed.")),
            Entry::Opened { pull } => story.say(format!("Pull request #{pull} was opened.")),
            _ => {}
        }
    }
    if let Some(Next { status, item, stage, reason, .. }) = dossier.get()? {
        story.say(match (status, stage) {
            (Standing::Run, Some(stage)) => format!("Next: adl {} {item}", stage.command()),
            (Standing::Approved, _) => "Next: a person can merge it.".to_owned(),
            (Standing::Person, _) => format!("Next: a person has to act ({reason})."),
            _ => format!("Next: wait ({reason})."),
        });
    }
    Ok(())
}
