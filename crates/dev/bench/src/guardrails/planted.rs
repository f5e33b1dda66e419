//! Plants one violation at a time in the files that the commits touched, and counts those caught.

use std::collections::{BTreeMap, HashSet};

use adl_git::Repo;
use anyhow::Result;

use super::plant::{PLANTS, Text};
use super::{Commit, check};
use crate::history::language_of;
use crate::share::share;

/// A language with fewer files than this is not the repository's own.
const MIN_FILES: usize = 30;

struct Version<'a> {
    commit: &'a str,
    path: String,
    blob: String,
}

pub(super) fn measure(repo: &Repo, commits: &[Commit], plants: usize, list: bool) -> Result<()> {
    let mut versions: BTreeMap<&str, Vec<Version>> = BTreeMap::new();
    let mut seen = HashSet::new();
    for commit in commits {
        for file in adl_diff::parse(&commit.diff)? {
            if let (Some(language), Some(blob)) =
                (language_of(file.path()), file.new_blob.filter(|blob| seen.insert(*blob)))
            {
                versions.entry(language).or_default().push(Version {
                    commit: &commit.id,
                    path: file.path().into(),
                    blob: blob.into(),
                });
            }
        }
    }
    let (mut objects, mut random) = (repo.objects()?, fastrand::Rng::with_seed(1));
    for (language, mut versions) in
        versions.into_iter().filter(|(_, versions)| versions.len() >= MIN_FILES)
    {
        for (rule, plant) in PLANTS {
            random.shuffle(&mut versions);
            let (mut tried, mut caught) = (0, 0);
            for Version { commit, path, blob } in &versions {
                if tried == plants {
                    break;
                }
                let Some(Ok(old)) =
                    objects.read(blob)?.map(|object| String::from_utf8(object.bytes))
                else {
                    continue;
                };
                let Some(new) = plant(&Text::new(language, path, &old), &mut random) else {
                    continue;
                };
                let hunks = similar::TextDiff::from_lines(&old, &new).unified_diff().to_string();
                let diff = format!(
                    "diff --git a/{path} b/{path}\nindex {blob}..1111111 100644\n--- a/{path}\n+++ b/{path}\n{hunks}"
                );
                let guardrails = check(repo, "write", diff.as_bytes(), commit)?;
                let is_caught = guardrails.findings.iter().any(|finding| finding.rule == rule);
                (tried, caught) = (tried + 1, caught + usize::from(is_caught));
                if list && !is_caught {
                    let why = guardrails
                        .skipped
                        .iter()
                        .find(|skip| skip.rule == rule)
                        .map_or("", |skip| &skip.reason);
                    let changed = hunks.lines().filter(|line| line.starts_with(['+', '-'])).take(4);
                    println!(
                        "  missed {commit:.9} {rule} {path} {why}: {:?}",
                        changed.collect::<Vec<_>>()
                    );
                }
            }
            if tried > 0 {
                println!("caught {language} {rule}: {}", share(caught, tried));
            }
        }
    }
    Ok(())
}
