//! `conflict-merge`: resolves what it can, and says what is left for the model or for a person.

use adl_dossier::{Merge, MergeFile, Plan, Resolver, StopCode};
use adl_git::Repo;
use adl_runner::{Gate, Run, unreadable};
use anyhow::Result;

use crate::attempt::{self, ConflictedFile, Progress};
use crate::hunks::Conflicted;
use crate::lock_files::{self, LockFile};
use crate::parents::Parents;
use crate::rules::Rules;
use crate::{answers, conclude, renumber, trees};

const SUBJECTS: &str = "--max-count=8";
const FORBIDDEN: &str = "its tool would act on someone else's manifest; pass --run-checks";

pub(crate) fn run(run: &mut Run) -> Result<Gate> {
    let Some(parents) = Parents::of(run)? else {
        let why = "the branches have no common history here; in a shallow clone, fetch more of it";
        return Ok(run.refuse(StopCode::Unresolved, why));
    };
    if parents.fork == parents.theirs {
        return Ok(run.skip(StopCode::NothingToDo, "the branch already has all of its base"));
    }
    let rules = Rules::load(run.config()?).map_err(unreadable)?;
    let repo = Repo::at(run.repo.common_dir()?);
    let renumbered = renumber::branch(&repo, &parents, &rules)?;
    let mut attempt = attempt::merge(&repo, &renumbered.commit, &parents.theirs, &rules)?;
    keep_from_model(&mut attempt.files, &rules);

    let mut tree = attempt.tree;
    if !attempt.files.iter().any(|file| matches!(file.progress, Progress::Person(_))) {
        let forbidden = run.dossier.get_or_default::<Plan>()?.checks_forbidden;
        tree = write(&repo, &tree, &attempt.files)?;
        for file in &mut attempt.files {
            let Progress::Lock(conflicted) = &file.progress else { continue };
            let lock = LockFile { path: &file.path, conflicted, theirs: &file.versions.theirs };
            let text = match forbidden {
                true => Err(FORBIDDEN.into()),
                false => lock_files::regenerate(&repo, &parents, &tree, &lock, &rules)?,
            };
            let resolved = |text| Progress::Resolved { by: "lock file".into(), text };
            file.progress = text.map_or_else(Progress::Person, resolved);
            tree = write(&repo, &tree, std::slice::from_ref(file))?;
        }
    }

    let conflicts = attempt.files.iter().flat_map(|file| [&file.path, &file.incoming]);
    let mut merge = Merge {
        incoming: parents.theirs.clone(),
        signature: adl_text::digest(conflicts),
        files: attempt.files.into_iter().map(report).collect(),
        ..Merge::default()
    };
    let moved = renumbered.new_paths.into_iter();
    merge.files.extend(moved.map(|path| MergeFile {
        path,
        resolver: Resolver::Rules("renumbered".into()),
        ..<_>::default()
    }));
    let open: Vec<&str> =
        merge.files.iter().filter(|file| !file.hunks.is_empty()).map(|file| &*file.path).collect();
    if open.is_empty() || !conclude::problems(&merge).is_empty() {
        return conclude::merge(run, &parents, merge, &tree);
    }
    let subjects = |tip: &str| subjects(&repo, &format!("{}..{tip}", parents.fork), &open);
    let (our_subjects, their_subjects) = (subjects(&parents.ours)?, subjects(&parents.theirs)?);
    run.dossier.set(&Merge { our_subjects, their_subjects, tree, ..merge });
    Ok(Gate::Passed)
}

/// The subjects of the latest commits in `range` that touch these paths.
fn subjects(repo: &Repo, range: &str, paths: &[&str]) -> Result<Vec<String>> {
    let log = ["--literal-pathspecs", "log", "--no-merges", "--format=%s", SUBJECTS, range, "--"];
    let listing = repo.text(log.iter().chain(paths))?;
    Ok(listing.lines().map(|line| adl_text::escape::clip(line, 120).into_owned()).collect())
}

fn keep_from_model(files: &mut [ConflictedFile], rules: &Rules) {
    let open = files.iter().filter(|file| matches!(file.progress, Progress::Open(_))).count();
    let most = rules.config.model.max_files;
    for file in files {
        let Progress::Open(conflicted) = &file.progress else { continue };
        let why = if let Some(reason) = rules.protected.reason(&file.path) {
            format!("it is {reason}, which a model may not edit")
        } else if holds_secret(conflicted) {
            "the conflict holds a secret, which a model may not see".into()
        } else if open > most {
            format!("the model is asked about at most {most} files, and this merge leaves {open}")
        } else {
            continue;
        };
        file.progress = Progress::Person(why);
    }
}

/// The model would see it redacted, and write that back.
fn holds_secret(conflicted: &Conflicted) -> bool {
    let mut sides = conflicted.conflicts().flat_map(|sides| [&sides.ours, &sides.theirs]);
    sides.any(|side| adl_secrets::redact(side) != **side)
}

fn write(repo: &Repo, tree: &str, files: &[ConflictedFile]) -> Result<String> {
    let text = |file: &ConflictedFile| match &file.progress {
        Progress::Resolved { text, .. } => Some((file.path.clone(), Some(text.clone()))),
        Progress::Open(conflicted) => Some((file.path.clone(), Some(conflicted.with_markers()))),
        Progress::Lock(_) | Progress::Person(_) => None,
    };
    trees::with_files(repo, tree, &files.iter().filter_map(text).collect::<Vec<_>>())
}

fn report(ConflictedFile { path, progress, .. }: ConflictedFile) -> MergeFile {
    let file = MergeFile { path, ..MergeFile::default() };
    match progress {
        Progress::Resolved { by, .. } => MergeFile { resolver: Resolver::Rules(by), ..file },
        Progress::Open(conflicted) => MergeFile { hunks: answers::questions(&conflicted), ..file },
        Progress::Person(problem) => MergeFile { problem, ..file },
        Progress::Lock(_) => file,
    }
}
