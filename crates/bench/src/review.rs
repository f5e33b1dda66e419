//! How long a review takes when the model answers at once: the whole `adl review` against the
//! start of Node, and `repo-context review` in a large repository against one `git grep`.

use std::path::{Path, PathBuf};
use std::process::Command;

use adl_fake_provider::{FakeProvider, Response};
use adl_git::Repo;
use anyhow::{Context, Result, ensure};

use crate::tools::median_times;
use crate::{history, tools};

const DIFF_BYTES: usize = 30_000;
const LARGE_FILES: usize = 20_000;
const APPROVAL: &str = r#"{"summary": "A change.", "verdict": "APPROVE", "risks": [
    {"axis": "robustness", "risk": "the input may be empty"},
    {"axis": "side_effects", "risk": "a caller may be missed"}]}"#;

/// Time `adl review` of a 30 KB diff, and `repo-context review` among 20,000 files
#[derive(clap::Args)]
pub struct Args {
    /// Repositories of about 500 files; the large one is made of copies of each
    #[arg(required = true)]
    repositories: Vec<PathBuf>,
}

pub fn run(args: &Args) -> Result<()> {
    for path in &args.repositories {
        let folder = tempfile::tempdir()?;
        let (source, clone) = (path.to_string_lossy(), folder.path().join("clone"));
        Repo::here().bytes(["clone", "--quiet", "--shared", &source, &clone.to_string_lossy()])?;
        let repo = Repo::at(clone);
        let (base, head, diff) = change(&repo)?;
        repo.bytes(["checkout", "--quiet", "-B", "change", &head])?;
        let files = repo.tree(&head)?.len();
        println!("{}: {files} files, a diff of {} bytes", path.display(), diff.len());

        let input = folder.path().join("input");
        std::fs::write(&input, diff)?;
        whole_review(&repo, &base, &input)?;
        large_repository(&repo, LARGE_FILES.div_ceil(files), &input)?;
    }
    Ok(())
}

/// The newest run of commits whose diff is a little over the wanted size.
fn change(repo: &Repo) -> Result<(String, String, Vec<u8>)> {
    let commits = history::commits(repo, 500)?;
    let mut head = commits.first().context("the repository has too few commits")?;
    for base in &commits {
        let diff = repo.diff(base, head)?;
        if diff.len() > DIFF_BYTES * 5 / 4 || !repo.is_ancestor(base, head)? {
            head = base;
        } else if diff.len() >= DIFF_BYTES {
            return Ok((base.clone(), head.clone(), diff));
        }
    }
    anyhow::bail!("no run of recent commits makes a diff of about 30 KB")
}

fn whole_review(repo: &Repo, base: &str, input: &Path) -> Result<()> {
    let model = FakeProvider::start(|_| Response::text(APPROVAL));
    let mut review = tools::command("adl")?;
    review.args(["review", "--base", base]).envs(model.env("anthropic"));
    let mut node = Command::new("node");
    node.args(["-e", "0"]).env_remove("NODE_EXTRA_CA_CERTS");
    let [review, node] = median_times([&mut review, &mut node], input, repo.dir())?;
    ensure!(!model.requests().is_empty(), "the review never called the model");
    let ratio = review.as_secs_f64() / node.as_secs_f64();
    println!("  adl review {review:.1?}, node -e 0 {node:.1?} ({ratio:.2}x)");
    Ok(())
}

fn large_repository(repo: &Repo, copies: usize, diff: &Path) -> Result<()> {
    let (mut listing, tree) = (repo.text(["ls-tree", "HEAD"])?, repo.text(["rev-parse", "HEAD:"])?);
    listing.extend((1..copies).map(|copy| format!("\n040000 tree {tree}\tcopy-{copy}")));
    let large = adl_git::run(&mut repo.command(["mktree"]), (listing + "\n").as_bytes())?;
    let commit = repo.commit_tree(&adl_git::line(&large), &["HEAD"], "Copies")?;
    repo.bytes(["update-ref", "HEAD", &commit])?;

    let (mut context, mut grep) = (tools::command("repo-context")?, Command::new("git"));
    grep.args(["grep", "-l", "-F", "return", "HEAD"]);
    let [context, grep] = median_times([context.arg("review"), &mut grep], diff, repo.dir())?;
    let (files, ratio) = (repo.tree("HEAD")?.len(), context.as_secs_f64() / grep.as_secs_f64());
    println!("  {files} files: repo-context {context:.1?}, git grep {grep:.1?} ({ratio:.2}x)");
    Ok(())
}
