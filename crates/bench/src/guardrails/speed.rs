//! The whole tool against tree-sitter alone, both on all cores. The yardstick's files are already in memory.

use std::time::{Duration, Instant};

use adl_git::Repo;
use adl_syntax::Language;
use anyhow::{Result, ensure};
use rayon::prelude::*;

use super::language_of;

const RUNS: usize = 5;

pub(super) fn measure(repo: &Repo, oldest: &str) -> Result<()> {
    let empty_tree = repo.text(["hash-object", "-t", "tree", "/dev/null"])?;
    for (name, base) in [("the commits as one diff", oldest), ("every file as new", &empty_tree)] {
        let diff = repo.diff(base, "HEAD")?;
        let files = adl_diff::parse(&diff)?;
        let mut objects = repo.objects()?;
        let mut sources = Vec::new();
        for file in files.iter().filter(|file| language_of(file.path()).is_some()) {
            for blob in [file.old_blob, file.new_blob].into_iter().flatten() {
                sources.extend(Language::of(file.path()).zip(objects.read(blob)?));
            }
        }
        let (mut bare, mut whole) = (Duration::MAX, Duration::MAX);
        for _ in 0..RUNS {
            let started = Instant::now();
            sources.par_iter().with_max_len(1).for_each(|(language, source)| {
                _ = adl_syntax::bare_parse(*language, &source.bytes)
            });
            bare = bare.min(started.elapsed());
            let started = Instant::now();
            let output = adl_git::output(
                crate::tools::command("guardrail-check")?
                    .current_dir(repo.dir())
                    .args(["--only", "--exit-zero"]),
                &diff,
            )?;
            whole = whole.min(started.elapsed());
            ensure!(
                output.status.success(),
                "guardrail-check failed: {}",
                String::from_utf8_lossy(&output.stderr)
            );
        }
        let ratio = whole.as_secs_f64() / bare.as_secs_f64();
        println!(
            "{name}: {} files, {} parses: bare parse {bare:.0?}, guardrail-check {whole:.0?}, {ratio:.2} times (best of {RUNS})",
            files.len(),
            sources.len()
        );
    }
    Ok(())
}
