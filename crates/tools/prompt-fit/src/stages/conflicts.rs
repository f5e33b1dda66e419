//! One prompt for each conflicted file. A hunk cannot be resolved from a part of it, so none is cut.

use adl_dossier::{ConflictHunk, Coverage, Merge, Prompt};
use anyhow::Result;

use super::Inputs;
use crate::allot::Slot;
use crate::blocks::{Block, Blocks, Cut};
use crate::frame::TooLarge;
use crate::sections;
use crate::untrusted::{code, fenced, label};

pub(super) fn fit(Inputs { run, frame, .. }: &Inputs) -> Result<(Vec<Prompt>, Coverage)> {
    let merge: Merge = run.dossier.require("conflict-merge")?;
    let subjects = |caption: &str, subjects: &[String]| {
        let lines: String = subjects.iter().map(|subject| label(subject) + "\n").collect();
        (!lines.is_empty()).then(|| Block::new(caption, lines, Cut::Lines))
    };
    let subjects = [
        subjects("Our commits:", &merge.our_subjects),
        subjects("Their commits:", &merge.their_subjects),
    ];
    let slots = [
        Slot::new("subjects", 0.3, Blocks::even("", subjects.into_iter().flatten())),
        Slot::new("item", 0.3, sections::item(&run.dossier)?),
    ];
    let (mut prompts, mut coverage) = (Vec::new(), Coverage::default());
    for file in merge.files.iter().filter(|file| !file.hunks.is_empty()) {
        let hunks = (1..).zip(&file.hunks).map(|(number, sides)| hunk(number, sides)).collect();
        let (prompt, _) = frame
            .fit(&[("path", label(&file.path)), ("hunks", hunks)], &slots)
            .map_err(|large| TooLarge {
                what: format!("the prompt for the conflicts in {}", label(&file.path)),
                ..large
            })?;
        prompts.push(Prompt { paths: vec![file.path.clone()], ..prompt });
        coverage.shown.push(file.path.clone());
    }
    Ok((prompts, coverage))
}

fn hunk(
    number: usize,
    ConflictHunk { before, ours, base, theirs, after }: &ConflictHunk,
) -> String {
    let sides =
        [("before", before), ("ours", ours), ("base", base), ("theirs", theirs), ("after", after)];
    let side = |(name, text): (&str, &String)| match text.as_str() {
        "" => format!("{name}: nothing\n"),
        text => format!("{name}:\n{}", fenced(&code(text))),
    };
    format!("Hunk {number}\n{}\n", sides.map(side).concat())
}
