//! Has a conflicted lock file written anew by its own tool.

use adl_config::{Config, LockTool};
use adl_exec::{Author, Job, Scratch};
use adl_git::Repo;
use adl_text::paths;
use anyhow::Result;

use crate::hunks::{Conflicted, looks_like_marker};
use crate::lines::tally;
use crate::parents::Parents;
use crate::rules::Rules;
use crate::trees;

const QUOTED_BYTES: usize = 1500;

pub(crate) struct LockFile<'a> {
    pub path: &'a str,
    pub conflicted: &'a Conflicted,
    pub theirs: &'a str,
}

/// The new text, or why there is none. `tree` holds the merged manifests.
pub(crate) fn regenerate(
    repo: &Repo,
    parents: &Parents,
    tree: &str,
    file: &LockFile,
    rules: &Rules,
) -> Result<Result<String, String>> {
    let Some(tool @ LockTool { command: Some(script), .. }) = rules.lock_tool(file.path) else {
        return Ok(Err("conflicts.yaml names no tool that writes this lock file".into()));
    };
    if let Some(setting) = changed_setting(repo, parents, tool)? {
        return Ok(Err(format!(
            "its tool was not run, since the branch changes settings in {setting}"
        )));
    }
    // The defaults: the tool gets none of what the checks are granted.
    let defaults = Config::default().load()?;
    let mut scratch = match Scratch::open(repo, "lock-files", &defaults, Author::ModelOrStranger) {
        Ok(scratch) => scratch,
        Err(error) => return Ok(Err(format!("its tool was not run: {error:#}"))),
    };
    let (folder, seconds) = (paths::split(file.path).0, rules.config.lock_timeout_seconds);
    let job =
        Job { script: &script.0, folder, seconds, output_bytes: QUOTED_BYTES, ..Job::default() };
    let mut said = String::new();
    // First with both sides' updates wherever they do not clash, so that none is undone.
    for start in [file.conflicted.join(|sides| sides.theirs.clone()), file.theirs.to_owned()] {
        let tree = trees::with_files(repo, tree, &[(file.path.to_owned(), Some(start))])?;
        scratch.checkout(&repo.commit_tree(&tree, &[], "Lock")?)?;
        let finished = scratch.run(&job)?.finished;
        let Some(status) = finished.status else {
            return Ok(Err(format!("`{}` timed out", script.0)));
        };
        if status.success() {
            // Through git, which undoes the line ends of the checkout.
            let written = format!("{}:{}", scratch.snapshot_of(&[file.path])?, file.path);
            let text = trees::text(&mut repo.objects()?, &written)?;
            let text = text.filter(|text| !text.lines().any(looks_like_marker));
            return Ok(text.ok_or_else(|| format!("`{}` left no usable file", script.0)));
        }
        said = format!("{}\n{}", finished.stdout.text().trim(), finished.stderr.text().trim());
    }
    Ok(Err(format!("`{}` failed: {}", script.0, adl_secrets::redact(said.trim()))))
}

/// A file in which the branch could point the tool at another registry, or at a program to run.
fn changed_setting(repo: &Repo, parents: &Parents, tool: &LockTool) -> Result<Option<String>> {
    let (settings, mut objects) = (adl_ecosystems::glob_set(&tool.settings)?, repo.objects()?);
    for path in repo.changed_paths(&parents.fork, &parents.ours)? {
        // A file system that ignores case would find `.NPMRC` too.
        if settings.is_match(&path) || settings.is_match(path.to_lowercase()) {
            return Ok(Some(path));
        }
        if let Some(words) = tool.setting_words.get(paths::name_of(&path)) {
            let mut marked_lines = |commit: &str| {
                let mut lines = tally(
                    &trees::text(&mut objects, &format!("{commit}:{path}"))?.unwrap_or_default(),
                );
                lines.retain(|line, _| words.iter().any(|word| line.contains(word)));
                anyhow::Ok(lines)
            };
            if marked_lines(&parents.fork)? != marked_lines(&parents.ours)? {
                return Ok(Some(path));
            }
        }
    }
    Ok(None)
}
