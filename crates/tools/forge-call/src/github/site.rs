//! Finds the repository, the API's addresses and a token.

use std::process::{Command, Stdio};

use adl_git::Repo;
use adl_host::{Origin, github_remote, named_repository, variable};
use adl_http::{Url, endpoint};
use anyhow::{Context, Result, ensure};

pub struct Site {
    pub owner: String,
    pub name: String,
    /// The web address, without a final slash.
    pub server: String,
    pub rest: Url,
    pub graphql: Url,
    /// What git fetches from and pushes to.
    pub remote: String,
}

impl Site {
    pub fn find(repo: &Repo) -> Result<Self> {
        let server = adl_host::github_server();
        let host = host_of(&server)?;
        let slug = match named_repository() {
            Some(slug) => slug,
            None => {
                let origin = Origin::of(repo)?.context(
                    "cannot tell which GitHub repository this is\n  \
                     help: add it as the remote `origin`, or set GH_REPO to its OWNER/NAME",
                )?;
                ensure!(
                    origin.host.trim_start_matches("ssh.").eq_ignore_ascii_case(&host),
                    "the remote `origin` is not on {host}\n  \
                     help: set GH_HOST for Enterprise Server, or GH_REPO to its OWNER/NAME"
                );
                origin.slug
            }
        };
        let (owner, name) = slug
            .split_once('/')
            .filter(|(owner, name)| is_name(owner) && is_name(name))
            .with_context(|| format!("`{slug}` is not a repository's OWNER/NAME"))?;
        let rest = variable("GITHUB_API_URL").unwrap_or_else(|| {
            match host == "github.com" || host.ends_with(".ghe.com") {
                true => format!("https://api.{host}"),
                false => format!("{server}/api/v3"),
            }
        });
        let graphql = variable("GITHUB_GRAPHQL_URL").unwrap_or_else(|| {
            format!("{}/graphql", rest.trim_end_matches('/').trim_end_matches("/v3"))
        });
        Ok(Self {
            owner: owner.into(),
            name: name.into(),
            rest: endpoint("GITHUB_API_URL", &rest)?,
            graphql: endpoint("GITHUB_GRAPHQL_URL", &graphql)?,
            remote: github_remote(repo)?,
            server,
        })
    }

    pub fn slug(&self) -> String {
        format!("{}/{}", self.owner, self.name)
    }

    pub fn token(&self) -> Result<String> {
        let host = host_of(&self.server)?;
        let from_gh = || {
            let mut gh = Command::new("gh");
            gh.args(["auth", "token", "--hostname", &host]).stdin(Stdio::null());
            let output = gh.output().ok().filter(|output| output.status.success())?;
            Some(adl_git::line(&output.stdout)).filter(|token| !token.is_empty())
        };
        adl_host::github_token().or_else(from_gh).with_context(|| {
            format!("there is no token for {host}\n  help: run `gh auth login`, or set GH_TOKEN")
        })
    }
}

fn host_of(server: &str) -> Result<String> {
    Ok(endpoint("GITHUB_SERVER_URL", server)?.host_str().unwrap_or_default().to_owned())
}

fn is_name(part: &str) -> bool {
    !part.trim_matches('.').is_empty()
        && part.chars().all(|c| c.is_ascii_alphanumeric() || "-_.".contains(c))
}
