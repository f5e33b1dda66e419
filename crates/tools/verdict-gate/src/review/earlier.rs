//! Follows findings from one review to the next, so that each keeps its id until it is fixed.

use std::collections::BTreeSet;

use adl_dossier::{Finding, Source};

use super::claims::ReviewReply;
use super::proof::{Prover, folded};

/// How alike two findings on one file are when they are the same finding.
const SAME: f32 = 0.5;

/// Gives each finding the id of the earlier one that it restates, or a new one, and drops repeats.
pub fn identify(claimed: impl Iterator<Item = Finding>, earlier: &[Finding]) -> Vec<Finding> {
    let mut claimed: Vec<Finding> = claimed.collect();
    claimed.sort_by_key(|finding| std::cmp::Reverse((finding.stands(), finding.severity)));
    let mut unclaimed: Vec<&Finding> = earlier.iter().filter(|old| is_the_models(old)).collect();
    let mut findings: Vec<Finding> = Vec::new();
    for mut finding in claimed {
        let repeats = |kept: &Finding| {
            (&kept.path, kept.line, &kept.message)
                == (&finding.path, finding.line, &finding.message)
        };
        if findings.iter().any(repeats) {
            continue;
        }
        let scored = unclaimed.iter().map(|old| likeness(old, &finding)).enumerate();
        let best = scored.filter(|&(_, score)| score >= SAME).max_by(|a, b| a.1.total_cmp(&b.1));
        match best.map(|(index, _)| unclaimed.remove(index)) {
            // A slip in the new citation must not close what was proven before.
            Some(old) if finding.blocks() && !Finding::stands(&finding) => finding = old.clone(),
            Some(old) => finding.id.clone_from(&old.id),
            None => {
                finding.id =
                    new_id('r', &[&finding.path, &finding.message], findings.iter().chain(earlier))
            }
        }
        findings.push(finding);
    }
    findings
}

/// A letter and five hex digits that none of `taken` has.
pub fn new_id<'f>(
    letter: char,
    parts: &[&str],
    taken: impl Iterator<Item = &'f Finding>,
) -> String {
    let taken: BTreeSet<&str> = taken.map(|finding| finding.id.as_str()).collect();
    let mut digest = adl_text::digest(parts);
    while taken.contains(format!("{letter}{}", &digest[..5]).as_str()) {
        digest = adl_text::digest([digest]);
    }
    format!("{letter}{}", &digest[..5])
}

/// The model's earlier findings that are still open although this review does not restate them.
pub fn carried(
    earlier: &[Finding],
    raised: &[Finding],
    mut is_fixed: impl FnMut(&Finding) -> bool,
) -> Vec<Finding> {
    let is_restated = |old: &Finding| raised.iter().any(|finding| finding.id == old.id);
    let silent = earlier.iter().filter(|old| is_the_models(old) && !is_restated(old));
    // Its lines may have moved, and it has been suggested once.
    silent
        .filter(|old| !is_fixed(old))
        .map(|old| Finding { suggestion: None, ..old.clone() })
        .collect()
}

/// Silence closes a finding only when the model saw its file again.
pub fn is_fixed(old: &Finding, answers: &[ReviewReply], prover: &mut Prover) -> bool {
    let change = prover.change;
    let path = change.file(&old.path).map_or(old.path.as_str(), |file| file.path());
    let was_reverted = |prover: &mut Prover| {
        change.has_diff() && change.file(path).is_none() && !prover.still_quotes_the_code(old)
    };
    answers.iter().any(|answer| answer.fixed.contains(&old.id))
        || change.shows(path)
        || change.shows_everything()
        || was_reverted(prover)
}

/// Checks and guardrails are run again, so theirs are never carried.
fn is_the_models(finding: &Finding) -> bool {
    matches!(finding.source, Some(Source::Review) | None)
}

fn likeness(old: &Finding, new: &Finding) -> f32 {
    if !new.id.is_empty() && new.id == old.id {
        return f32::INFINITY;
    }
    if new.path != old.path {
        return 0.0;
    }
    let quote = |finding: &Finding| finding.quotes.first().map(|quote| folded(&quote.text));
    let same_quote = quote(old).is_some() && quote(old) == quote(new);
    let same_line = old.line.zip(new.line).is_some_and(|(old, new)| old.abs_diff(new) <= 2);
    let (old, new) = (words(old), words(new));
    let shared = old.intersection(&new).count() as f32 / old.len().min(new.len()).max(1) as f32;
    shared + 0.4 * f32::from(same_quote) + 0.25 * f32::from(same_line)
}

/// The starts of the longer words, so that "rounds" meets "rounding".
fn words(finding: &Finding) -> BTreeSet<String> {
    let text = [&finding.message, &finding.detail, &finding.remedy].map(|text| text.to_lowercase());
    let words = text.iter().flat_map(|text| text.split(|c: char| !c.is_alphanumeric()));
    words.filter(|word| word.len() > 3).map(|word| word.chars().take(5).collect()).collect()
}
