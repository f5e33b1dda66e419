//! Reads one reply, as JSON or as Markdown. Nothing in it is believed yet.

use adl_dossier::{Finding, Quote, Risk, Source};
use adl_replies::{json_object, with_line_feeds, without_reasoning};
use adl_text::escape::clip;
use serde::Deserialize;

pub use super::claims::ReviewReply;
use super::claims::{TWO_VERDICTS, approves, lines, severity};
use super::markdown;

const MOST_FINDINGS: usize = 100;
const TITLE_CHARS: usize = 200;
const TEXT_CHARS: usize = 1200;

/// The error is written to be sent back to the model.
pub fn read(reply: &str) -> Result<ReviewReply, String> {
    let reply = &*with_line_feeds(reply);
    let prose = without_reasoning(reply).map_err(|error| error.to_string())?;
    let answer = match (json_object::<Json>(reply), markdown::read(prose)) {
        (Ok(json), None) => json.into_answer()?,
        (Err(error), None) => return Err(format!("{error}, and it has no verdict line")),
        (Err(_), Some(markdown)) => markdown?,
        (Ok(json), Some(markdown)) => {
            let (mut json, markdown) = (json.into_answer()?, markdown?);
            if json.approves != markdown.approves {
                return Err(TWO_VERDICTS.into());
            }
            json.findings.extend(markdown.findings);
            json
        }
    };
    if answer.findings.len() > MOST_FINDINGS {
        return Err(format!("the reply has over {MOST_FINDINGS} findings"));
    }
    let risk = |risk: Risk| Risk {
        axis: axis(&risk.axis),
        risk: clip(risk.risk.trim(), TEXT_CHARS).into(),
    };
    Ok(ReviewReply {
        summary: clip(answer.summary.trim(), TEXT_CHARS).into(),
        risks: answer.risks.into_iter().take(MOST_FINDINGS).map(risk).collect(),
        findings: answer.findings.into_iter().map(bounded).collect(),
        ..answer
    })
}

/// `Side effects` as `side_effects`.
fn axis(name: &str) -> String {
    let words = name.split(|c: char| !c.is_alphabetic()).filter(|word| !word.is_empty());
    clip(&words.collect::<Vec<_>>().join("_").to_lowercase(), 40).into()
}

fn bounded(finding: Finding) -> Finding {
    let title = if finding.message.trim().is_empty() { &finding.detail } else { &finding.message };
    let line = finding.line.filter(|&line| line > 0);
    Finding {
        source: Some(Source::Review),
        rule: axis(&finding.rule),
        line,
        end_line: finding.end_line.filter(|&end| line.is_some_and(|line| end > line)),
        message: clip(&title.split_whitespace().collect::<Vec<_>>().join(" "), TITLE_CHARS).into(),
        detail: clip(finding.detail.trim(), TEXT_CHARS).into(),
        remedy: clip(finding.remedy.trim(), TEXT_CHARS).into(),
        ..finding
    }
}

/// prompts/review-schema.json, with the slips of a model that was not held to it.
#[derive(Deserialize)]
struct Json {
    verdict: String,
    summary: Option<String>,
    risks: Option<Vec<JsonRisk>>,
    #[serde(alias = "issues")]
    findings: Option<Vec<JsonFinding>>,
    fixed: Option<Vec<String>>,
}

#[derive(Deserialize)]
#[serde(untagged, expecting = "expected an object with `axis` and `risk`")]
enum JsonRisk {
    Bare(String),
    OnAxis { axis: Option<String>, risk: Option<String> },
}

#[derive(Deserialize)]
struct JsonFinding {
    severity: String,
    id: Option<String>,
    axis: Option<String>,
    #[serde(alias = "file")]
    path: Option<String>,
    #[serde(default, alias = "lines")]
    line: serde_json::Value,
    #[serde(default)]
    end_line: serde_json::Value,
    quote: Option<String>,
    #[serde(alias = "message")]
    title: Option<String>,
    #[serde(alias = "root_cause")]
    failure: Option<String>,
    fix: Option<String>,
    suggestion: Option<String>,
}

impl Json {
    fn into_answer(self) -> Result<ReviewReply, String> {
        let risk = |risk| match risk {
            JsonRisk::Bare(risk) => Risk { axis: String::new(), risk },
            JsonRisk::OnAxis { axis, risk } => {
                Risk { axis: axis.unwrap_or_default(), risk: risk.unwrap_or_default() }
            }
        };
        let findings = self.findings.into_iter().flatten().map(JsonFinding::into_finding);
        Ok(ReviewReply {
            approves: approves(&self.verdict)?,
            summary: self.summary.unwrap_or_default(),
            risks: self.risks.into_iter().flatten().map(risk).collect(),
            findings: findings.collect::<Result<_, _>>()?,
            fixed: self.fixed.unwrap_or_default(),
        })
    }
}

impl JsonFinding {
    fn into_finding(self) -> Result<Finding, String> {
        let unknown =
            || format!("the severity {:?} is not high, medium or low", clip(&self.severity, 80));
        let cited = self.path.unwrap_or_default();
        let is_lines = |text: &str| text.starts_with(|c: char| c.is_ascii_digit());
        let (path, own_lines) =
            cited.rsplit_once(':').filter(|(_, text)| is_lines(text)).unwrap_or((&cited, ""));
        let path = path.to_owned();
        let (line, end_line) = match lines(&self.line.to_string()) {
            (None, _) => lines(own_lines),
            given => given,
        };
        let quote = |text| Quote { path: path.clone(), line: line.unwrap_or(0), text };
        Ok(Finding {
            id: self.id.unwrap_or_default(),
            severity: severity(&self.severity).ok_or_else(unknown)?,
            rule: self.axis.unwrap_or_default(),
            quotes: self
                .quote
                .filter(|text| !text.trim().is_empty())
                .map(quote)
                .into_iter()
                .collect(),
            path,
            line,
            end_line: lines(&self.end_line.to_string()).0.or(end_line),
            message: self.title.unwrap_or_default(),
            detail: self.failure.unwrap_or_default(),
            remedy: self.fix.unwrap_or_default(),
            suggestion: self.suggestion,
            ..Finding::default()
        })
    }
}
