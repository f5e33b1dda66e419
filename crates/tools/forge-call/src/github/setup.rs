//! The repository's labels and settings, for `adl init` and `adl doctor`.

use adl_config::Label;
use adl_http::Method;
use anyhow::Result;
use serde::Deserialize;
use serde_json::json;

use super::GitHub;
use super::create::ACTIONS_SETTING;
use super::nodes::Named;
use super::trust::can_write;
use crate::forge::Probe;

const MODEL_SECRETS: [&str; 3] = ["GROQ_API_KEY", "ANTHROPIC_API_KEY", "OPENAI_API_KEY"];

#[derive(Deserialize)]
struct RestLabel {
    name: String,
    color: String,
    description: Option<String>,
}

impl GitHub {
    fn labels(&mut self) -> Result<Vec<RestLabel>> {
        Ok(self.api.pages::<Vec<RestLabel>>(&["labels"], &[])?.into_iter().flatten().collect())
    }

    pub(super) fn set_up_labels(
        &mut self,
        wanted: &[&Label],
        update: bool,
        dry_run: bool,
    ) -> Result<Vec<String>> {
        let (existing, mut changes) = (self.labels()?, Vec::new());
        for Label { name, color, description } in wanted {
            let mut fields = json!({"color": color, "description": description});
            let differs = |old: &RestLabel| {
                !old.color.eq_ignore_ascii_case(color)
                    || old.description.as_deref().unwrap_or_default() != description
            };
            let (verb, method, path) =
                match existing.iter().find(|old| old.name.eq_ignore_ascii_case(name)) {
                    Some(old) if update && differs(old) => {
                        ("update", Method::PATCH, vec!["labels", &old.name])
                    }
                    Some(_) => continue,
                    None => {
                        fields["name"] = json!(name);
                        ("create", Method::POST, vec!["labels"])
                    }
                };
            if !dry_run {
                let reply = self.api.set(method, &path, Some(fields))?;
                if !reply.says("already_exists") {
                    reply.check()?;
                }
            }
            changes.push(format!("{verb} label {name}"));
        }
        Ok(changes)
    }

    pub(super) fn probe_settings(&mut self, labels: &[&Label]) -> Result<Vec<Probe>> {
        let answer = self.repository()?;
        let (login, repository, slug) =
            (answer.viewer.login, answer.repository, self.api.site.slug());
        let access = repository.viewer_permission;
        let level = access.as_deref().map_or("an app's".into(), str::to_lowercase);
        let missing = self.set_up_labels(labels, false, true)?.len();
        let may_open = self.actions_may_open_pulls();
        let secrets = self.model_secrets();
        let unknown = "only an admin's token can see this";
        Ok(vec![
            Probe::new(
                "token",
                access.as_deref().map(can_write),
                format!("{login} has {level} access to {slug}"),
                "use the token of someone with write access",
            ),
            Probe::new(
                "issues",
                Some(repository.has_issues_enabled),
                if repository.has_issues_enabled { "turned on" } else { "turned off" },
                "turn on Issues under Settings > General > Features",
            ),
            Probe::new(
                "pull requests",
                may_open,
                may_open.map_or(unknown, |may| {
                    if may { "Actions may open them" } else { "Actions may not open them" }
                }),
                &format!("{ACTIONS_SETTING}, or set the secret AI_PR_TOKEN"),
            ),
            Probe::new(
                "labels",
                Some(missing == 0),
                format!("{} of {} exist", labels.len() - missing, labels.len()),
                "run `adl init`",
            ),
            Probe::new(
                "secrets",
                secrets.as_ref().map(|names| !names.is_empty()),
                match &secrets {
                    None => unknown.to_owned(),
                    Some(names) if names.is_empty() => "the workflows have no model key".to_owned(),
                    Some(names) => names.join(", "),
                },
                &format!("run `gh secret set NAME` for one of {}", MODEL_SECRETS.join(", ")),
            ),
        ])
    }

    fn actions_may_open_pulls(&mut self) -> Option<bool> {
        #[derive(Deserialize)]
        struct Permissions {
            can_approve_pull_request_reviews: bool,
        }
        let reply = self.api.get(&["actions", "permissions", "workflow"]).ok()?;
        Some(reply.json::<Permissions>().ok()?.can_approve_pull_request_reviews)
    }

    /// The names of the model keys that the workflows get. GitHub never shows a secret's value.
    fn model_secrets(&mut self) -> Option<Vec<String>> {
        #[derive(Deserialize)]
        struct Secrets {
            secrets: Vec<Named>,
        }
        let mut pages: Vec<Secrets> = self.api.pages(&["actions", "secrets"], &[]).ok()?;
        // A person's repository has no organisation to ask about.
        pages.extend(self.api.pages(&["actions", "organization-secrets"], &[]).unwrap_or_default());
        let names = pages.into_iter().flat_map(|page| page.secrets).map(|secret| secret.name);
        Some(names.filter(|name| MODEL_SECRETS.contains(&name.as_str())).collect())
    }
}
