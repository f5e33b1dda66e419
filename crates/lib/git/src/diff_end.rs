//! Tells by the blob ids whether a diff from elsewhere was cut inside its last line.

use adl_diff::{FileDiff, LineKind};
use anyhow::{Result, bail};
use bstr::ByteSlice;

use crate::{Objects, Repo, run};

impl Repo {
    /// Fails if the last line is only the start of the file's real one. If it is proven whole and
    /// lacks only its line end, as after `$(git diff)`, that is added. The parser judges the rest.
    pub fn check_diff_end(&self, diff: &mut Vec<u8>) -> Result<()> {
        let start = diff.rfind("\ndiff --git ").map_or(0, |at| at + 1);
        let lacks_end = !diff.ends_with(b"\n");
        let section = [&diff[start..], if lacks_end { b"\n" } else { b"" }].concat();
        let section = adl_diff::clean(&section);
        let Some(file) = adl_diff::parse(&section).ok().and_then(|mut files| files.pop()) else {
            return Ok(());
        };
        let Some(last) = file.lines().last().filter(|_| section.ends_with(file.raw)) else {
            return Ok(());
        };
        let mut objects = self.objects().ok();
        let (real, number) = match last.kind {
            LineKind::Added => (self.new_side(&mut objects, &file), last.new_line),
            _ => (blob(&mut objects, file.old_blob), last.old_line),
        };
        let real = real
            .as_ref()
            .zip(number)
            .and_then(|(real, number)| real.lines().nth((number as usize).checked_sub(1)?));
        // Editors strip spaces from the ends of lines.
        match real.and_then(|real| real.strip_prefix(last.text.trim_ascii_end())) {
            Some(rest) if !rest.trim_ascii().is_empty() => bail!(
                "the diff ends inside line {} of {:?}\n  help: it was cut off; produce it again with `git diff`",
                number.unwrap_or_default(),
                file.path()
            ),
            Some(_) if lacks_end => diff.push(b'\n'),
            _ => {}
        }
        Ok(())
    }

    /// The content that has the section's new blob id: as rebuilt, in the work tree or in git.
    fn new_side(&self, objects: &mut Option<Objects>, file: &FileDiff) -> Option<Vec<u8>> {
        let id = file.new_blob?;
        let has_id = |content: &Vec<u8>| {
            let hashed = run(&mut self.command(["hash-object", "--stdin"]), content);
            hashed.is_ok_and(|hash| hash.starts_with_str(id))
        };
        let in_work_tree = || {
            let is_inside = !file.path().split('/').any(|name| matches!(name, "" | ".."));
            let path = self.top_level().ok().filter(|_| is_inside)?.join(file.path());
            path.symlink_metadata().ok()?.is_file().then(|| std::fs::read(path).ok())?
        };
        let rebuilt = file.rebuild(&blob(objects, file.old_blob).unwrap_or_default()).ok();
        rebuilt
            .filter(has_id)
            .or_else(|| in_work_tree().filter(has_id))
            .or_else(|| blob(objects, Some(id)))
    }
}

fn blob(objects: &mut Option<Objects>, id: Option<&str>) -> Option<Vec<u8>> {
    let found = objects.as_mut()?.read(id?).ok()??;
    found.is_blob.then_some(found.bytes)
}
