//! Findings as a compiler prints them, so that editors and terminals link each to its line.

use std::fmt::Write;

use adl_dossier::{Finding, SkippedRule};
use anstyle::{AnsiColor, Style};
use anyhow::Result;

pub(crate) fn terminal(findings: &[Finding], skipped: &[SkippedRule]) -> Result<String> {
    let (bold, dim) = (Style::new().bold(), Style::new().dimmed());
    let safe = |text: &str| adl_text::escape::terminal(&text.replace('\n', " "));
    let mut out = String::new();
    let mut sorted: Vec<&Finding> = findings.iter().collect();
    sorted.sort_by_key(|finding| (!finding.blocks(), &finding.path, finding.line));
    for finding in sorted {
        let colour =
            if finding.blocks() { AnsiColor::Red } else { AnsiColor::Yellow }.on_default().bold();
        let (place, level, rule) =
            (safe(&finding.place()), super::level(finding), safe(super::rule(finding)));
        writeln!(
            out,
            "{bold}{place}{bold:#}: {colour}{level}{colour:#}[{rule}]: {}",
            safe(&finding.message)
        )?;
        if !finding.remedy.is_empty() {
            writeln!(out, "  help: {}", safe(&finding.remedy))?;
        }
        if let Some(lift) = &finding.lift {
            writeln!(
                out,
                "  if it is meant: --allow {}",
                safe(&adl_loop::permissions::shell_word(&lift.name))
            )?;
        }
    }
    // A file that cannot be read is skipped by many rules for the one reason.
    let mut sorted: Vec<&SkippedRule> = skipped.iter().collect();
    sorted.sort_by_key(|skip| (&skip.path, &skip.reason));
    let groups: Vec<_> =
        sorted.chunk_by(|a, b| (&a.path, &a.reason) == (&b.path, &b.reason)).collect();
    for group in &groups {
        let rules = group.iter().map(|skip| &*skip.rule).collect::<Vec<_>>().join(", ");
        writeln!(
            out,
            "{dim}{}: skipped[{}]: {}{dim:#}",
            safe(&group[0].path),
            safe(&rules),
            safe(&group[0].reason)
        )?;
    }
    let errors = findings.iter().filter(|finding| finding.blocks()).count();
    let count = |count: usize, noun| adl_text::wording::counted(count as u64, noun);
    let verdict = if errors == 0 { "passed" } else { "failed" };
    let (errors, warnings) = (count(errors, "error"), count(findings.len() - errors, "warning"));
    writeln!(
        out,
        "{bold}Guardrails {verdict}{bold:#}: {errors}, {warnings}, {} skipped.",
        groups.len()
    )?;
    Ok(out)
}
