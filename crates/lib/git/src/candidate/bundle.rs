//! Carries a candidate between machines, and takes one from a job that is not trusted.

use crate::{AUTHOR, Repo};
use adl_diff::{FileDiff, LineKind};
use adl_dossier::{Bytes, Patch};
use anyhow::{Context, Result, bail, ensure};
use bstr::ByteSlice;

const MAX_BUNDLE_BYTES: usize = 64 << 20;
const SHA256_LENGTH: usize = 64;

/// `git bundle create` needs a ref to name the commit, so the header is written here.
pub fn bundle(repo: &Repo, patch: &Patch) -> Result<Bytes> {
    let mut header = match patch.commit.len() {
        SHA256_LENGTH => String::from("# v3 git bundle\n@object-format=sha256\n"),
        _ => String::from("# v2 git bundle\n"),
    };
    let mut revisions = format!("{}\n", patch.commit);
    for parent in [&patch.base].into_iter().chain(&patch.merged) {
        header += &format!("-{parent} \n");
        revisions += &format!("^{parent}\n");
    }
    header += &format!("{} refs/adl/candidate\n\n", patch.commit);
    let mut pack = repo.command(["pack-objects", "--stdout", "--revs", "--thin", "--quiet"]);
    Ok(Bytes([header.into_bytes(), crate::run(&mut pack, revisions.as_bytes())?].concat()))
}

/// How the candidate could carry a secret off this machine: it adds a well-known key or one of this
/// process's own, or writes a file that is never shown.
pub fn leak(patch: &Patch) -> Result<Option<String>> {
    let leak = |file: &FileDiff| {
        let added = file.lines().filter(|line| line.kind == LineKind::Added).map(|line| line.text);
        match file.hidden.filter(|_| file.new_path.is_some() && patch.merged.is_none()) {
            Some(why) => Some(format!("writes {} ({})", file.path(), why.reason())),
            None => adl_secrets::holds_key(&bstr::join("\n", added).to_str_lossy())
                .then(|| format!("adds a secret to {}", file.path())),
        }
    };
    Ok(adl_diff::parse(&patch.diff.0)?.iter().find_map(leak))
}

/// Takes the objects and the commit's id from `claimed`, and works out all the rest from git.
///
/// The gates judge one diff, so the commit may bring no history of its own for things to hide in.
pub fn adopt(repo: &Repo, claimed: &Patch, head: &str, base_tip: Option<&str>) -> Result<Patch> {
    let commit = &claimed.commit;
    let is_id = commit.len() == head.len()
        && commit.bytes().all(|byte| matches!(byte, b'0'..=b'9' | b'a'..=b'f'));
    ensure!(is_id, "the candidate is not named by a whole commit id");
    if let Some(bundle) = &claimed.bundle {
        unpack(repo, &bundle.0)?;
    }
    ensure!(
        repo.commit(commit)?.as_ref() == Some(commit),
        "the candidate {commit} did not arrive; the other job must end with `patch-build --bundle`"
    );
    let object = repo.text(["cat-file", "commit", commit])?;
    let (headers, message) = object.split_once("\n\n").unwrap_or((&object, ""));
    let field =
        |name: &'static str| headers.lines().filter_map(move |line| line.strip_prefix(name));
    let merged = match (&field("parent ").collect::<Vec<_>>()[..], base_tip) {
        ([parent], _) if *parent == head => None,
        ([parent, merged], Some(tip)) if *parent == head && repo.is_ancestor(merged, tip)? => {
            Some((*merged).to_owned())
        }
        _ => bail!(
            "the candidate is not one commit on the planned head {head}, nor a merge of the base branch into it"
        ),
    };
    let ours = format!("{} <{}> ", AUTHOR.0, AUTHOR.1);
    let is_ours = field("author ").chain(field("committer ")).all(|who| who.starts_with(&ours));
    ensure!(is_ours, "the candidate is signed with someone else's name");
    ensure!(
        adl_text::escape::plain(message) == message && adl_secrets::redact(&object) == object,
        "the candidate's message holds a mention, a closing phrase or a secret"
    );
    let diff = Bytes(repo.diff(head, commit)?);
    Ok(Patch { base: head.to_owned(), commit: commit.clone(), diff, merged, bundle: None })
}

/// Unlike `git bundle unbundle`, this refuses malformed objects, such as a tree that holds `.git`.
fn unpack(repo: &Repo, bundle: &[u8]) -> Result<()> {
    ensure!(bundle.len() <= MAX_BUNDLE_BYTES, "the bundle is over {} MiB", MAX_BUNDLE_BYTES >> 20);
    let (_, pack) = bundle.split_once_str("\n\n").context("`patch.bundle` is not a git bundle")?;
    crate::run(&mut repo.command(["index-pack", "--stdin", "--fix-thin", "--strict"]), pack)
        .map(drop)
}
