//! `diff-budget` against `git apply --numstat`: the same counts for every file.

use std::path::Path;

use adl_dossier::{Dossier, Growth};
use adl_git::Repo;
use anyhow::{Result, ensure};
use bstr::ByteSlice;

use crate::history::{self, History};
use crate::tools;

pub fn run(args: &History) -> Result<()> {
    // Inside a repository `git apply` leaves out what is not under the working directory.
    let outside = tempfile::tempdir()?;
    let mut wrong = 0;
    for path in &args.repositories {
        let repo = Repo::at(path);
        let (mut commits, mut files, mut differing) = (0, 0, 0);
        for commit in history::commits(&repo, args.commits)? {
            let diff = repo.bytes(["diff-tree", "-r", "-p", "-M", "-C", &commit])?;
            if !diff.is_empty() {
                let expected = by_git(&diff, outside.path())?;
                (commits, files) = (commits + 1, files + expected.len());
                if by_diff_budget(&diff, path)? != expected {
                    println!("{commit} differs");
                    differing += 1;
                }
            }
        }
        println!(
            "{}: {commits} commits, {files} files, {differing} commits differ",
            path.display()
        );
        wrong += differing;
    }
    let large = history::patches(&args.repositories, history::LARGE_DIFF_BYTES)?;
    ensure!(
        by_diff_budget(&large, outside.path())? == by_git(&large, outside.path())?,
        "the large diff differs"
    );
    ensure!(wrong == 0, "{wrong} commits differ");
    Ok(())
}

fn by_git(diff: &[u8], folder: &Path) -> Result<Vec<String>> {
    let listing = adl_git::run(&mut Repo::at(folder).command(["apply", "--numstat", "-z"]), diff)?;
    Ok(adl_git::records(&listing).map(|record| record.to_str_lossy().into_owned()).collect())
}

fn by_diff_budget(diff: &[u8], folder: &Path) -> Result<Vec<String>> {
    let json =
        adl_git::run(tools::command("diff-budget")?.arg("--only").current_dir(folder), diff)?;
    let growth: Growth = Dossier::parse(&json)?.require("diff-budget")?;
    let rows = growth.files.iter().map(|file| match file.binary {
        true => format!("-\t-\t{}", file.path),
        false => format!("{}\t{}\t{}", file.added, file.removed, file.path),
    });
    Ok(rows.collect())
}
