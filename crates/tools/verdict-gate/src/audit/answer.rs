//! prompts/audit-schema.json. There is no second try, so letter case and nulls are forgiven.

use adl_dossier::AuditDecision;
use adl_replies::word;
use serde::de::Error;
use serde::{Deserialize, Deserializer};

#[derive(Deserialize)]
pub struct AuditReply {
    #[serde(deserialize_with = "verdict")]
    pub verdict: AuditDecision,
    pub kiss: Structure,
    pub minimal_change: Footprint,
    #[serde(default, deserialize_with = "or_empty")]
    pub rationale: String,
    pub question: Option<String>,
    pub new_evidence: Option<String>,
}

#[derive(Deserialize)]
pub struct Structure {
    #[serde(rename = "result", deserialize_with = "fails")]
    pub fails: bool,
    pub simpler_alternative: Option<String>,
    #[serde(default, deserialize_with = "or_empty")]
    pub files: Vec<String>,
}

#[derive(Deserialize)]
pub struct Footprint {
    #[serde(rename = "result", deserialize_with = "fails")]
    pub fails: bool,
    #[serde(default, deserialize_with = "or_empty")]
    pub traces: Vec<Trace>,
    #[serde(default, deserialize_with = "hunk_ids")]
    pub untraceable_hunks: Vec<String>,
}

#[derive(Deserialize)]
pub struct Trace {
    #[serde(deserialize_with = "hunk_ids")]
    pub hunks: Vec<String>,
    pub origin: String,
}

fn verdict<'de, D: Deserializer<'de>>(json: D) -> Result<AuditDecision, D::Error> {
    match word(&String::deserialize(json)?).as_str() {
        "sound" => Ok(AuditDecision::Sound),
        "drift" => Ok(AuditDecision::Drift),
        "conflict" => Ok(AuditDecision::Conflict),
        other => Err(Error::unknown_variant(other, &["sound", "drift", "conflict"])),
    }
}

fn fails<'de, D: Deserializer<'de>>(json: D) -> Result<bool, D::Error> {
    match word(&String::deserialize(json)?).as_str() {
        "pass" => Ok(false),
        "fail" => Ok(true),
        other => Err(Error::unknown_variant(other, &["pass", "fail"])),
    }
}

fn hunk_ids<'de, D: Deserializer<'de>>(json: D) -> Result<Vec<String>, D::Error> {
    let ids: Vec<String> = or_empty(json)?;
    Ok(ids.iter().map(|id| word(id).to_uppercase()).collect())
}

fn or_empty<'de, D: Deserializer<'de>, T: Deserialize<'de> + Default>(
    json: D,
) -> Result<T, D::Error> {
    Option::deserialize(json).map(Option::unwrap_or_default)
}
