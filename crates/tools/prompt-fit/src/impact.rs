//! What a change to this program's own `prompts/` costs. On Groq's free tier every token that a
//! template gains is taken from the diff, the issue or the files.

use std::collections::HashMap;

use adl_config::{Models, Provider};
use adl_dossier::{PromptImpact, Task};
use anyhow::Result;
use strum::IntoEnumIterator;

use crate::changes::Change;
use crate::frame::Frame;
use crate::templates::{Templates, built_in};

/// One entry for each task whose size changes. A file counts only if the diff applies to the
/// built-in template of its name, which leaves other repositories' prompts alone.
pub(crate) fn of(changes: &[Change], models: &Models) -> Result<Vec<PromptImpact>> {
    let edit = |change: &Change| {
        let name = change.file.old_path.as_deref()?.strip_prefix("prompts/")?;
        let text = change.file.rebuild(built_in(name)?.as_bytes()).ok()?;
        Some((name.to_owned(), String::from_utf8_lossy(&text).into_owned()))
    };
    let edited: HashMap<String, String> = changes.iter().filter_map(edit).collect();
    let mut impacts = Vec::new();
    for task in Task::iter().filter(|_| !edited.is_empty()) {
        let model = models.model(Provider::Groq, task)?;
        let before = Frame::new(&model, &Templates::of(task, built_in), &[])?;
        let templates =
            Templates::of(task, |name| edited.get(name).map(String::as_str).or(built_in(name)));
        // A schema that is no longer JSON is the review's to find.
        let Ok(after) = Frame::new(&model, &templates, &[]) else { continue };
        let headroom = |frame: &Frame| frame.budget as i64 - frame.tokens_with(&[]) as i64;
        let added_tokens = headroom(&before) - headroom(&after);
        if added_tokens != 0 {
            impacts.push(PromptImpact {
                task,
                added_tokens,
                headroom: headroom(&after),
                budget: after.budget as u64,
            });
        }
    }
    Ok(impacts)
}

pub(crate) fn note(impacts: &[PromptImpact]) -> String {
    let line = |impact: &PromptImpact| {
        let PromptImpact { task, added_tokens, headroom, budget } = impact;
        let warning = if impact.is_low() { " (LOW HEADROOM)" } else { "" };
        format!(
            "{task}: {added_tokens:+} tokens, leaving {headroom} of {budget} for input{warning}\n"
        )
    };
    impacts.iter().map(line).collect()
}
