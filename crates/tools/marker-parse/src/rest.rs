//! Reads comments as GitHub's REST API lists them.

use adl_dossier::{Comment, Person, Timestamp};
use anyhow::{Context, Result};
use serde::Deserialize;

#[derive(Deserialize)]
struct Listed {
    #[serde(default)]
    id: u64,
    user: Option<User>,
    body: Option<String>,
    #[serde(default, alias = "submitted_at")]
    created_at: Timestamp,
    author_association: Option<String>,
}

#[derive(Default, Deserialize)]
struct User {
    login: String,
    #[serde(default, rename = "type")]
    kind: String,
}

/// One list, or one after another as `gh api --paginate` prints them.
pub(crate) fn comments(json: &[u8]) -> Result<Vec<Comment>> {
    let json = adl_text::bytes_without_bom(json);
    let mut comments = Vec::new();
    for page in serde_json::Deserializer::from_slice(json).into_iter::<Vec<Listed>>() {
        comments
            .extend(page.context("the input is not a list of comments")?.into_iter().map(comment));
    }
    comments.sort_by_key(|comment| comment.created_at);
    Ok(comments)
}

fn comment(listed: Listed) -> Comment {
    let user = listed.user.unwrap_or_default();
    // A list holds no permissions, so this is a guess; `forge-call read` asks the forge.
    let association = listed.author_association.as_deref();
    let trusted = matches!(association, Some("OWNER" | "MEMBER" | "COLLABORATOR"));
    let bot = user.kind == "Bot" || user.login.ends_with("[bot]");
    Comment {
        id: format!("ic:{}", listed.id),
        author: Person { login: user.login, bot, trusted },
        body: listed.body.unwrap_or_default(),
        created_at: listed.created_at,
        ..Comment::default()
    }
}
