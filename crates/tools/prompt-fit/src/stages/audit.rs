//! The growth audit: every hunk by its number, and every origin that one can have.

use std::collections::HashSet;

use adl_dossier::{Coverage, Finding, Growth, NumberedHunk, Prompt, Span, State};
use anyhow::Result;

use super::Inputs;
use crate::allot::Slot;
use crate::blocks::{Block, Blocks, Cut};
use crate::changes::{Change, with_changes};
use crate::sections;
use crate::untrusted::label;

pub(super) fn fit(Inputs { run, frame, .. }: &Inputs) -> Result<(Prompt, Coverage)> {
    let state: State = run.dossier.get_or_default()?;
    let mut origins: Vec<Finding> = run.dossier.get_or_default()?;
    let mut ids: HashSet<String> = origins.iter().map(|finding| finding.id.clone()).collect();
    origins.extend(state.past_findings.iter().filter(|past| ids.insert(past.id.clone())).cloned());
    let growth = growth(&run.dossier.get_or_default()?, &state);
    with_changes(run, |changes| {
        let slots = [
            Slot::new("hunks", 0.57, Blocks::even("Hunks:", hunks(&changes))),
            Slot::new(
                "findings",
                0.2,
                sections::findings("Findings, past and present:", &origins, false),
            ),
            Slot::new("item", 0.15, sections::item(&run.dossier)?),
        ];
        let (prompt, fitted) = frame.fit(&[("growth", growth)], &slots)?;
        let cut: HashSet<&str> = fitted.omitted.iter().map(String::as_str).collect();
        let is_whole = |change: &&Change| {
            change.only_named().is_none()
                && !change.file.hunks.is_empty()
                && !cut.contains(change.path())
        };
        let (shown, omitted): (Vec<_>, Vec<_>) = changes.iter().partition(is_whole);
        let paths =
            |changes: Vec<&Change>| changes.iter().map(|change| change.path().to_owned()).collect();
        Ok((prompt, Coverage { shown: paths(shown), omitted: paths(omitted), ..fitted }))
    })
}

fn growth(Growth { grown, budget, .. }: &Growth, state: &State) -> String {
    let mut text = format!(
        "Growth in net lines: source {} (budget {}), tests {} (budget {}).",
        grown.src, budget.src, grown.test, budget.test
    );
    let over = state.growth.iter().filter(|point| point.window == state.window && point.over);
    if let rounds @ 1.. = over.count() {
        text += &format!(" Earlier rounds over budget: {rounds}.");
    }
    if !state.audits.is_empty() {
        let verdicts: Vec<_> = state.audits.iter().map(|audit| audit.verdict.to_string()).collect();
        text += &format!(" Earlier audits: {}.", verdicts.join(", "));
    }
    text
}

fn hunks(changes: &[Change]) -> Vec<Block> {
    let mut blocks = Vec::new();
    for change in changes.iter().filter(|change| change.only_named().is_none()) {
        for (hunk, text) in change.file.hunks.iter().zip(change.hunks()) {
            let id = format!("H{}", blocks.len() + 1);
            let span = Span {
                start: hunk.new_start,
                end: hunk.new_start + hunk.new_len.saturating_sub(1),
            };
            let caption = format!("{id} {}:{}-{}", label(change.path()), span.start, span.end);
            // Only what changed needs an origin, and the caption has the line numbers.
            let lines =
                text.split_inclusive('\n').skip(1).filter_map(|line| Some(line.split_once(' ')?.1));
            let body = lines.filter(|line| !line.starts_with(' ')).collect();
            let hunk = Some(NumberedHunk { id, path: change.path().to_owned(), span });
            blocks.push(Block { caption, body, cut: Cut::Lines, hunk });
        }
    }
    blocks
}
