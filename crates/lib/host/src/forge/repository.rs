//! The repository on GitHub: the one that the environment names, else `origin`.

use crate::variable;
use adl_git::Repo;
use anyhow::Result;

/// The `OWNER/NAME` that the environment gives.
pub fn named_repository() -> Option<String> {
    variable("GH_REPO").or_else(|| variable("GITHUB_REPOSITORY"))
}

/// What git fetches from and pushes to. `origin` is preferred for the sign-in that it carries.
pub fn github_remote(repo: &Repo) -> Result<String> {
    let Some(slug) = named_repository() else { return Ok("origin".into()) };
    Ok(match Origin::of(repo)?.is_some_and(|origin| origin.slug.eq_ignore_ascii_case(&slug)) {
        true => "origin".into(),
        false => format!("{}/{slug}.git", crate::github_server()),
    })
}

pub struct Origin {
    pub host: String,
    /// `OWNER/NAME`.
    pub slug: String,
}

impl Origin {
    pub fn of(repo: &Repo) -> Result<Option<Self>> {
        Ok(repo.ask(["config", "remote.origin.url"])?.as_deref().and_then(Self::at))
    }

    /// The address is in URL or scp form.
    fn at(address: &str) -> Option<Self> {
        let (host, path) = match address.split_once("://") {
            Some((_, rest)) => rest.split_once('/')?,
            None => address.split_once(':').unwrap_or(("", address)),
        };
        let host = host.rsplit('@').next()?.split(':').next()?;
        let mut parts = path.trim_end_matches('/').trim_end_matches(".git").rsplit('/');
        let (name, owner) = (parts.next()?, parts.next()?);
        Some(Self { host: host.to_owned(), slug: format!("{owner}/{name}") })
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn every_form_of_remote_gives_its_host_and_repository() {
        for address in [
            "git@github.com:acme/shop.git",
            "https://github.com/acme/shop",
            "https://user:secret@github.com/acme/shop.git/",
            "ssh://git@github.com:22/acme/shop.git",
        ] {
            let Origin { host, slug } = Origin::at(address).unwrap();
            assert_eq!([host, slug], ["github.com", "acme/shop"]);
        }
        assert!(Origin::at("shop").is_none());
    }
}
