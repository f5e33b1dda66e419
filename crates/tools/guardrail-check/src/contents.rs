//! Each file's whole contents: the old side from the repository, the new one rebuilt from the hunks.

use adl_diff::{FileDiff, LineKind, Status};
use adl_ecosystems::protected;
use adl_git::Objects;
use anyhow::{Context, Result, bail};

/// A file's contents before and after, or why they are not known. An absent side is empty.
pub(crate) type Contents = Result<(Vec<u8>, Vec<u8>), String>;

const NO_REPOSITORY: &str = "the files around this diff cannot be read: this is not a git repository\n  \
    help: run it in the diff's repository, or pass --diff-only to check the hunks alone";

/// `commit` is the one that the diff leads to, if that is known.
pub(crate) fn load(
    files: &[FileDiff],
    objects: Option<&mut Objects>,
    commit: Option<&str>,
) -> Result<Vec<Contents>> {
    let Some(objects) = objects else {
        let unknown = || Ok(Err("only the diff was read, not the whole file".into()));
        return files.iter().map(|file| from_diff_alone(file).unwrap_or_else(unknown)).collect();
    };
    objects.read("HEAD").ok().context(NO_REPOSITORY)?;
    let contents = |file: &FileDiff| {
        if let Some(contents) = from_diff_alone(file) {
            return contents;
        }
        let old = file.old_blob.map(|id| objects.read(id)).transpose()?.flatten();
        match old.filter(|old| old.is_blob) {
            Some(old) => rebuilt(file, old.bytes),
            None => by_path(file, objects, commit),
        }
    };
    files.iter().map(contents).collect()
}

fn from_diff_alone(file: &FileDiff) -> Option<Result<Contents>> {
    if let Some(hidden) = file.hidden {
        return Some(Ok(Err(format!("it is never shown ({})", hidden.reason()))));
    }
    if file.binary {
        return Some(Ok(Err("git shows it as binary".into())));
    }
    let is_special =
        [file.old_mode, file.new_mode].into_iter().flatten().any(|mode| !mode.is_regular());
    match file.status {
        _ if is_special => Some(Ok(Ok(Default::default()))),
        Status::Modified if file.hunks.is_empty() => Some(Ok(Ok(Default::default()))),
        Status::Added => Some(rebuilt(file, Vec::new())),
        // `git diff -D` leaves a deleted file's lines out.
        Status::Deleted if file.removed > 0 => {
            let lines = file.lines().filter(|line| line.kind == LineKind::Removed);
            let old = lines.flat_map(|line| [line.text, b"\n"]).collect::<Vec<_>>().concat();
            Some(Ok(Ok((old, Vec::new()))))
        }
        _ => None,
    }
}

fn rebuilt(file: &FileDiff, old: Vec<u8>) -> Result<Contents> {
    match file.rebuild(&old) {
        Ok(_) if file.status == Status::Deleted => Ok(Ok((old, Vec::new()))),
        Ok(new) => Ok(Ok((old, new))),
        Err(mismatch) => bail!(
            "{mismatch}\n  help: make the diff again without -w, -b or text conversion, or pass --diff-only"
        ),
    }
}

/// For a section with no usable blob id, as `diff -u` and a pure rename give: the version that its hunks fit.
fn by_path(file: &FileDiff, objects: &mut Objects, commit: Option<&str>) -> Result<Contents> {
    let old_path = file.old_path.as_deref().unwrap_or_default();
    // `HEAD` comes before the index, which only git can read.
    let places = commit.map_or(vec!["HEAD", ":0"], |commit| vec![commit]);
    let unchanged =
        places.iter().filter(|_| file.hunks.is_empty()).map(|at| format!("{at}:{}", file.path()));
    for name in unchanged.chain([format!(":0:{old_path}"), format!("HEAD:{old_path}")]) {
        let is_in_repository =
            protected::unsafe_reason(old_path).or(protected::unsafe_reason(file.path())).is_none();
        if !is_in_repository {
            return Ok(Err("the path is unsafe".into()));
        }
        if let Some(Ok(contents)) =
            objects.read(name)?.filter(|object| object.is_blob).map(|old| rebuilt(file, old.bytes))
        {
            return Ok(contents);
        }
    }
    if file.hunks.is_empty() {
        return Ok(Err("the repository does not have this file".into()));
    }
    bail!(
        "this repository does not have the version of {old_path:?} that the diff changes\n  \
         help: fetch the commit that the diff is against, or pass --diff-only to check the hunks alone"
    )
}
