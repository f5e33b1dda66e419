//! SARIF 2.1.0, as code scanning services read it.

use std::collections::BTreeSet;

use adl_dossier::{Finding, SkippedRule};
use anyhow::Result;
use percent_encoding::{AsciiSet, NON_ALPHANUMERIC, utf8_percent_encode};
use serde_json::{Value, json};

pub(crate) fn sarif(findings: &[Finding], skipped: &[SkippedRule]) -> Result<String> {
    let rules: BTreeSet<&str> =
        findings.iter().map(super::rule).chain(skipped.iter().map(|skip| &*skip.rule)).collect();
    let result = |finding: &Finding| {
        json!({
            "ruleId": super::rule(finding),
            "level": super::level(finding),
            "message": {"text": super::text(finding)},
            "locations": locations(&finding.path, super::lines(finding)),
        })
    };
    let notification = |skip: &SkippedRule| {
        json!({
            "associatedRule": {"id": skip.rule},
            "level": "note",
            "message": {"text": format!("skipped: {}", skip.reason)},
            "locations": locations(&skip.path, None),
        })
    };
    let log = json!({
        "$schema": "https://json.schemastore.org/sarif-2.1.0.json",
        "version": "2.1.0",
        "runs": [{
            "tool": {"driver": {
                "name": "adl",
                "version": env!("CARGO_PKG_VERSION"),
                "rules": rules.iter().map(|id| json!({"id": id})).collect::<Value>(),
            }},
            "invocations": [{
                "executionSuccessful": true,
                "toolExecutionNotifications": skipped.iter().map(notification).collect::<Value>(),
            }],
            "results": findings.iter().map(result).collect::<Value>(),
        }],
    });
    Ok(adl_text::escape::json_for_log(&serde_json::to_string_pretty(&log)?) + "\n")
}

fn locations(path: &str, lines: Option<(u32, u32)>) -> Value {
    let mut location = json!({"artifactLocation": {"uri": uri(path)}});
    if let Some((start, end)) = lines {
        location["region"] = json!({"startLine": start, "endLine": end});
    }
    if path.is_empty() { json!([]) } else { json!([{"physicalLocation": location}]) }
}

/// A path as a relative URI reference.
fn uri(path: &str) -> String {
    const ENCODED: &AsciiSet =
        &NON_ALPHANUMERIC.remove(b'/').remove(b'-').remove(b'.').remove(b'_').remove(b'~');
    utf8_percent_encode(path, ENCODED).to_string()
}
