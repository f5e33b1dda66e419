//! The two prompts that ask for a patch.

use adl_dossier::{
    Audit, AuditDecision, Context, Coverage, Finding, Growth, Item, Plan, Prompt, Range,
};
use adl_git::Tree;
use adl_runner::Run;
use anyhow::Result;

use super::Inputs;
use crate::allot::Slot;
use crate::blocks::{Block, Blocks, Cut};
use crate::changes::{Change, with_changes};
use crate::files::{File, Files};
use crate::sections;
use crate::untrusted::{label, prose};

pub(super) fn generation(
    Inputs { run, frame, plan, context, .. }: &Inputs,
) -> Result<(Prompt, Coverage)> {
    run.dossier.require::<Item>("forge-call read")?;
    let slots = [
        Slot::new("item", 0.2, sections::item(&run.dossier)?),
        Slot::new("notes", 0.08, sections::notes(context, true)),
        Slot::new("files", 0.43, Files::new(files(run, plan, context)?, frame.budget)),
        Slot::new("notes", 0.06, sections::instructions(context)),
        Slot::new("notes", 0.0, sections::notes(context, false)),
        Slot::new("paths", 0.01, paths(plan, context)),
    ];
    Ok(frame.fit(&[], &slots)?)
}

pub(super) fn autofix(inputs: &Inputs) -> Result<(Prompt, Coverage)> {
    let Inputs { run, frame, plan, context, models, .. } = inputs;
    let findings: Vec<Finding> = run.dossier.get_or_default()?;
    let (feedback, diff) = (models.autofix_feedback_ratio, models.autofix_diff_ratio);
    let rest = |share: f64| share * (1.0 - feedback - diff);
    let diff_blocks = if run.dossier.diff()?.is_some() {
        with_changes(run, |all| Ok(changes(&all)))?
    } else {
        Vec::new()
    };
    let slots = [
        Slot::new("audit", rest(0.07), drift(run.dossier.get()?)),
        Slot::new("findings", feedback, sections::findings("Findings to answer:", &findings, true)),
        Slot::new("notes", rest(0.08), sections::notes(context, true)),
        Slot::new("files", rest(0.42), Files::new(files(run, plan, context)?, frame.budget)),
        Slot::new("item", rest(0.12), sections::item(&run.dossier)?),
        Slot::new("notes", rest(0.06), sections::instructions(context)),
        Slot::new(
            "diff",
            diff,
            Blocks::even("The pull request's diff, for context only:", diff_blocks),
        ),
        Slot::new("notes", 0.0, sections::notes(context, false)),
        Slot::new("paths", 0.0, paths(plan, context)),
    ];
    let growth = growth_left(&run.dossier.get_or_default()?, run.dossier.get()?);
    Ok(frame.fit(&[("growth", growth)], &slots)?)
}

/// The model may defer a finding that does not fit. A sound audit starts the budget anew.
fn growth_left(Growth { measured, budget, grown, .. }: &Growth, audit: Option<Audit>) -> String {
    let is_renewed = audit.is_some_and(|audit| audit.verdict == AuditDecision::Sound);
    let left = |budget: i64, grown: i64| if is_renewed { budget } else { (budget - grown).max(0) };
    let (src, test) = (left(budget.src, grown.src), left(budget.test, grown.test));
    match measured {
        true => format!("Growth budget left, in net lines: source {src}, tests {test}."),
        false => String::new(),
    }
}

fn changes(changes: &[Change]) -> Vec<Block> {
    let shown = changes.iter().filter(|change| change.only_named().is_none());
    shown
        .map(|change| Block::new(change.header().trim_end(), change.hunks().concat(), Cut::Lines))
        .collect()
}

fn drift(audit: Option<Audit>) -> Blocks {
    let block = |audit: Audit| {
        let mut lines: Vec<String> =
            audit.simpler_alternative.iter().map(|design| prose(design)).collect();
        lines.extend(audit.simplify.iter().map(|path| format!("Simplify {}", label(path))));
        lines.extend(audit.untraceable.iter().map(|hunk| {
            format!(
                "Undo the change at {}:{}-{}",
                label(&hunk.path),
                hunk.span.start,
                hunk.span.end
            )
        }));
        lines.push(prose(&audit.rationale));
        let caption =
            "An audit found needless growth. Make these cuts first, then answer the findings:";
        Block::new(caption, lines.join("\n"), Cut::Prose)
    };
    Blocks::even("", audit.filter(|audit| audit.verdict == AuditDecision::Drift).map(block))
}

/// An agent reads files for itself, so it gets the likely ones by name.
fn paths(plan: &Plan, context: &Context) -> Blocks {
    let (caption, paths): (_, Vec<&String>) = match plan.agent {
        true => ("Files to look at first:", context.files.iter().map(|file| &file.path).collect()),
        false => ("Other files that you can ask for:", context.paths.iter().collect()),
    };
    let listed: String = paths.into_iter().map(|path| label(path) + "\n").collect();
    Blocks::ranked((!listed.is_empty()).then(|| Block::new(caption, listed, Cut::Lines)))
}

/// Reads the context's files from the commit under work, never from the work tree.
fn files(run: &Run, plan: &Plan, context: &Context) -> Result<Vec<File>> {
    if plan.agent || context.files.is_empty() {
        return Ok(Vec::new());
    }
    let mut tree = Tree::open(&run.repo, &run.dossier.head()?)?;
    let base_tip = run.dossier.get::<Range>()?.map(|range| range.base_tip).unwrap_or_default();
    let paths = context.files.iter().map(|file| &*file.path);
    let attributes = run.repo.attributes(&[&tree.commit, &base_tip], paths)?;
    let mut files = Vec::new();
    for wanted in &context.files {
        let path = wanted.path.clone();
        files.push(match tree.entry(&path)? {
            None => File::withheld(path, "it does not exist"),
            Some(entry) if !entry.is_regular() => File::withheld(path, "not a regular file"),
            Some(entry) => match tree.content(&entry)? {
                Some(bytes) => match attributes.of(&path).hides(&path, &bytes) {
                    Some(why) => File::withheld(path, why.reason()),
                    None => File::new(wanted, &bytes),
                },
                None => File::withheld(path, "not in this clone"),
            },
        });
    }
    Ok(files)
}
