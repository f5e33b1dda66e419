//! A stage run in Markdown. Every claim in it is a recorded fact or is quoted as the model's.

use adl_dossier::{
    Answer, Audit, Decision, Disposition, Dossier, Entry, Evidence, Finding, Growth, Guardrails,
    Merge, Next, Patch, Plan, Proposal, Spend, Stage, Standing, Stop, StopCode, StopKind,
    TestStatus, Validation, Verdict,
};
use adl_escape::{clip, code_block, code_span, markdown, markdown_line, tail};
use anyhow::Result;

use crate::advice::{Voice, headline};
use crate::review;

const QUOTED_CHARS: usize = 4000;
const REOPENED: &str =
    "An earlier run pushed this branch and did not get to open its pull request.";
const PATCH_CHARS: usize = 20_000;

pub(crate) fn paragraphs(parts: impl IntoIterator<Item = String>) -> String {
    parts.into_iter().filter(|part| !part.is_empty()).collect::<Vec<_>>().join("\n\n")
}

pub(crate) fn title(plan: &Plan) -> String {
    match plan.stage {
        Stage::Validation => "Validation".into(),
        Stage::Generation => "Generation".into(),
        Stage::Review => "Review".into(),
        Stage::Audit | Stage::Autofix => format!("Fix round {}", plan.round),
        Stage::Conflicts => "Merge of the base branch".into(),
    }
}

/// The run's own comment. When a person is called, the cause is in that comment, not here.
pub(crate) fn report(dossier: &Dossier, has_handoff: bool) -> Result<String> {
    let plan: Plan = dossier.get_or_default()?;
    let (stop, verdict) = (dossier.get::<Stop>()?, dossier.get::<Verdict>()?);
    let body = match (&stop, verdict.as_ref().and_then(|verdict| verdict.validation.as_ref())) {
        (None, _) if plan.stage == Stage::Review => return review::comment(dossier),
        (None, Some(validation)) => {
            validated(validation, verdict.as_ref().is_some_and(|verdict| verdict.passed))
        }
        (None, None) if plan.only_open => format!("### {}: finished\n\n{REOPENED}", title(&plan)),
        (None, None) => pushed(dossier, &plan)?,
        (Some(stop), _) => {
            let heading = format!("### {}: {}", title(&plan), headline(stop.code).to_lowercase());
            paragraphs([
                heading,
                if has_handoff { "Nothing was pushed.".into() } else { cause(stop) },
            ])
        }
    };
    let audit = dossier.get::<Audit>()?.filter(|audit| audit.verdict != Decision::Conflict);
    Ok(paragraphs([
        body,
        audit.map(audited).unwrap_or_default(),
        answers(dossier, &plan)?,
        cost(dossier)?,
    ]))
}

/// Why a person is called, word for word as it was recorded, and how to resume.
pub(crate) fn handoff(dossier: &Dossier, code: StopCode) -> Result<String> {
    let mut parts = vec![format!("### {}", headline(code))];
    let stop = dossier.get::<Stop>()?.filter(|stop| {
        stop.kind != StopKind::Skipped || stop.code == code || code == StopCode::BranchInUse
    });
    let next = dossier
        .get::<Next>()?
        .filter(|next| next.code == Some(code) && (code.is_cap() || stop.is_none()));
    parts.extend(next.as_ref().map(|next| sentence(&next.reason)));
    parts.extend(
        stop.filter(|stop| stop.kind != StopKind::Skipped || next.is_none()).as_ref().map(cause),
    );
    if let Some(audit) = dossier.get::<Audit>()?.filter(|_| code == StopCode::AuditConflict) {
        parts.push(audited(audit));
        parts.extend(dossier.get::<Growth>()?.map(|Growth { grown, budget, .. }| {
            format!(
                "Growth in this window: source {:+} of {}, tests {:+} of {}.",
                grown.src, budget.src, grown.test, budget.test
            )
        }));
    }
    if let Some(proposal) = dossier.get::<Proposal>()?.filter(|_| code == StopCode::Blocked) {
        let planned = proposal.planned_fix.unwrap_or(proposal.summary);
        parts.extend((!planned.is_empty()).then(|| {
            format!("**The model's plan**\n\n{}", markdown(&clip(&planned, QUOTED_CHARS)))
        }));
    }
    parts.push(Voice::of(dossier)?.advice(code));
    let holds_secret = dossier
        .get_or_default::<Guardrails>()?
        .findings
        .iter()
        .any(|finding| finding.rule == "secret");
    if let Some(patch) = dossier
        .get::<Patch>()?
        .filter(|patch| !holds_secret && patch.merged.is_none() && dossier.has::<Stop>())
    {
        let diff = code_block("diff", &clip(&String::from_utf8_lossy(&patch.diff.0), PATCH_CHARS));
        parts.push(format!(
            "<details><summary>The refused patch ({:.7})</summary>\n\n{diff}\n\n</details>",
            patch.commit
        ));
    }
    Ok(paragraphs(parts))
}

/// The whole run for a job's page.
pub(crate) fn summary(dossier: &Dossier) -> Result<String> {
    let has_run =
        dossier.get::<Plan>()?.is_some_and(|plan| plan.seq > 0) || dossier.has::<Verdict>();
    let commands = dossier.get_or_default::<Plan>()?.commands;
    let body = match dossier.get::<Stop>()? {
        Some(stop) if stop.kind == StopKind::Skipped && !commands.is_empty() => {
            paragraphs(commands.iter().map(|command| crate::advice::heard(command.verb).to_owned()))
        }
        Some(stop) if !has_run => {
            paragraphs([format!("### {}", headline(stop.code)), cause(&stop)])
        }
        _ => report(dossier, false)?,
    };
    Ok(paragraphs([body, next_step(dossier)?]) + "\n")
}

pub(crate) fn next_step(dossier: &Dossier) -> Result<String> {
    let Some(next) = dossier.get::<Next>()? else { return Ok(String::new()) };
    let code = next.code.unwrap_or(StopCode::NothingToDo);
    let voice = Voice::of(dossier)?;
    let pull = dossier.get::<adl_dossier::Item>()?.and_then(|item| item.pull);
    Ok(match (next.status, next.stage, pull) {
        (Standing::Run, Some(stage), _) => {
            format!("Next: `adl {} {}`.", stage.command(), next.item)
        }
        (Standing::Approved, _, Some(pull)) if code != StopCode::Closed && voice.is_local() => {
            let (branch, base) = (pull.branch, pull.base_branch);
            let (read, take) = (
                code_span(&format!("git diff {base}...{branch}")),
                code_span(&format!("git merge {branch}")),
            );
            format!("Done: {}. Read it with {read}, and take it with {take}.", next.reason)
        }
        (Standing::Approved, ..) => format!("Done: {}.", next.reason),
        // The review or the stop has just said what happened.
        _ if code == StopCode::Withheld && dossier.has::<Verdict>() => voice.advice(code),
        _ if dossier.get::<Stop>()?.is_some_and(|stop| stop.code == code) => voice.advice(code),
        _ => format!("{}: {}. {}", headline(code), markdown_line(&next.reason), voice.advice(code))
            .trim_end()
            .into(),
    })
}

pub(crate) fn sentence(text: &str) -> String {
    plain_sentence(&markdown_line(text))
}

/// With a capital and a full stop, and not escaped.
pub(crate) fn plain_sentence(text: &str) -> String {
    let mut characters = text.trim_end_matches(['.', ':']).chars();
    characters
        .next()
        .map_or(String::new(), |first| format!("{}{}.", first.to_uppercase(), characters.as_str()))
}

fn cause(stop: &Stop) -> String {
    match stop.kind {
        StopKind::Skipped => sentence(&stop.reason),
        _ if stop.code == StopCode::AuditConflict => markdown(&clip(&stop.reason, QUOTED_CHARS)),
        _ => {
            let (first, rest) = stop.reason.split_once('\n').unwrap_or((&stop.reason, ""));
            code_block(
                "text",
                format!("{}\n{}", clip(first, QUOTED_CHARS), tail(rest, QUOTED_CHARS)).trim_end(),
            )
        }
    }
}

fn validated(validation: &Validation, is_ready: bool) -> String {
    let list = |heading: &str, lines: &[String]| {
        let bullets = lines.iter().map(|line| format!("\n- {}", markdown_line(line)));
        if lines.is_empty() {
            String::new()
        } else {
            format!("**{heading}**\n{}", bullets.collect::<String>())
        }
    };
    let criteria =
        validation.suggested_ac.iter().map(|line| format!("\n- [ ] {}", line.replace('\n', " ")));
    let criteria = code_block(
        "markdown",
        &format!("## Acceptance criteria\n{}", criteria.collect::<String>()),
    );
    let offers = !is_ready && !validation.suggested_ac.is_empty();
    paragraphs([
        format!(
            "### {} (score {} of 100)",
            if is_ready { "Ready for development" } else { "Needs refinement" },
            validation.score
        ),
        list("Blockers", &validation.blockers),
        list("Worth adding", &validation.warnings),
        if offers {
            format!("**Suggested criteria, ready to paste into the issue**\n\n{criteria}")
        } else {
            String::new()
        },
    ])
}

fn pushed(dossier: &Dossier, plan: &Plan) -> Result<String> {
    let patch: Patch = dossier.get_or_default()?;
    let verb = if adl_events::variable("ADL_DRY_RUN").is_some() { "would push" } else { "pushed" };
    let files = dossier.get_or_default::<Merge>()?.files;
    let resolved = files
        .iter()
        .map(|file| format!("- {}: {}\n", code_span(&file.path), markdown_line(&file.resolver)));
    Ok(paragraphs([
        format!("### {}: {verb} {:.7}", title(plan), patch.commit),
        described(dossier)?,
        resolved.collect::<String>().trim_end().into(),
    ]))
}

/// The model's summary of the candidate, and what the tools saw of it.
pub(crate) fn described(dossier: &Dossier) -> Result<String> {
    if dossier.get_or_default::<Plan>()?.only_open {
        return Ok(REOPENED.into());
    }
    let evidence: Evidence = dossier.get_or_default()?;
    let names: Vec<_> = evidence
        .checks
        .iter()
        .map(|check| code_span(&check.name) + if check.flaky { " (flaky)" } else { "" })
        .collect();
    let tests = match evidence.status {
        TestStatus::Pass => format!("Checks passed: {}.", names.join(", ")),
        TestStatus::None => "**Untested:** no check is configured for these files.".into(),
        TestStatus::Preexisting => "**Checks fail**, as they did before this change.".into(),
        TestStatus::Fail | TestStatus::Unverified => {
            let reasons = dossier.get::<Verdict>()?.map_or(Vec::new(), |verdict| verdict.reasons);
            let output = reasons
                .iter()
                .map(|reason| code_block("text", &tail(&reason.detail, QUOTED_CHARS)));
            paragraphs(
                ["**Checks still fail** after one repair pass, so this is only a draft.".into()]
                    .into_iter()
                    .chain(output),
            )
        }
    };
    let bite = match evidence.bites {
        Some(true) => " The changed tests fail without the source change.",
        Some(false) => " The changed tests also pass without the source change.",
        None => "",
    };
    let warnings = dossier.get_or_default::<Guardrails>()?.findings;
    let warnings = warnings.iter().map(|warning| {
        format!("- Warning, {}: {}\n", code_span(&warning.place()), markdown_line(&warning.message))
    });
    let summary = markdown(&clip(&dossier.get_or_default::<Proposal>()?.summary, QUOTED_CHARS));
    Ok(paragraphs([summary, tests + bite, warnings.collect::<String>().trim_end().into()]))
}

fn audited(audit: Audit) -> String {
    let hunks: Vec<_> = audit
        .untraceable
        .iter()
        .map(|hunk| code_span(&format!("{}:{}", hunk.path, hunk.span.start)))
        .collect();
    paragraphs([
        format!(
            "**Growth audit: {}.** {}",
            audit.verdict,
            markdown_line(&clip(&audit.rationale, QUOTED_CHARS))
        ),
        audit
            .simpler_alternative
            .map(|text| format!("Simpler: {}", markdown_line(&clip(&text, QUOTED_CHARS))))
            .unwrap_or_default(),
        if hunks.is_empty() {
            String::new()
        } else {
            format!("Traced to nothing: {}.", hunks.join(", "))
        },
    ])
}

fn answers(dossier: &Dossier, plan: &Plan) -> Result<String> {
    let (findings, given) = (dossier.get_or_default::<Vec<Finding>>()?, dossier.answers()?);
    let line = |finding: &Finding, answer: Option<&Answer>| {
        let place = if finding.path.is_empty() {
            String::new()
        } else {
            format!(" ({})", code_span(&finding.place()))
        };
        format!(
            "- {}{place}: {}\n",
            markdown_line(clip(&finding.message, 160).trim_end_matches('.')),
            self::answer(answer)
        )
    };
    let taken = given.iter().filter_map(|answer| {
        Some(line(findings.iter().find(|finding| finding.id == answer.id)?, Some(answer)))
    });
    let is_rearmed = dossier.get::<Audit>()?.is_some_and(|audit| audit.verdict != Decision::Drift);
    let has_failed = dossier.get::<Stop>()?.is_some_and(|stop| stop.kind == StopKind::Error);
    let braked = plan
        .deferred
        .iter()
        .filter(|_| !is_rearmed && !has_failed)
        .map(|finding| line(finding, None));
    Ok(taken.chain(braked).collect::<String>().trim_end().into())
}

/// With no answer, the brakes kept the finding from the fixer.
pub(crate) fn answer(answer: Option<&Answer>) -> String {
    let Some(answer) = answer else {
        return "**moved to the follow-up issue**, since only critical findings are fixed by now."
            .into();
    };
    let what = match answer.disposition {
        Disposition::Applied => {
            format!("**addressed** in {:.7}", answer.sha.as_deref().unwrap_or_default())
        }
        Disposition::Declined => "**declined**".into(),
        Disposition::Deferred => "**moved to the follow-up issue**".into(),
        Disposition::Failed => "**failed**".into(),
    };
    format!("{what}. {}", sentence(clip(&answer.reason, 500).trim_end_matches('.')))
        .trim_end()
        .into()
}

pub(crate) fn spent(spend: Spend) -> String {
    let money =
        if spend.cost_usd > 0.0 { format!(", ${:.4}", spend.cost_usd) } else { String::new() };
    format!("{} tokens{money}", spend.tokens)
}

fn cost(dossier: &Dossier) -> Result<String> {
    let spend = Spend::of(&dossier.get_or_default::<Vec<Entry>>()?);
    Ok(if spend.tokens > 0 { format!("*{}*", spent(spend)) } else { String::new() })
}
