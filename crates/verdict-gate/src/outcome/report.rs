//! Reads a round's own account: JSON, or the last block of `key = value` lines.

use adl_dossier::{Answer, Disposition, Proposal};
use serde::Deserialize;
use serde_json::{Map, Value};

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
#[serde(untagged)]
enum Row {
    Line(String),
    Object(Answer),
}

impl Report {
    pub fn of(verdict: &str, proposal: &Proposal) -> Self {
        // The model cannot know the commit's id, so any that it gives is noise.
        let answers =
            proposal.findings.iter().map(|answer| Answer { sha: None, ..answer.clone() }).collect();
        Self { answers, fields: Map::from_iter([("verdict".to_owned(), verdict.into())]) }
    }

    pub fn read(text: &str) -> Result<Self, String> {
        let text = adl_replies::without_reasoning(text).map_err(|error| error.to_string())?;
        let lines: Vec<_> = text.lines().map(pair).collect();
        let block =
            lines.split(Option::is_none).rfind(|block| !block.is_empty()).unwrap_or_default();
        if block.is_empty() {
            let json: Json = adl_replies::json_object(text).map_err(|error| error.to_string())?;
            let answer = |row| match row {
                Row::Line(line) => self::row(&line),
                Row::Object(answer) => Ok(answer),
            };
            let answers = json.findings.into_iter().map(answer).collect::<Result<_, _>>()?;
            let fields =
                json.fields.into_iter().chain([("verdict".to_owned(), json.verdict.into())]);
            return Ok(Self { answers, fields: fields.collect() });
        }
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
        self.fields.get("verdict").and_then(Value::as_str).unwrap_or_default()
    }
}

fn pair(line: &str) -> Option<(&str, &str)> {
    let (key, value) = line.split_once('=')?;
    let key = key.trim();
    let is_key =
        !key.is_empty() && key.bytes().all(|byte| byte.is_ascii_alphanumeric() || byte == b'_');
    is_key.then_some((key, value.trim()))
}

/// `ID | applied | SHA`, or `ID | declined | REASON`.
fn row(line: &str) -> Result<Answer, String> {
    let mut parts = line.splitn(3, '|').map(str::trim);
    let id = parts.next().unwrap_or_default().to_owned();
    let disposition = parts.next().and_then(|word| word.parse().ok());
    let disposition = disposition.ok_or_else(|| {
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
