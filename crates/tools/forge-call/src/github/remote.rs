//! Fetches and pushes commits. No ref, no file and no argument ever holds the token.

use std::process::Output;
use std::thread::sleep;

use adl_git::Repo;
use adl_text::escape;
use anyhow::{Result, bail};

use super::transport::ATTEMPTS;
use crate::forge::Pushed;

const DEPTHS: [&str; 3] = ["--depth=64", "--depth=1024", "--unshallow"];
/// What git says of a failure that may pass.
const PASSING: [&str; 6] =
    ["error: 5", "error: 429", "Empty reply", "RPC failed", "hung up", "Connection"];
const ONLY_THIS: [&str; 3] = ["--no-follow-tags", "--no-signed", "--recurse-submodules=no"];
const MOVED: [&str; 3] = ["stale info", "but expected", "incorrect old value"];

/// Brings both commits here, with enough history to know their merge base, which it returns.
///
/// Commits are fetched by id, which also finds a fork's, and cannot race with a push.
pub fn bring(repo: &Repo, remote: &str, head: &str, base_tip: &str) -> Result<Option<String>> {
    let is_id = |id: &str| id.len() >= 40 && id.bytes().all(|digit| digit.is_ascii_hexdigit());
    if !is_id(head) || !is_id(base_tip) {
        bail!("cannot fetch `{head}` and `{base_tip}`: they are not full commit ids");
    }
    let is_shallow =
        || Ok::<_, anyhow::Error>(repo.text(["rev-parse", "--is-shallow-repository"])? == "true");
    let fetch = |depth: Option<&str>| {
        let quiet =
            ["fetch", "--quiet", "--no-tags", "--no-write-fetch-head", "--no-recurse-submodules"];
        let args: Vec<&str> =
            quiet.into_iter().chain(depth).chain([remote, head, base_tip]).collect();
        let output = over_the_network(repo, &args)?;
        if !output.status.success() {
            bail!("cannot fetch {head}: {}", String::from_utf8_lossy(&output.stderr).trim());
        }
        Ok(())
    };
    let mut depths = DEPTHS.into_iter();
    if repo.commit(head)?.is_none() || repo.commit(base_tip)?.is_none() {
        fetch(if is_shallow()? { depths.next() } else { None })?;
    }
    loop {
        let base = repo.merge_base(base_tip, head)?;
        if !is_shallow()? || reaches(repo, base.as_deref(), [head, base_tip])? {
            return Ok(base);
        }
        let Some(depth) = depths.next() else { return Ok(None) };
        fetch(Some(depth))?;
    }
}

/// Whether every line of history ends at `base`. One that is cut short may hide a later merge base.
fn reaches(repo: &Repo, base: Option<&str>, [head, base_tip]: [&str; 2]) -> Result<bool> {
    let Some(base) = base else { return Ok(false) };
    Ok(repo.text(["rev-list", "--max-parents=0", head, base_tip, "--not", base, "--"])?.is_empty())
}

pub fn push(
    repo: &Repo,
    remote: &str,
    branch: &str,
    commit: &str,
    expected: Option<&str>,
) -> Result<Pushed> {
    let lease = format!("--force-with-lease=refs/heads/{branch}:{}", expected.unwrap_or_default());
    let target = format!("{commit}:refs/heads/{branch}");
    let args = [&["push", "--porcelain", &lease], &ONLY_THIS[..], &[remote, &target]].concat();
    let output = over_the_network(repo, &args)?;
    let said = [output.stdout, output.stderr].map(|bytes| adl_git::line(&bytes)).join("\n");
    let help = if output.status.success() {
        return Ok(Pushed::Done);
    } else if MOVED.iter().any(|words| said.contains(words)) {
        return Ok(Pushed::Moved);
    } else if said.contains("create or update workflow") {
        "the default token cannot push a change under .github/workflows, even one that a merge \
         brings in; push it yourself, or set AI_PR_TOKEN to a token with the workflows right"
    } else {
        "the token needs `contents: write`, and no branch rule may forbid the push"
    };
    bail!("cannot push {commit} to `{branch}`: {}\n  help: {help}", escape::clip(said.trim(), 1000))
}

pub fn set_ref(repo: &Repo, remote: &str, name: &str, commit: &str) -> Result<()> {
    let target = format!("+{commit}:{name}");
    let args = [&["push", "--quiet"], &ONLY_THIS[..], &[remote, &target]].concat();
    let output = over_the_network(repo, &args)?;
    if !output.status.success() {
        bail!("cannot push {name}: {}", escape::clip(&adl_git::line(&output.stderr), 1000));
    }
    Ok(())
}

fn over_the_network(repo: &Repo, args: &[&str]) -> Result<Output> {
    let mut attempt = 0;
    loop {
        let mut command = repo.command(args);
        command.envs([("GIT_HTTP_LOW_SPEED_LIMIT", "1"), ("GIT_HTTP_LOW_SPEED_TIME", "120")]);
        let output = adl_git::output(adl_host::authenticate(&mut command), &[])?;
        let said = String::from_utf8_lossy(&output.stderr);
        let may_pass = !output.status.success() && PASSING.iter().any(|words| said.contains(words));
        if !may_pass || attempt + 1 == ATTEMPTS {
            return Ok(output);
        }
        sleep(adl_http::backoff(attempt));
        attempt += 1;
    }
}
