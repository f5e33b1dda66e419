//! Given a real issue, does the first prompt show the lines that the maintainers' fix changed?

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};

use adl_diff::{FileDiff, Line, LineKind};
use adl_dossier::{Context, Coverage, Dossier, Item, Prompt, Range};
use adl_git::Repo;
use anyhow::{Context as _, Result};
use serde::Deserialize;
use tempfile::TempDir;

use crate::share::share;
use crate::tools;

/// A large budget and a small one.
const PROVIDERS: [&str; 2] = ["anthropic", "groq"];

/// Measure how often the first prompt shows a real issue's fix
#[derive(clap::Args)]
pub struct Args {
    /// A JSON list of instances in SWE-bench's format
    instances: PathBuf,
    /// Where each repository is, such as clones/{owner}/{name}
    clones: String,
    /// Print a line for each instance too
    #[arg(long)]
    each: bool,
}

#[derive(Deserialize)]
struct Instance {
    instance_id: String,
    repo: String,
    base_commit: String,
    problem_statement: String,
    patch: String,
}

#[derive(Clone, Copy, Debug)]
struct Measured {
    /// The place of the first changed file among those that were chosen.
    place: Option<usize>,
    /// For each provider: whether the fix is visible, and the prompt's tokens.
    prompts: [(bool, u64); 2],
}

pub fn run(args: &Args) -> Result<()> {
    let text = std::fs::read(&args.instances).context("cannot read the instances")?;
    let mut by_repository: BTreeMap<String, Vec<Measured>> = BTreeMap::new();
    for instance in serde_json::from_slice::<Vec<Instance>>(&text)? {
        let (owner, name) = instance.repo.split_once('/').context("a repo is not owner/name")?;
        let clone = args.clones.replace("{owner}", owner).replace("{name}", name);
        let measured = measure(&instance, clone.as_ref()).context(instance.instance_id.clone())?;
        if args.each {
            println!("{} {measured:?}", instance.instance_id);
        }
        by_repository.entry(instance.repo).or_default().push(measured);
    }
    println!("| Repository | Top 1 | Top 5 | Visible | Median tokens | On Groq | Median tokens |");
    println!("|---|--:|--:|--:|--:|--:|--:|");
    by_repository.iter().for_each(|(name, all)| print_row(name, all));
    print_row("all", &by_repository.into_values().flatten().collect::<Vec<_>>());
    Ok(())
}

fn print_row(name: &str, all: &[Measured]) {
    let rate = |holds: &dyn Fn(&Measured) -> bool| {
        share(all.iter().filter(|it| holds(it)).count(), all.len())
    };
    let [top_1, top_5] = [1, 5].map(|top| rate(&|it| it.place.is_some_and(|place| place < top)));
    let [large, small] = [0, 1].map(|provider| {
        let mut tokens: Vec<u64> = all.iter().map(|it| it.prompts[provider].1).collect();
        tokens.sort_unstable();
        let median = tokens.get(tokens.len() / 2).unwrap_or(&0);
        format!("{} | {median}", rate(&|it| it.prompts[provider].0))
    });
    println!("| {name} | {top_1} | {top_5} | {large} | {small} |");
}

fn measure(instance: &Instance, clone: &Path) -> Result<Measured> {
    let text = &instance.problem_statement;
    let (title, body) = text.split_once('\n').unwrap_or((text, ""));
    let mut dossier = Dossier::default();
    dossier.set(&Item { title: title.into(), body: body.into(), ..Item::default() });
    dossier.set(&Range { head: instance.base_commit.clone(), ..Range::default() });
    let clone = as_of(clone, &instance.base_commit)?;
    let tool = |name: &str, provider: &str, dossier: &Dossier| {
        let mut command = tools::command(name)?;
        command.arg("generation").current_dir(&clone).env("AI_PROVIDER", provider);
        anyhow::Ok(Dossier::parse(&adl_git::run(&mut command, &serde_json::to_vec(dossier)?)?)?)
    };
    let dossier = tool("repo-context", PROVIDERS[0], &dossier)?;
    let changed = adl_diff::parse(instance.patch.as_bytes())?;
    let chosen = dossier.require::<Context>("repo-context")?.files;
    let place = chosen.iter().position(|file| changed.iter().any(|it| it.path() == file.path));
    let mut prompts = [(false, 0); 2];
    for (provider, measured) in PROVIDERS.iter().zip(&mut prompts) {
        let fitted = tool("prompt-fit", provider, &dossier)?;
        let coverage: Coverage = fitted.require("prompt-fit")?;
        let tokens = fitted.require::<Vec<Prompt>>("prompt-fit")?.iter().map(|it| it.tokens).sum();
        *measured = (changed.iter().all(|file| is_visible(file, &coverage)), tokens);
    }
    Ok(Measured { place, prompts })
}

/// A repository whose default branch is at `commit`, and so has the instructions of that day.
fn as_of(clone: &Path, commit: &str) -> Result<TempDir> {
    let (folder, objects) = (tempfile::tempdir()?, Repo::at(clone).common_dir()?.join("objects"));
    let repo = Repo::apart(folder.path());
    repo.bytes(["init", "--quiet", "--template=", "--initial-branch=main"])?;
    let alternates = folder.path().join(".git/objects/info/alternates");
    std::fs::write(alternates, std::path::absolute(objects)?.as_os_str().as_encoded_bytes())?;
    repo.bytes(["update-ref", "HEAD", commit])?;
    Ok(folder)
}

/// Every removed line is shown and, for each insertion, the nearest non-blank line above or below.
fn is_visible(file: &FileDiff, coverage: &Coverage) -> bool {
    let Some(path) = &file.old_path else { return true };
    let excerpts = coverage.excerpts.iter().filter(|it| it.path == *path);
    let spans: Vec<_> = excerpts.flat_map(|it| &it.spans).collect();
    let is_shown = |line: &Line| {
        let has = |number| spans.iter().any(|span| (span.start..=span.end).contains(&number));
        coverage.shown.contains(path) || line.old_line.is_some_and(has)
    };
    let is_anchor = |line: &&Line| line.old_line.is_some() && !line.text.trim_ascii().is_empty();
    file.hunks.iter().all(|hunk| {
        let lines: Vec<Line> = hunk.lines().collect();
        lines.iter().enumerate().all(|(index, line)| match line.kind {
            LineKind::Context => true,
            LineKind::Removed => is_shown(line),
            LineKind::Added => {
                let above = lines[..index].iter().rfind(is_anchor);
                above.into_iter().chain(lines[index..].iter().find(is_anchor)).any(is_shown)
            }
        })
    })
}
