//! The review comment: the verdict and what to do first, with the detail folded away.

use adl_dossier::{CheckResult, Dossier, Finding, PromptImpact, Severity, Source};
use adl_text::escape::{code_block, code_span, markdown, markdown_line, tail};
use adl_text::wording::counted;
use anyhow::Result;

use crate::prose::{paragraphs, sentence};

use super::account::{Account, proof, result};

/// With these, a comment stays well inside the forge's limit.
const MOST_LISTED: usize = 20;
const MOST_EXPLAINED: usize = 10;
const OUTPUT_CHARS: usize = 1500;

pub(crate) fn comment(dossier: &Dossier) -> Result<String> {
    let account = Account::of(dossier)?;
    let (open, notes, unproven) = (account.open(), account.notes(), account.unproven());
    let doubt = |(why, remedy)| format!("- {} {remedy}", sentence(why));
    let to_fix = (1..).zip(&open).map(|(number, finding)| format!("{number}. {}", title(finding)));
    let summary = markdown_line(&account.review.summary);
    let risks =
        account.review.risks.iter().map(|risk| match risk.axis.replace('_', " ").as_str() {
            "" => format!("- {}", markdown_line(&risk.risk)),
            axis => format!("- *{}*: {}", markdown_line(axis), markdown_line(&risk.risk)),
        });
    let stale = account.stale_references().map(|text| code_block("", text));
    let footer = account.footer();
    Ok(paragraphs([
        format!("## {}", account.headline()),
        account.lead(),
        listed(to_fix, "\n"),
        listed(account.doubts().map(doubt), "\n"),
        if summary.is_empty() { summary } else { format!("**Summary:** {summary}") },
        checks(&account),
        crate::proof::markdown(&account.evidence),
        gaps(&account),
        folded("What is wrong, and how to fix it", explained(&open)),
        folded("Output of checks that gave no verdict", unfinished_output(&account)),
        folded(&counted(unproven.len() as u64, "unproven finding"), explained(&unproven)),
        folded(&counted(notes.len() as u64, "note"), explained(&notes)),
        folded("Risks considered", listed(risks, "\n")),
        folded("Stale references", stale.unwrap_or_default()),
        folded("Prompt budget impact", prompt_impact(&account.coverage.prompt_impact)),
        if footer.is_empty() { footer } else { format!("<sub>{}</sub>", markdown_line(&footer)) },
    ]))
}

/// A finding as a comment on its own lines.
pub(crate) fn inline(finding: &Finding) -> String {
    let suggestion = finding.suggestion.as_ref().map(|code| code_block("suggestion", code));
    paragraphs([claim(finding), body(finding), suggestion.unwrap_or_default()])
}

fn title(finding: &Finding) -> String {
    match finding.path.as_str() {
        "" => claim(finding),
        _ => format!("{} ({})", claim(finding), code_span(&finding.place())),
    }
}

fn claim(finding: &Finding) -> String {
    format!("**{}:** {}", severity(finding), markdown_line(&finding.message))
}

fn severity(finding: &Finding) -> &'static str {
    match finding.severity {
        Severity::High => "High",
        Severity::Medium => "Medium",
        Severity::Low => "Low",
    }
}

fn body(finding: &Finding) -> String {
    let detail = match finding.detail.as_str() {
        "" => String::new(),
        output if finding.source == Some(Source::Check) => code_block("", output),
        detail => markdown(detail),
    };
    let remedy =
        (!finding.remedy.is_empty()).then(|| markdown(&format!("**Fix:** {}", finding.remedy)));
    paragraphs([detail, remedy.unwrap_or_default()])
}

fn explained(findings: &[&Finding]) -> String {
    let explain = |finding: &&Finding| {
        let origin = match finding.source {
            Some(Source::Guardrail) => Some(format!("guardrail {}", code_span(&finding.rule))),
            _ => proof(finding).map(str::to_owned),
        };
        let origin = origin.map(|origin| format!("<sub>{origin}</sub>"));
        paragraphs([title(finding), body(finding), origin.unwrap_or_default()])
    };
    let mut explained: Vec<String> = findings.iter().take(MOST_EXPLAINED).map(explain).collect();
    let rest = findings.iter().skip(MOST_EXPLAINED).map(|finding| format!("- {}", title(finding)));
    explained.extend(Some(listed(rest, "\n")).filter(|rest| !rest.is_empty()));
    explained.join("\n\n---\n\n")
}

fn checks(account: &Account) -> String {
    let each = account
        .evidence
        .checks
        .iter()
        .map(|check| format!("{} {}", code_span(&check.name), result(check)));
    let results = account.no_checks().map_or_else(|| listed(each, ", "), str::to_owned);
    let edited = listed(account.evidence.self_modified.iter().map(|path| code_span(path)), ", ");
    match (results.as_str(), edited.as_str()) {
        ("", _) => results,
        (_, "") => format!("**Checks:** {results}."),
        _ => format!(
            "**Checks:** {results}. A pass is not authoritative: this change edits {edited}."
        ),
    }
}

fn unfinished_output(account: &Account) -> String {
    let unfinished = account.evidence.checks.iter().filter(|check| {
        check.preexisting || matches!(check.result, CheckResult::Timeout | CheckResult::Error)
    });
    paragraphs(unfinished.filter(|check| !check.output().is_empty()).take(MOST_EXPLAINED).map(
        |check| {
            format!(
                "{}\n{}",
                code_span(&check.name),
                code_block("", &tail(&check.output(), OUTPUT_CHARS))
            )
        },
    ))
}

/// What the review did not look at.
fn gaps(account: &Account) -> String {
    let files = account.not_reviewed().map(|(path, part)| code_span(path) + part);
    let searches = account.context.problems.iter().map(|problem| markdown_line(problem));
    let gaps = [("Not reviewed", listed(files, ", ")), ("Context", listed(searches, "; "))];
    let gaps = gaps.into_iter().filter(|(_, list)| !list.is_empty());
    paragraphs(gaps.map(|(label, list)| format!("**{label}:** {list}.")))
}

fn prompt_impact(impacts: &[PromptImpact]) -> String {
    let row = |impact: &PromptImpact| {
        let PromptImpact { task, added_tokens, headroom, budget } = impact;
        let warning = if impact.is_low() { " (low)" } else { "" };
        format!("| {task} | {added_tokens:+} | {headroom} of {budget}{warning} |\n")
    };
    match impacts.iter().map(row).collect::<String>().as_str() {
        "" => String::new(),
        rows => format!("| Stage | Tokens | Left for input |\n|---|---|---|\n{}", rows.trim_end()),
    }
}

fn listed(items: impl Iterator<Item = String>, separator: &str) -> String {
    let mut items: Vec<String> = items.collect();
    if items.len() > MOST_LISTED {
        let more = items.drain(MOST_LISTED..).count();
        items.push(format!("and {more} more"));
    }
    items.join(separator)
}

fn folded(summary: &str, body: String) -> String {
    if body.is_empty() {
        return body;
    }
    format!("<details><summary>{summary}</summary>\n\n{body}\n\n</details>")
}
