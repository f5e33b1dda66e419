//! The forge's tokens, and who may have them.

use std::process::Command;

use base64::prelude::{BASE64_STANDARD, Engine};

use crate::variable;

/// The server that the environment's tokens belong to, without a final slash.
pub fn github_server() -> String {
    let named = variable("GITHUB_SERVER_URL");
    let named = named.or_else(|| variable("GH_HOST").map(|host| format!("https://{host}")));
    named.map_or("https://github.com".into(), |url| url.trim_end_matches('/').into())
}

/// The environment's token for that server. As with `gh`, an Enterprise Server that `GH_HOST`
/// names never gets the token that is meant for github.com.
pub fn github_token() -> Option<String> {
    let is_enterprise = |host: String| host != "github.com" && !host.ends_with(".ghe.com");
    match variable("GITHUB_SERVER_URL").is_none() && variable("GH_HOST").is_some_and(is_enterprise)
    {
        true => variable("GH_ENTERPRISE_TOKEN"),
        false => variable("GH_TOKEN").or_else(|| variable("GITHUB_TOKEN")),
    }
}

/// Lets a fetch or a push use `AI_PR_TOKEN`, else [`github_token`], with that server only.
/// The token is never in a file or an argument. With neither, the user's own credentials apply.
pub fn authenticate(command: &mut Command) -> &mut Command {
    let Some(token) = variable("AI_PR_TOKEN").or_else(github_token) else {
        return command;
    };
    let key = format!("http.{}/.extraHeader", github_server());
    let basic = BASE64_STANDARD.encode(format!("x-access-token:{token}"));
    let taken = variable("GIT_CONFIG_COUNT").and_then(|count| count.parse().ok()).unwrap_or(0u16);
    // The empty value drops a header that actions/checkout saved, which would otherwise win.
    let values = [String::new(), format!("Authorization: Basic {basic}")];
    for (index, value) in (u32::from(taken)..).zip(values) {
        command.env(format!("GIT_CONFIG_KEY_{index}"), &key);
        command.env(format!("GIT_CONFIG_VALUE_{index}"), value);
        command.env("GIT_CONFIG_COUNT", (index + 1).to_string());
    }
    command
}

/// Whether the variable holds a forge's token.
pub fn is_forge_token(name: &str) -> bool {
    let of_github = name.strip_prefix("GITHUB_").or(name.strip_prefix("GH_"));
    name == "AI_PR_TOKEN" || of_github.is_some_and(|rest| rest.contains("TOKEN") || rest == "PAT")
}

/// Whether foreign code may get this variable: not a forge's token, adl's own settings, or a way to
/// reach a later step of a workflow.
pub fn may_be_passed(name: &str) -> bool {
    const WORKFLOW_FILES: [&str; 5] = ["ENV", "OUTPUT", "PATH", "STATE", "STEP_SUMMARY"];
    let is_workflow_file =
        name.strip_prefix("GITHUB_").is_some_and(|rest| WORKFLOW_FILES.contains(&rest));
    !(is_forge_token(name)
        || is_workflow_file
        || name.starts_with("ACTIONS_")
        || name.starts_with("ADL_"))
}

/// Whether any credential is set, beyond those that every job of a workflow has.
pub fn has_own_keys() -> bool {
    let is_every_jobs =
        |name: &str| ["GH_TOKEN", "GITHUB_TOKEN"].contains(&name) || name.starts_with("ACTIONS_");
    let mut names = std::env::vars_os().filter_map(|(name, _)| name.into_string().ok());
    names.any(|name| {
        adl_secrets::is_credential_name(&name) && !is_every_jobs(&name) && variable(&name).is_some()
    })
}
