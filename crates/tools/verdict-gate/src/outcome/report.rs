//! Reads a round's own account: JSON, or the last block of `key = value` lines that reports.

use adl_dossier::{Answer, Disposition, Proposal};
use serde::Deserialize;
use serde_json::{Map, Value};

const VERDICT: &str = "verdict";
const ROW: &str = "finding_disposition";

#[derive(Default)]
pub(super) struct Report {
    pub answers: Vec<Answer>,
    /// Loose, because a repository's contract may declare any field.
    pub fields: Map<String, Value>,
}

#[derive(Deserialize)]
struct Json {
    verdict: String,
    #[serde(
        default,
        alias = "finding_disposition",
        alias = "finding_dispositions",
        alias = "dispositions"
    )]
    findings: Vec<Row>,
    #[serde(flatten)]
    fields: Map<String, Value>,
}

#[derive(Deserialize)]
#[serde(untagged, expecting = "expected an object with `id` and `disposition`")]
enum Row {
    Line(String),
    Object { id: String, disposition: String, reason: Option<String>, sha: Option<String> },
}

impl Report {
    pub fn of(verdict: &str, proposal: &Proposal) -> Self {
        // The model cannot know the commit's id, so any that it gives is noise.
        let answers =
            proposal.findings.iter().map(|answer| Answer { sha: None, ..answer.clone() }).collect();
        Self { answers, fields: Map::from_iter([(VERDICT.to_owned(), verdict.into())]) }
    }

    pub fn read(text: &str) -> Result<Self, String> {
        let text = adl_replies::with_line_feeds(text);
        let text = adl_replies::without_reasoning(&text).map_err(|error| error.to_string())?;
        let lines: Vec<_> = text.lines().map(pair).collect();
        // Other lines with `=` are code in the prose.
        let is_report = |block: &&[Option<(&str, &str)>]| {
            block.iter().flatten().any(|(key, _)| [VERDICT, ROW].contains(key))
        };
        let Some(block) = lines.split(Option::is_none).rfind(is_report) else {
            let json: Json = adl_replies::json_object(text).map_err(|error| error.to_string())?;
            let answer = |row| match row {
                Row::Line(line) => self::row(&line),
                Row::Object { id, disposition, reason, sha } => {
                    let disposition = self::disposition(&disposition)?;
                    Ok(Answer { id, disposition, reason: reason.unwrap_or_default(), sha })
                }
            };
            let answers = json.findings.into_iter().map(answer).collect::<Result<_, _>>()?;
            let fields = json.fields.into_iter().chain([(VERDICT.to_owned(), json.verdict.into())]);
            return Ok(Self { answers, fields: fields.collect() });
        };
        let mut report = Self::default();
        for &(key, value) in block.iter().flatten() {
            let scalar = serde_json::from_str(value)
                .ok()
                .filter(|value: &Value| !value.is_array() && !value.is_object());
            if key == ROW {
                report.answers.push(row(value)?);
            } else if report
                .fields
                .insert(key.to_owned(), scalar.unwrap_or_else(|| value.into()))
                .is_some()
            {
                return Err(format!("`{key}` is given twice"));
            }
        }
        Ok(report)
    }

    pub fn verdict(&self) -> &str {
        self.fields.get(VERDICT).and_then(Value::as_str).unwrap_or_default()
    }
}

fn pair(line: &str) -> Option<(&str, &str)> {
    let (key, value) = line.split_once('=')?;
    let key = key.trim();
    let is_key =
        !key.is_empty() && key.bytes().all(|byte| byte.is_ascii_alphanumeric() || byte == b'_');
    is_key.then_some((key, value.trim()))
}

fn disposition(written: &str) -> Result<Disposition, String> {
    let unknown = |_| format!("`{written}` is not applied, declined, deferred or failed");
    adl_replies::word(written).parse().map_err(unknown)
}

/// `ID | applied | SHA`, or `ID | declined | REASON`.
fn row(line: &str) -> Result<Answer, String> {
    let mut parts = line.splitn(3, '|').map(str::trim);
    let id = parts.next().unwrap_or_default().to_owned();
    let disposition = disposition(parts.next().unwrap_or_default()).map_err(|_| {
        format!("`{line}` is not `ID | applied, declined, deferred or failed | SHA or reason`")
    })?;
    let rest = parts.next().unwrap_or_default().to_owned();
    Ok(match disposition {
        Disposition::Applied => Answer {
            id,
            disposition,
            reason: String::new(),
            sha: Some(rest).filter(|sha| !sha.is_empty()),
        },
        _ => Answer { id, disposition, reason: rest, sha: None },
    })
}
