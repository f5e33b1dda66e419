//! A review, split into parts when one prompt cannot hold the diff.
//!
//! What gives way, in order: the optional notes, then docs, tests and code. The description and
//! the other sections that every part repeats are held to a share, so that they cannot crowd the
//! diff out.

use std::collections::HashSet;

use adl_dossier::{Coverage, Finding, Prompt, Range};
use adl_host::Event;
use anyhow::Result;

use super::Inputs;
use crate::allot::{Slot, allot, share_of};
use crate::blocks::{Block, Blocks, Cut};
use crate::changes::{Change, with_changes};
use crate::frame::TooLarge;
use crate::parts::{Capacity, Packing, Part};
use crate::untrusted::{fenced, label};
use crate::{impact, sections};

/// The most of a prompt's room that the repeated sections take from a diff that needs it.
const REPEATED_SHARE: f64 = 0.4;
/// The same for the list of files that a part does not show.
const LIST_SHARE: f64 = 0.1;
const LIST_CAPTION: &str = "Also changed, and not shown here:";

pub(super) fn fit(inputs: &Inputs) -> Result<(Vec<Prompt>, Coverage)> {
    with_changes(inputs.run, |changes| {
        let prompt_impact = impact::of(&changes, inputs.models)?;
        let touched = touched_since_last_review(inputs, &changes)?;
        let is_fresh =
            |change: &Change| touched.as_ref().is_none_or(|paths| paths.contains(change.path()));
        let (changes, unchanged): (Vec<_>, Vec<_>) = changes.into_iter().partition(is_fresh);
        let unchanged: Vec<String> =
            unchanged.iter().map(|change| change.path().to_owned()).collect();
        let review = Review {
            inputs,
            changes: &changes,
            unchanged: &unchanged,
            impact: impact::note(&prompt_impact),
        };
        let (prompts, coverage) = review.fit()?;
        Ok((prompts, Coverage { unchanged, prompt_impact, ..coverage }))
    })
}

/// `None` when everything is to be shown.
fn touched_since_last_review(
    inputs: &Inputs,
    changes: &[Change],
) -> Result<Option<HashSet<String>>> {
    let range = inputs.run.dossier.get::<Range>()?;
    let Some((reviewed, range)) = inputs.plan.reviewed_head.as_ref().zip(range) else {
        return Ok(None);
    };
    let since = |then: &str, now: &str| inputs.run.repo.changed_paths(then, now);
    // A file's change is also new when its old side is, as after the base branch was rewritten.
    let last = inputs.run.dossier.get_or_default::<adl_dossier::State>()?.review;
    let bases = last.map(|last| last.base).filter(|base| !base.is_empty()).zip(range.base);
    let in_base = bases.map_or(Ok(Vec::new()), |(then, now)| since(&then, &now));
    // A force-push can take the reviewed commit away.
    let (Ok(in_head), Ok(in_base)) = (since(reviewed, &range.head), in_base) else {
        Event::info("reviewed_head_missing").emit();
        return Ok(None);
    };
    let paths: HashSet<String> = in_head.into_iter().chain(in_base).collect();
    let is_news = |change: &Change| change.only_named().is_none() && paths.contains(change.path());
    Ok(changes.iter().any(is_news).then_some(paths))
}

struct Review<'a> {
    inputs: &'a Inputs<'a>,
    changes: &'a [Change<'a>],
    unchanged: &'a [String],
    impact: String,
}

impl Review<'_> {
    fn fit(&self) -> Result<(Vec<Prompt>, Coverage)> {
        let frame = self.inputs.frame;
        let tokenizer = frame.tokenizer;
        let least = frame.tokens_with(&[("diff", caption(1, 1) + &fenced(""))]);
        let too_large =
            || TooLarge { what: "the fixed text of the review prompt".into(), tokens: least };
        let room = frame.budget.checked_sub(least).ok_or_else(too_large)?;
        let repeated = allot(&self.repeated()?, share_of(room, REPEATED_SHARE), tokenizer);
        let texts = repeated.iter().map(|fitted| &fitted.text).filter(|text| !text.is_empty());
        // Each is followed by a blank line.
        let repeated: usize = texts.map(|text| tokenizer.count(text) + 1).sum();

        let mut for_diff = room.saturating_sub(repeated);
        loop {
            let packing = self.pack(for_diff, share_of(room, LIST_SHARE));
            if packing.is_whole() && packing.parts[0].shown.is_empty() {
                return Ok((Vec::new(), packing.coverage()));
            }
            let parts = (1..).zip(&packing.parts);
            match parts
                .map(|(number, part)| self.prompt(&packing, number, part))
                .collect::<Result<_>>()
            {
                Ok(prompts) => return Ok((prompts, packing.coverage())),
                // A diff with long runs of backticks needs a longer fence than was allowed for.
                Err(error) if error.is::<TooLarge>() && for_diff > 0 => {
                    for_diff = for_diff * 9 / 10
                }
                Err(error) => return Err(error),
            }
        }
    }

    fn pack(&self, room: usize, most_for_list: usize) -> Packing<'_> {
        let tokenizer = self.inputs.frame.tokenizer;
        let pack = |room: usize, list: String, parts| {
            let list =
                if list.is_empty() { list } else { format!("{LIST_CAPTION}\n{}", fenced(&list)) };
            let for_list = tokenizer.count_within(&list, most_for_list).unwrap_or(most_for_list);
            let chars = self.inputs.model.max_diff_chars.map(|chars| chars as usize);
            Packing::of(
                self.changes,
                Capacity { tokenizer, tokens: room.saturating_sub(for_list), chars, parts },
            )
        };
        let single = pack(room, self.list(|_| None), 1);
        if single.is_whole() {
            return single;
        }
        let longer_caption = tokenizer.count(&caption(1, 2)) - tokenizer.count(&caption(1, 1));
        pack(
            room.saturating_sub(longer_caption),
            self.list(|_| Some("in another part")),
            self.inputs.models.review_max_parts.into(),
        )
    }

    fn repeated(&self) -> Result<Vec<Slot<'static>>> {
        let Inputs { run, context, .. } = self.inputs;
        let earlier: Vec<Finding> = run.dossier.get_or_default()?;
        let impact = (!self.impact.is_empty())
            .then(|| Block::new("Prompt budget impact:", self.impact.clone(), Cut::Lines));
        Ok(vec![
            Slot::new("findings", 0.15, sections::findings("Earlier findings:", &earlier, false)),
            Slot::new("item", 0.3, sections::item(&run.dossier)?),
            Slot::new("notes", 0.25, sections::notes(context, true)),
            Slot::new("evidence", 0.1, sections::evidence(&run.dossier)?),
            Slot::new("evidence", 0.05, sections::guardrails(&run.dossier)?),
            Slot::new("notes", 0.05, Blocks::even("", impact)),
        ])
    }

    /// The files that a part does not show, one a line. `why` speaks for those that could be shown.
    fn list(&self, why: impl Fn(usize) -> Option<&'static str>) -> String {
        let changed = self.changes.iter().enumerate();
        let changed = changed.filter_map(|(index, change)| {
            Some((change.path(), change.only_named().or(why(index))?))
        });
        let reviewed = self.unchanged.iter().map(|path| (path.as_str(), "reviewed earlier"));
        changed.chain(reviewed).map(|(path, why)| format!("{} ({why})\n", label(path))).collect()
    }

    fn prompt(&self, packing: &Packing, number: usize, part: &Part) -> Result<Prompt> {
        let Inputs { frame, context, .. } = self.inputs;
        let list = self.list(|index| {
            let why = if packing.has_whole(index) { "in another part" } else { "no room" };
            (!part.shown.contains_key(&index)).then_some(why)
        });
        let list = (!list.is_empty()).then(|| Block::new(LIST_CAPTION, list, Cut::Lines));
        let mut slots = self.repeated()?;
        slots.iter_mut().for_each(|slot| slot.share *= 1.0 - 2.0 * LIST_SHARE);
        slots.push(Slot::new("diff", 2.0 * LIST_SHARE, Blocks::even("", list)));
        if packing.is_whole() {
            slots.push(Slot::new("notes", 0.0, sections::notes(context, false)));
        }
        let diff: String = part.shown.values().map(String::as_str).collect();
        let diff = caption(number, packing.parts.len()) + &fenced(&diff);
        let (prompt, _) = frame.fit(&[("diff", diff)], &slots)?;
        let paths = part.shown.keys().map(|&index| self.changes[index].path().to_owned()).collect();
        Ok(Prompt { paths, ..prompt })
    }
}

fn caption(number: usize, parts: usize) -> String {
    let part = if parts == 1 {
        String::new()
    } else {
        format!(", part {number} of {parts} (the others are reviewed apart)")
    };
    format!("Diff{part}, with line numbers of the new file:\n")
}
