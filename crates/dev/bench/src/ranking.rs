//! `repo-context generation` against plain BM25: given a commit's message without its file names,
//! is a source file that the commit changed among the first five?

use std::collections::{BTreeSet, HashMap};
use std::path::PathBuf;

use adl_dossier::{Context, Dossier, Item, Range};
use adl_ecosystems::{Class, by_convention};
use adl_git::Repo;
use adl_syntax::Language;
use anyhow::Result;

use crate::{history, tools};

const TOP: usize = 5;
/// A wider commit would be found by luck.
const MOST_CHANGED: usize = 5;
const FEWEST_WORDS: usize = 3;

/// Compare repo-context's ranking of files with plain BM25, on real commits
#[derive(clap::Args)]
pub struct Args {
    #[arg(required = true)]
    repositories: Vec<PathBuf>,
    /// How many commits to measure in each repository
    #[arg(long, default_value_t = 100)]
    commits: usize,
}

struct Case {
    parent: String,
    title: String,
    body: String,
    changed: Vec<String>,
}

pub fn run(args: &Args) -> Result<()> {
    println!(
        "| Repository | Source files | Commits | BM25 | repo-context |\n|---|--:|--:|--:|--:|"
    );
    let (mut all_cases, mut all_plain, mut all_ours) = (0, 0, 0);
    let percent = |hits: usize, cases: usize| format!("{:.1}%", 100.0 * hits as f64 / cases as f64);
    for path in &args.repositories {
        let repo = Repo::at(path);
        let (mut cases, mut plain, mut ours, mut bm25) = (0, 0, 0, Bm25::default());
        for commit in history::commits(&repo, 30 * args.commits)? {
            let Some(case) = case(&repo, &commit)? else { continue };
            let finds =
                |ranked: Vec<String>| ranked.iter().take(TOP).any(|p| case.changed.contains(p));
            plain += usize::from(finds(bm25.rank(&repo, &case)?));
            ours += usize::from(finds(by_repo_context(&repo, &case)?));
            cases += 1;
            if cases == args.commits {
                break;
            }
        }
        let files = repo.tree("HEAD")?.iter().filter(|e| is_source(&e.path.to_string())).count();
        let (plain_share, our_share) = (percent(plain, cases), percent(ours, cases));
        println!("| {} | {files} | {cases} | {plain_share} | {our_share} |", path.display());
        (all_cases, all_plain, all_ours) = (all_cases + cases, all_plain + plain, all_ours + ours);
    }
    let (plain, ours) = (percent(all_plain, all_cases), percent(all_ours, all_cases));
    println!("| all | | {all_cases} | {plain} | {ours} |");
    Ok(())
}

fn is_source(path: &str) -> bool {
    Language::of(path).is_some() && by_convention(path) == Class::Src
}

fn case(repo: &Repo, commit: &str) -> Result<Option<Case>> {
    let modified = repo.text(["diff-tree", "-r", "--name-only", "--diff-filter=M", commit])?;
    let changed: Vec<String> =
        modified.lines().filter(|p| is_source(p)).map(str::to_owned).collect();
    if !(1..=MOST_CHANGED).contains(&changed.len()) {
        return Ok(None);
    }
    let shown = repo.text(["show", "--no-patch", "--format=%P%n%B", commit])?;
    let mut lines = shown.lines().filter(|line| !line.to_lowercase().contains("-by: "));
    let parent = lines.next().unwrap_or_default().to_owned();
    let title = lines.next().map(without_file_names).unwrap_or_default();
    let body = lines.map(without_file_names).collect::<Vec<_>>().join("\n");
    let says_something = title.split_whitespace().count() >= FEWEST_WORDS;
    Ok(says_something.then_some(Case { parent, title, body, changed }))
}

/// Drops every word that holds the name of a source file, its folders included.
fn without_file_names(line: &str) -> String {
    let names_a_file = |word: &str| {
        let mut names = word.split(|c: char| !c.is_alphanumeric() && c != '.');
        names.any(|name| Language::of(name.trim_end_matches('.')).is_some())
    };
    line.split_whitespace().filter(|word| !names_a_file(word)).collect::<Vec<_>>().join(" ")
}

fn by_repo_context(repo: &Repo, case: &Case) -> Result<Vec<String>> {
    let mut dossier = Dossier::default();
    dossier.set(&Item { title: case.title.clone(), body: case.body.clone(), ..Item::default() });
    dossier.set(&Range { head: case.parent.clone(), ..Range::default() });
    let mut command = tools::command("repo-context")?;
    command.arg("generation").current_dir(repo.dir());
    let json = adl_git::run(&mut command, &serde_json::to_vec(&dossier)?)?;
    let context: Context = Dossier::parse(&json)?.require("repo-context")?;
    Ok(context.files.into_iter().map(|file| file.path).collect())
}

/// BM25 (k1 = 1.2, b = 0.75) over the path and the text of source files alone, with identifiers
/// split into words.
#[derive(Default)]
struct Bm25 {
    by_blob: HashMap<String, Counted>,
}

#[derive(Default)]
struct Counted {
    counts: HashMap<String, f64>,
    length: f64,
}

impl Bm25 {
    fn rank(&mut self, repo: &Repo, case: &Case) -> Result<Vec<String>> {
        let mut sources = repo.tree(&case.parent)?;
        sources.retain(|entry| entry.is_regular() && is_source(&entry.path.to_string()));
        let unread: Vec<_> = sources.iter().filter(|e| !self.by_blob.contains_key(&e.id)).collect();
        let ids: Vec<&str> = unread.iter().map(|entry| entry.id.as_str()).collect();
        repo.objects()?.read_each(&ids, |index, blob| {
            let text = blob.map(|blob| blob.bytes).unwrap_or_default();
            let mut counted = Counted::default();
            for word in words(&format!("{} {}", unread[index].path, String::from_utf8_lossy(&text)))
            {
                *counted.counts.entry(word).or_default() += 1.0;
                counted.length += 1.0;
            }
            self.by_blob.insert(ids[index].to_owned(), counted);
        })?;

        let files: Vec<&Counted> = sources.iter().map(|entry| &self.by_blob[&entry.id]).collect();
        let total = files.len() as f64;
        let mean_length = files.iter().map(|file| file.length).sum::<f64>() / total;
        let mut scored: Vec<_> =
            sources.iter().map(|entry| (0.0, entry.path.to_string())).collect();
        for word in BTreeSet::from_iter(words(&format!("{} {}", case.title, case.body))) {
            let holders =
                files.iter().filter(|file| file.counts.contains_key(&word)).count() as f64;
            let rarity = (1.0 + (total - holders + 0.5) / (holders + 0.5)).ln();
            for (file, (score, _)) in files.iter().zip(&mut scored) {
                let count = file.counts.get(&word).unwrap_or(&0.0);
                *score +=
                    rarity * count / (count + 1.2 * (0.25 + 0.75 * file.length / mean_length));
            }
        }
        scored.sort_by(|one: &(f64, _), other| other.0.total_cmp(&one.0));
        Ok(scored.into_iter().map(|(_, path)| path).collect())
    }
}

fn words(text: &str) -> Vec<String> {
    let (mut spaced, mut previous) = (String::new(), ' ');
    for letter in text.chars() {
        if previous.is_lowercase() && letter.is_uppercase() {
            spaced.push(' ');
        }
        spaced.push(if letter.is_alphanumeric() { letter.to_ascii_lowercase() } else { ' ' });
        previous = letter;
    }
    spaced.split_whitespace().map(str::to_owned).collect()
}
