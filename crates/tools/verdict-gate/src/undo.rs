//! Notices a round that takes back an earlier round's fix, which would only go round again.

use std::collections::HashSet;

use adl_diff::{Line, LineKind};
use adl_git::Repo;
use anyhow::Result;

const ROUNDS_LOOKED_BACK: usize = 20;
/// Shorter lines, such as a closing brace, and comments come and go by chance.
const SHORTEST_LINE: usize = 6;

pub(crate) fn earlier_fix_undone(
    repo: &Repo,
    candidate: &[u8],
    pushes: &[String],
) -> Result<Option<String>> {
    let candidate = adl_diff::parse(candidate)?;
    let added_anywhere: HashSet<_> =
        candidate.iter().flat_map(|file| telling(file.lines(), LineKind::Added)).collect();
    for commit in pushes.iter().rev().take(ROUNDS_LOOKED_BACK) {
        // After a person has rewritten the branch, the commit may be gone.
        let Some(parent) = repo.commit(&format!("{commit}^"))? else { continue };
        let earlier = repo.diff(&parent, commit)?;
        for fixed in adl_diff::parse(&earlier)? {
            let Some(now) = candidate.iter().find(|file| file.path() == fixed.path()) else {
                continue;
            };
            let (added, removed) =
                (telling(now.lines(), LineKind::Added), telling(now.lines(), LineKind::Removed));
            for hunk in &fixed.hunks {
                let (gained, lost) = (
                    telling(hunk.lines(), LineKind::Added),
                    telling(hunk.lines(), LineKind::Removed),
                );
                let is_gone = gained.is_subset(&removed) && gained.is_disjoint(&added_anywhere);
                let only_deletes_it = |changed: &adl_diff::Hunk<'_>| {
                    gained.is_disjoint(&telling(changed.lines(), LineKind::Removed))
                        || telling(changed.lines(), LineKind::Added).is_empty()
                };
                let is_back = match lost.is_empty() {
                    // An addition that is rewritten or moved is refined, not undone.
                    true => !gained.is_empty() && now.hunks.iter().all(only_deletes_it),
                    false => lost.is_subset(&added) && lost.is_disjoint(&removed),
                };
                if is_gone && is_back {
                    let place = format!("{}:{}", fixed.path(), hunk.new_start);
                    return Ok(Some(format!(
                        "the patch undoes what commit {commit:.7} changed near {place}"
                    )));
                }
            }
        }
    }
    Ok(None)
}

fn telling<'a>(lines: impl Iterator<Item = Line<'a>>, kind: LineKind) -> HashSet<&'a [u8]> {
    let texts = lines.filter(|line| line.kind == kind).map(|line| line.text.trim_ascii());
    let is_comment = |text: &[u8]| text.starts_with(b"//") || text.starts_with(b"# ");
    texts.filter(|text| text.len() >= SHORTEST_LINE && !is_comment(text)).collect()
}
