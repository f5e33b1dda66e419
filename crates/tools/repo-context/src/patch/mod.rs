//! The files that a model needs to see before it writes a patch.

mod choice;
mod excerpts;
mod history;
mod named;
mod pieces;
mod query;
mod rank;
mod scan;
mod signals;
mod terms;

use adl_config::{GrowthRules, ProtectedPaths};
use adl_diff::FileDiff;
use adl_dossier::{CheckResult, Context, Evidence, Finding, Item, Plan, Span};
use adl_ecosystems::Class;
use adl_runner::{Run, unreadable};
use anyhow::Result;

use crate::tree::Tree;
use choice::choose;
use named::Place;
use rank::Ranking;

/// Files shown on their rank alone. A fix has the changed files to go by.
const RANKED_FOR_AN_ISSUE: usize = 12;
const RANKED_FOR_A_FIX: usize = 3;

pub fn for_issue(run: &Run, head: &str) -> Result<Context> {
    let item: Item = run.dossier.require("forge-call read")?;
    let comments = run.dossier.get_or_default::<Plan>()?.comments;
    let body = [item.body].into_iter().chain(comments).collect::<Vec<_>>().join("\n\n");
    let text = format!("{}\n{body}", item.title);
    let tree = Tree::of(&run.repo, head, run.load::<GrowthRules>()?.classifier()?)?;
    let ranking = Ranking::of(&run.repo, head, &tree, &item.title, &body)?;
    let protected = run.load::<ProtectedPaths>()?.all();
    let unwritable = named::unwritable(&tree, &text, |path| protected.is_protected(path));
    let context = choose(&tree, ranking, &[], RANKED_FOR_AN_ISSUE, &protected);
    Ok(Context { unwritable, ..context })
}

pub fn for_findings(run: &Run, head: &str) -> Result<Context> {
    let findings: Vec<Finding> = run.dossier.get_or_default()?;
    let diff = run.dossier.diff()?.unwrap_or_default();
    let diff = adl_diff::clean(&diff);
    let changed = adl_diff::parse(&diff).map_err(unreadable)?;
    let tree = Tree::of(&run.repo, head, run.load::<GrowthRules>()?.classifier()?)?;

    let join = |part: fn(&Finding) -> String| findings.iter().map(part).collect::<String>();
    let titles = join(|finding| format!("{}\n", finding.message));
    let mut details = join(|finding| format!("{}\n{}\n", finding.detail, finding.remedy));
    let failures = failures(run)?;
    details.extend(failures.iter().map(String::as_str));
    let mut places: Vec<Place> = findings.iter().flat_map(cited).collect();
    places.extend(hunks(&tree, &changed));
    places.retain(|place| tree.get(&place.path).is_some());

    let ranking = Ranking::of(&run.repo, head, &tree, &titles, &details)?;
    let all_located = findings.iter().all(|finding| tree.get(&finding.path).is_some());
    let ranked = if all_located && failures.is_empty() { 0 } else { RANKED_FOR_A_FIX };
    Ok(choose(&tree, ranking, &places, ranked, &run.load::<ProtectedPaths>()?.all()))
}

/// What the red checks printed, whose stacks and messages point at the code.
fn failures(run: &Run) -> Result<Vec<String>> {
    let checks = run.dossier.get_or_default::<Evidence>()?.checks;
    let red = checks.iter().filter(|check| check.result != CheckResult::Pass && !check.preexisting);
    Ok(red.map(|check| check.output() + "\n").collect())
}

fn cited(finding: &Finding) -> impl Iterator<Item = Place> {
    let quoted = finding.quotes.iter().map(|quote| Place::at(&quote.path, Some(quote.line)));
    std::iter::once(Place::at(&finding.path, finding.line)).chain(quoted)
}

/// The pull request's own changes: source, then tests, then documents.
fn hunks(tree: &Tree, changed: &[FileDiff]) -> Vec<Place> {
    let of_class =
        |class| changed.iter().filter(move |file| !file.binary && tree.class(file.path()) == class);
    let files = [Class::Src, Class::Test, Class::Docs].into_iter().flat_map(of_class);
    let places = files.flat_map(|file| {
        file.hunks.iter().map(|hunk| {
            let lines = Span { start: hunk.new_start, end: hunk.new_start + hunk.new_len };
            Place { path: file.path().to_owned(), lines: Some(lines) }
        })
    });
    places.collect()
}
