//! One pass of a run: the prompt, the reply, and each gate's answer.

use std::collections::HashSet;

use adl_dossier::{
    Again, CheckResult, Coverage, Dossier, Evidence, Excerpts, Exchanges, Guardrails, Lookups,
    Merge, Patch, Prompt, Reply, Resolver, TestStatus, Verdict,
};
use adl_text::wording::{counted, duration};

use crate::explain::story::Story;
use crate::explain::{Detail, Result};

pub fn tell(story: &mut Story, pass: &Dossier, prefix: &str) -> Result {
    story.section(format!("{prefix}What the model saw"));
    prompts(story, &pass.get_or_default::<Vec<Prompt>>()?, &pass.get_or_default()?);
    lookups(story, &pass.get_or_default()?);
    story.section(format!("{prefix}What it said"));
    replies(story, &pass.get_or_default::<Vec<Reply>>()?);
    for (task, exchange) in pass.get_or_default::<Exchanges>()? {
        story.section(format!("{prefix}The {task} task"));
        prompts(story, &exchange.prompts, &exchange.coverage.unwrap_or_default());
        replies(story, &exchange.replies);
        story.list("It got no answer:", exchange.failure);
    }
    story.section(format!("{prefix}What the tools found"));
    candidate(story, pass)?;
    guardrails(story, pass)?;
    checks(story, pass)?;
    verdict(story, pass)?;
    if let Some(Again { reason, feedback, .. }) = pass.get()? {
        story.quote(format!("The model was asked again ({reason}), and told:"), &feedback);
    }
    Ok(())
}

fn lookups(story: &mut Story, Lookups { found, ran, .. }: &Lookups) {
    story.list("The answers to:", found.iter().map(|found| &found.asked));
    for tried in ran {
        story
            .quote_end(format!("Its command `{}`: {}", tried.command, tried.ending), &tried.output);
    }
}

fn replies(story: &mut Story, replies: &[Reply]) {
    for Reply { text, provider, model, .. } in replies {
        let name = adl_text::wording::model(provider, model);
        let name = if name.is_empty() { "The model" } else { &name };
        story.quote(format!("{name} answered:"), text);
    }
}

fn prompts(story: &mut Story, prompts: &[Prompt], coverage: &Coverage) {
    if !prompts.is_empty() {
        let tokens = prompts.iter().fold(0, |sum: u64, prompt| sum.saturating_add(prompt.tokens));
        story.say(format!("{} of {tokens} tokens.", counted(prompts.len() as u64, "prompt")));
    }
    let lines = |Excerpts { path, spans }: &Excerpts| {
        let spans: Vec<_> =
            spans.iter().map(|span| format!("{}-{}", span.start, span.end)).collect();
        format!("{path}, lines {}", spans.join(", "))
    };
    let in_part: HashSet<_> = coverage.excerpts.iter().map(|excerpts| &excerpts.path).collect();
    story.list("In full:", &coverage.shown);
    story.list("In part:", coverage.excerpts.iter().map(lines));
    story.list("Not at all:", coverage.omitted.iter().filter(|path| !in_part.contains(path)));
    story.list("Not again, as they had not changed since the last review:", &coverage.unchanged);
    if story.detail == Detail::Full {
        for prompt in prompts {
            if prompt.follows.is_some() {
                story.quote("The conversation so far, and then:", &prompt.user);
                continue;
            }
            story.quote("The system prompt:", &prompt.system);
            story.quote("The user prompt:", &prompt.user);
        }
    }
}

fn candidate(story: &mut Story, pass: &Dossier) -> Result {
    let conflicts =
        pass.get_or_default::<Merge>()?.files.into_iter().map(|file| match &file.resolver {
            Resolver::Open => format!("{}: not resolved. {}", file.path, file.problem),
            resolver => format!("{}: resolved by {resolver}", file.path),
        });
    story.list("conflict-merge met these conflicts:", conflicts);
    if let Some(Patch { base, commit, diff, .. }) = pass.get()? {
        let diff = String::from_utf8_lossy(&diff.0);
        story.say(format!("The candidate was commit {commit:.7}, on top of {base:.7}."));
        if story.detail == Detail::Full {
            story.quote("Its diff:", &diff);
        }
    }
    Ok(())
}

fn guardrails(story: &mut Story, pass: &Dossier) -> Result {
    let Some(Guardrails { passed, findings, skipped, permissions, .. }) = pass.get()? else {
        return Ok(());
    };
    story.say(format!("guardrail-check said {}.", if passed { "yes" } else { "no" }));
    story.findings("Its findings:", &findings);
    story.list(
        "It used these permissions:",
        permissions.iter().map(|it| format!("{}, from {}", it.name, it.source)),
    );
    let unsure =
        skipped.iter().map(|rule| format!("{} on {}: {}", rule.rule, rule.path, rule.reason));
    story.list("It could not judge:", unsure);
    Ok(())
}

fn checks(story: &mut Story, pass: &Dossier) -> Result {
    let Some(evidence) = pass.get::<Evidence>()? else { return Ok(()) };
    story.say(match evidence.status {
        TestStatus::Pass => "check-run saw every check pass.".to_owned(),
        TestStatus::Fail => "check-run saw a check fail.".to_owned(),
        TestStatus::Preexisting => "check-run saw failures that the base has too.".to_owned(),
        TestStatus::None => "check-run had no check to run, so this is untested.".to_owned(),
        TestStatus::Unverified => format!("check-run could not tell. {}", evidence.problem),
    });
    for check in evidence.checks.iter().filter(|check| check.result != CheckResult::Pass) {
        let lead_in = format!("{}: {} after {}", check.name, check.result, duration(check.ms));
        story.quote_end(lead_in, &check.output());
    }
    story.list("The change touches what controls the checks:", &evidence.self_modified);
    Ok(())
}

fn verdict(story: &mut Story, pass: &Dossier) -> Result {
    let Some(verdict) = pass.get::<Verdict>()? else { return Ok(()) };
    story.say(format!("verdict-gate decided {}.", verdict.decision));
    let reasons =
        verdict.reasons.iter().map(|reason| format!("{} ({})", reason.detail, reason.code));
    story.list("Because:", reasons);
    if let Some(validation) = verdict.validation {
        story.say(format!("The issue scored {} of 100.", validation.score));
        story.list("Warnings:", &validation.warnings);
    }
    if let Some(review) = verdict.review {
        let (open, other): (Vec<_>, Vec<_>) =
            review.findings.into_iter().partition(|finding| review.open.contains(&finding.id));
        story.findings("Findings that request changes:", &open);
        story.findings("Findings that do not:", &other);
        story.list("Now fixed:", &review.resolved);
    }
    let answers = verdict.outcome.into_iter().flat_map(|outcome| outcome.answers);
    let answers = answers.map(|it| format!("{}: {} {}", it.id, it.disposition, it.reason));
    story.list("What became of each finding:", answers);
    Ok(())
}
