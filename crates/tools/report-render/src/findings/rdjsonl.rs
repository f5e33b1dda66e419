//! One diagnostic a line, for `reviewdog -f=rdjsonl`.

use adl_dossier::{Finding, SkippedRule};
use anyhow::Result;
use serde_json::{Value, json};

pub(crate) fn rdjsonl(findings: &[Finding], skipped: &[SkippedRule]) -> Result<String> {
    let found = findings.iter().map(|finding| {
        let mut line = diagnostic(
            super::rule(finding),
            &finding.path,
            &super::text(finding),
            &super::level(finding).to_uppercase(),
        );
        if let Some((start, end)) = super::lines(finding) {
            let range = json!({"start": {"line": start}, "end": {"line": end}});
            if let Some(text) = &finding.suggestion {
                line["suggestions"] = json!([{"range": range, "text": text}]);
            }
            line["location"]["range"] = range;
        }
        line
    });
    let unjudged = skipped.iter().map(|skip| {
        diagnostic(&skip.rule, &skip.path, &format!("skipped: {}", skip.reason), "INFO")
    });
    Ok(found
        .chain(unjudged)
        .map(|line| adl_text::escape::json_for_log(&line.to_string()) + "\n")
        .collect())
}

fn diagnostic(rule: &str, path: &str, message: &str, severity: &str) -> Value {
    json!({"message": message, "location": {"path": path}, "severity": severity, "source": {"name": "adl"}, "code": {"value": rule}})
}
