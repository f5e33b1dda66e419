//! The JUnit or TAP files that a check names in `report`.

use std::collections::BTreeMap;
use std::os::unix::fs::MetadataExt;
use std::path::{Path, PathBuf};

use anyhow::Result;

use super::folder::Folder;
use super::results::{Session, TestResult};
use super::{files, junit, tap};

/// Each matching file, with the time of its last change, which no program can set.
pub(super) type Stamps = BTreeMap<PathBuf, (i64, i64)>;

pub(super) fn stamps(root: &Path, pattern: &str) -> Result<Stamps> {
    let pattern = pattern.trim_start_matches("./");
    let glob = adl_ecosystems::glob_set(&[format!("/{pattern}")])?;
    let fixed: PathBuf =
        pattern.split('/').take_while(|it| !it.contains(['*', '?', '[', '{'])).collect();
    let stamped = |path: PathBuf| {
        let about = path.symlink_metadata().ok()?;
        glob.is_match(path.strip_prefix(root).ok()?)
            .then(|| (path, (about.ctime(), about.ctime_nsec())))
    };
    Ok(files::below(&root.join(fixed)).into_iter().filter_map(stamped).collect())
}

/// One session, which is unfinished unless this run wrote a file and all that it wrote are whole.
pub(super) fn read(folder: &Folder, pattern: &str, before: &Stamps) -> Result<Session> {
    let mut written = stamps(folder.root(), pattern)?;
    written.retain(|path, stamp| before.get(path) != Some(stamp));
    let mut session = Session { is_finished: !written.is_empty(), ..Session::default() };
    for path in written.keys() {
        let text = files::read(path).unwrap_or_default();
        let (tests, is_whole) = match junit::read(&text) {
            Some(cases) => (cases.into_iter().map(|case| result(folder, case)).collect(), true),
            None if adl_text::without_bom(&text).trim_start().starts_with('<') => {
                (Vec::new(), false)
            }
            None => tap::read(&text),
        };
        session.tests.extend(tests);
        session.is_finished &= is_whole;
    }
    Ok(session)
}

fn result(folder: &Folder, case: junit::Case) -> TestResult {
    let mut places = case.file.iter().chain([&case.class]).map(|it| folder.root().join(it));
    let file = places.find(|path| path.is_file()).and_then(|path| folder.relative(path));
    let title = match [Some(""), Some(&*case.name), file.as_deref()].contains(&Some(&case.class)) {
        true => case.name.clone(),
        false => format!("{}::{}", case.class, case.name),
    };
    let function = case.name.split('[').next().unwrap_or_default();
    TestResult::new(file, &title, function, case.outcome).saying(case.message)
}
