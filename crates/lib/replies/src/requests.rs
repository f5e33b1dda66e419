//! The look-ups that a reply asks for, as models write them: with nulls, or one text for a list.

use adl_dossier::Requests;
use serde::Deserialize;

use crate::json_object;

#[derive(Default, PartialEq, Deserialize)]
pub(crate) struct Written {
    need_files: Option<Texts>,
    search: Option<Texts>,
    references: Option<Texts>,
    run: Option<Texts>,
}

#[derive(PartialEq, Deserialize)]
#[serde(untagged, expecting = "expected a list of strings")]
pub(crate) enum Texts {
    One(String),
    Many(Vec<String>),
}

pub(crate) fn listed(texts: Option<Texts>) -> Vec<String> {
    let all = match texts {
        None => Vec::new(),
        Some(Texts::One(text)) => vec![text],
        Some(Texts::Many(texts)) => texts,
    };
    all.into_iter().filter(|text| !text.trim().is_empty()).collect()
}

impl From<Written> for Requests {
    fn from(Written { need_files, search, references, run }: Written) -> Self {
        let [need_files, search, references, run] =
            [need_files, search, references, run].map(listed);
        Self { need_files, search, references, run }
    }
}

#[derive(Deserialize)]
#[serde(try_from = "Written")]
struct Asking(Requests);

impl TryFrom<Written> for Asking {
    type Error = &'static str;

    fn try_from(written: Written) -> Result<Self, Self::Error> {
        let requests = Requests::from(written);
        if requests.is_empty() { Err("it asks for nothing") } else { Ok(Self(requests)) }
    }
}

/// What a reply that is one JSON object asks for, if anything.
pub fn requests(reply: &str) -> Option<Requests> {
    json_object::<Asking>(reply).ok().map(|asking| asking.0)
}
