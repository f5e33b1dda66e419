//! The JSON object of a patch reply, as models write it: with nulls, numeric ids and any case.

use adl_dossier::{Answer, Proposal};
use serde::Deserialize;

use super::{Change, Edit};
use crate::requests::{self, Texts, listed};

#[derive(Default, Deserialize)]
#[serde(try_from = "Written")]
pub(super) struct Header {
    pub proposal: Proposal,
    pub changes: Vec<Edit>,
}

#[derive(Default, PartialEq, Deserialize)]
struct Written {
    summary: Option<String>,
    blocked: Option<bool>,
    blocked_reason: Option<String>,
    planned_fix: Option<String>,
    #[serde(flatten)]
    requests: requests::Written,
    revert: Option<Texts>,
    findings: Option<Vec<WrittenAnswer>>,
    changes: Option<Vec<WholeFile>>,
}

#[derive(PartialEq, Deserialize)]
struct WrittenAnswer {
    id: Id,
    disposition: String,
    reason: Option<String>,
}

#[derive(PartialEq, Deserialize)]
#[serde(untagged, expecting = "expected the finding's id")]
enum Id {
    Text(String),
    Number(u64),
}

#[derive(PartialEq, Deserialize)]
struct WholeFile {
    target_path: String,
    file_content: String,
}

impl TryFrom<Written> for Header {
    type Error = String;

    fn try_from(written: Written) -> Result<Self, String> {
        // With no field of its own, this is some other JSON in the prose.
        if written == Written::default() {
            return Err("missing field `summary`".into());
        }
        let stated = |text: Option<String>| text.filter(|text| !text.trim().is_empty());
        let findings = written.findings.into_iter().flatten().map(answer);
        let proposal = Proposal {
            summary: written.summary.unwrap_or_default(),
            blocked: written.blocked.unwrap_or_default(),
            blocked_reason: stated(written.blocked_reason),
            planned_fix: stated(written.planned_fix),
            requests: written.requests.into(),
            revert: listed(written.revert),
            findings: findings.collect::<Result<_, _>>()?,
        };
        let edit = |file: WholeFile| Edit {
            path: file.target_path,
            change: Change::Whole(file.file_content),
        };
        Ok(Header { proposal, changes: written.changes.into_iter().flatten().map(edit).collect() })
    }
}

fn answer(written: WrittenAnswer) -> Result<Answer, String> {
    let id = match written.id {
        Id::Text(id) => id,
        Id::Number(id) => id.to_string(),
    };
    let disposition = crate::word(&written.disposition).parse().map_err(|_| {
        format!("the disposition of {id} must be applied, declined, deferred or failed")
    })?;
    Ok(Answer { id, disposition, reason: written.reason.unwrap_or_default(), sha: None })
}
