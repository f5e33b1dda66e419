//! The sections that several stages share, built from the dossier.

use adl_dossier::{
    CheckResult, Context, Dossier, Evidence, Finding, Guardrails, Item, Note, Plan, TestResults,
    TestStatus,
};
use anyhow::Result;

use crate::blocks::{Block, Blocks, Cut};
use crate::untrusted::{code, label, prose};

/// The issue with its maintainers' comments, or the pull request and the issue that it closes.
pub(crate) fn item(dossier: &Dossier) -> Result<Blocks> {
    let item: Item = dossier.get_or_default()?;
    let block = |caption: &str, title: &str, body: &str| {
        let text = format!("{}\n\n{}", label(title), prose(body)).trim().to_owned();
        (!text.is_empty()).then(|| Block::new(caption, text, Cut::Prose))
    };
    let own = block(
        if item.pull.is_some() { "Pull request:" } else { "Issue:" },
        &item.title,
        &item.body,
    );
    let linked = item.pull.and_then(|pull| pull.issue).filter(|issue| issue.body != item.body);
    let linked =
        linked.and_then(|issue| block("The issue that it closes:", &issue.title, &issue.body));
    let mut comments = dossier.get_or_default::<Plan>()?.comments;
    let state: adl_dossier::State = dossier.get_or_default()?;
    comments.extend(state.issue_comments.into_iter().map(|comment| comment.text));
    if !state.allowed.is_empty() {
        let names: Vec<&str> = state.allowed.iter().map(|allowed| &*allowed.name).collect();
        comments.push(format!("Allow: {}", names.join(", ")));
    }
    let comments = comments.iter().filter_map(|comment| block("A maintainer adds:", "", comment));
    Ok(Blocks::even("", own.into_iter().chain(linked).chain(comments)))
}

pub(crate) fn notes(context: &Context, required: bool) -> Blocks {
    let notes = context.notes.iter().filter(|note| note.required == required);
    let blocks = notes
        .map(|note| Block::new(format!("{}:", label(&note.title)), code(&note.text), Cut::Lines));
    if required { Blocks::even("", blocks) } else { Blocks::ranked(blocks) }
}

/// The repository's `AGENTS.md` and its like.
pub(crate) fn instructions(context: &Context) -> Blocks {
    let block = |note: &Note| {
        let caption = format!("The repository's instructions in {}:", label(&note.title));
        Block::new(caption, prose(&note.text), Cut::Lines)
    };
    Blocks::ranked(context.instructions.iter().map(block))
}

/// With `in_full` false, each finding has its message alone.
pub(crate) fn findings(heading: &'static str, findings: &[Finding], in_full: bool) -> Blocks {
    let block = |finding: &Finding| {
        let name = if finding.id.is_empty() { &finding.rule } else { &finding.id };
        let caption = label(format!("{name} [{}] {}", finding.severity, finding.place()).trim());
        let mut body = prose(&finding.message);
        if !in_full {
            return Block::new(caption, body, Cut::Prose);
        }
        if finding.source == Some(adl_dossier::Source::Check) {
            return Block::new(caption, format!("{body}\n{}", code(&finding.detail)), Cut::Log);
        }
        let suggestion = finding.suggestion.as_deref().unwrap_or_default();
        let parts = [
            ("", prose(&finding.detail)),
            ("Fix: ", prose(&finding.remedy)),
            ("Suggested text:\n", code(suggestion)),
        ];
        body.extend(
            parts
                .iter()
                .filter(|(_, text)| !text.is_empty())
                .map(|(lead, text)| format!("\n{lead}{text}")),
        );
        Block::new(caption, body, Cut::Prose)
    };
    Blocks::even(heading, findings.iter().map(block))
}

/// What the checks did on the commit under review.
pub(crate) fn evidence(dossier: &Dossier) -> Result<Blocks> {
    let Some(evidence) = dossier.get::<Evidence>()? else { return Ok(Blocks::even("", [])) };
    let mut summary = match evidence.status {
        TestStatus::None => "Checks: none ran, so the change is untested.".to_owned(),
        TestStatus::Preexisting => {
            "Checks: some fail, and failed before this change too.".to_owned()
        }
        status => format!("Checks: {status}."),
    };
    if evidence.tests_not_run.count > 0 {
        summary += " No check ran some of the tests that the change adds or edits.";
    }
    if !evidence.self_modified.is_empty() {
        summary += " The change edits files that control them, so a pass proves little.";
    }
    let checks = evidence.checks.iter().map(|check| {
        let output = match &check.tests {
            _ if check.result != CheckResult::Pass => code(&check.output()),
            Some(tests) => code(&proof(tests)),
            None => String::new(),
        };
        Block::new(format!("- {}: {}", label(&check.name), check.result), output, Cut::Log)
    });
    Ok(Blocks::even(
        "",
        std::iter::once(Block::new(summary, String::new(), Cut::Lines)).chain(checks),
    ))
}

fn proof(tests: &TestResults) -> String {
    let lists = [
        ("fail before the change and pass after", &tests.proving),
        ("pass, and before the change did not compile or import", &tests.weakly_proving),
        ("fail before the change and after", &tests.set_aside),
    ];
    let lines = lists.into_iter().filter(|(_, list)| list.count > 0).map(|(label, list)| {
        format!("\n{} {label}: {}", list.count, list.names[..list.names.len().min(10)].join(", "))
    });
    format!("{} pass{}", tests.passed, lines.collect::<String>())
}

pub(crate) fn guardrails(dossier: &Dossier) -> Result<Blocks> {
    let guardrails: Guardrails = dossier.get_or_default()?;
    Ok(findings("Guardrail findings:", &guardrails.findings, false))
}
