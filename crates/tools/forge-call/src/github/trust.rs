//! Who has write access. `author_association` does not say, so the collaborator API is asked.

use std::collections::{BTreeMap, BTreeSet};

use adl_dossier::Person;
use anyhow::Result;
use serde::Deserialize;
use serde_json::json;

use super::api::Api;
use super::nodes::{Viewer, Who};

const LOGINS_IN_A_QUERY: usize = 50;

/// The people with write access, among those who were asked about.
#[derive(Default)]
pub struct Writers(BTreeSet<String>);

impl Writers {
    pub fn among(api: &mut Api, logins: BTreeSet<String>) -> Result<Self> {
        let (logins, mut writers) = (Vec::from_iter(logins), BTreeSet::new());
        for logins in logins.chunks(LOGINS_IN_A_QUERY) {
            // Some tokens may not list collaborators, and yet may ask about each.
            let at_once = if logins.len() > 1 { ask_at_once(api, logins)? } else { None };
            for login in logins {
                let writes = match &at_once {
                    Some(known) => known.contains(&login.to_lowercase()),
                    None => ask_about(api, login)?,
                };
                writers.extend(writes.then(|| login.to_lowercase()));
            }
        }
        Ok(Self(writers))
    }

    pub fn has(&self, login: &str) -> bool {
        self.0.contains(&login.to_lowercase())
    }

    pub fn person(&self, who: Option<&Who>) -> Person {
        match who {
            None => Person { login: "ghost".into(), ..Person::default() },
            // GraphQL drops the suffix, and a person may hold the bare name.
            Some(Who { login, kind }) if kind == "Bot" => {
                let login = format!("{}[bot]", login.trim_end_matches("[bot]"));
                Person { login, bot: true, trusted: false }
            }
            Some(Who { login, kind }) => Person {
                login: login.clone(),
                bot: false,
                trusted: kind == "User" && self.has(login),
            },
        }
    }
}

pub fn can_write(permission: &str) -> bool {
    ["admin", "maintain", "write"].iter().any(|level| permission.eq_ignore_ascii_case(level))
}

fn ask_about(api: &mut Api, login: &str) -> Result<bool> {
    #[derive(Deserialize)]
    struct Access {
        permission: String,
    }
    let reply = api.get(&["collaborators", login, "permission"])?;
    Ok(reply.status != 404 && can_write(&reply.json::<Access>()?.permission))
}

fn ask_at_once(api: &mut Api, logins: &[String]) -> Result<Option<BTreeSet<String>>> {
    #[derive(Deserialize)]
    struct Data {
        repository: BTreeMap<String, Found>,
    }
    #[derive(Deserialize)]
    struct Found {
        edges: Vec<Edge>,
    }
    #[derive(Deserialize)]
    struct Edge {
        permission: String,
        node: Viewer,
    }
    let (mut declared, mut fields) = (String::new(), String::new());
    let mut variables = api.in_repository(json!({}));
    for (index, login) in logins.iter().enumerate() {
        let name = format!("login{index}");
        declared += &format!(", ${name}: String!");
        fields += &format!("{name}: collaborators(login: ${name}, first: 1) {{ ...Access }} ");
        variables[name] = json!(login);
    }
    let document = format!(
        "query Writers($owner: String!, $name: String!{declared}) \
         {{ repository(owner: $owner, name: $name) {{ {fields}}} }} \
         fragment Access on RepositoryCollaboratorConnection {{ edges {{ permission node {{ login }} }} }}"
    );
    Ok(api.query_in(&document, "Writers", variables)?.parse::<Data>().ok().map(|data| {
        let edges = data.repository.into_values().flat_map(|found| found.edges);
        let writers = edges.filter(|edge| can_write(&edge.permission));
        writers.map(|edge| edge.node.login.to_lowercase()).collect()
    }))
}
