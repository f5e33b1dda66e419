//! Workflow commands that GitHub Actions shows as annotations.

use std::fmt::Write;

use adl_dossier::{Finding, SkippedRule};
use adl_text::escape::{annotation, annotation_property};
use anyhow::Result;

pub(crate) fn github(findings: &[Finding], skipped: &[SkippedRule]) -> Result<String> {
    let mut out = String::new();
    for finding in findings {
        write!(out, "::{} ", super::level(finding))?;
        if !finding.path.is_empty() {
            write!(out, "file={},", annotation_property(&finding.path))?;
        }
        if let Some((start, end)) = super::lines(finding) {
            write!(out, "line={start},endLine={end},")?;
        }
        writeln!(
            out,
            "title={}::{}",
            annotation_property(super::rule(finding)),
            annotation(&super::text(finding))
        )?;
    }
    for SkippedRule { rule, path, reason } in skipped {
        let (path, rule) = (annotation_property(path), annotation_property(rule));
        writeln!(out, "::notice file={path},title={rule} skipped::{}", annotation(reason))?;
    }
    Ok(out)
}
