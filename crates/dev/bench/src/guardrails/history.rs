//! Merged commits are taken to be right, so each accusation against one counts until a reader upholds it.

use std::collections::{BTreeMap, HashSet};

use adl_git::Repo;
use anyhow::Result;

use super::{Commit, check};
use crate::history::language_of;
use crate::share::share;

/// The rules that say a change is broken, and not merely that it needs a look.
const ACCUSING: [&str; 5] =
    ["unresolved_import", "module_system", "syntax_error", "elided_code", "conflict_marker"];

pub(super) fn measure(repo: &Repo, commits: &[Commit], list: bool) -> Result<()> {
    let (mut accused, mut failed, mut sources, mut skipped) = (0, 0, 0, 0);
    let mut by_rule: BTreeMap<String, usize> = BTreeMap::new();
    for Commit { id, diff } in commits {
        let guardrails = check(repo, "review", diff, id)?;
        let rules: HashSet<&str> =
            guardrails.findings.iter().map(|finding| &*finding.rule).collect();
        accused += usize::from(ACCUSING.iter().any(|rule| rules.contains(rule)));
        failed += usize::from(!guardrails.passed);
        rules.into_iter().for_each(|rule| *by_rule.entry(rule.to_owned()).or_default() += 1);
        for file in adl_diff::parse(diff)?.iter().filter(|file| language_of(file.path()).is_some())
        {
            sources += 1;
            skipped += usize::from(guardrails.skipped.iter().any(|skip| skip.path == file.path()));
        }
        for finding in guardrails
            .findings
            .iter()
            .filter(|finding| list || finding.blocks() || ACCUSING.contains(&&*finding.rule))
        {
            println!("  found {id:.9} {} {}: {}", finding.rule, finding.place(), finding.message);
        }
        for skip in guardrails.skipped.iter().filter(|_| list) {
            println!("  skipped {id:.9} {} {}: {}", skip.rule, skip.path, skip.reason);
        }
    }
    println!("commits accused of being broken: {}", share(accused, commits.len()));
    println!("commits that fail the review profile: {}", share(failed, commits.len()));
    println!("source files that some rule skipped: {}", share(skipped, sources));
    println!("commits with a finding, by rule: {by_rule:?}");
    Ok(())
}
