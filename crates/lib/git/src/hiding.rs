//! Takes the files that are never shown out of a diff, before anything else reads it.

use adl_diff::{FileDiff, Hidden, LineKind};
use anyhow::Result;
use bstr::ByteSlice;

use crate::{AttributesByPath, Objects, Repo};

impl Repo {
    /// The diff with only the name left of each file that [`hides`](crate::Attributes::hides) on
    /// either side. `sides` are its base and head; a diff from elsewhere has none. What is not a
    /// diff comes back as it is, for its reader to refuse.
    pub fn hide_files(&self, diff: Vec<u8>, sides: Option<[&str; 2]>) -> Result<Vec<u8>> {
        let clean = adl_diff::clean(&diff);
        let Ok(files) = adl_diff::parse(&clean) else { return Ok(diff) };
        let attributes = self.attributes_for(&files, sides)?;
        let has_suspects = files.iter().any(may_be_secret);
        let mut objects = has_suspects.then(|| self.objects().ok()).flatten();
        let (mut shown, mut done) = (Vec::new(), 0);
        for file in files.iter().filter(|file| file.hidden.is_none()) {
            if let Some(why) = why_hidden(file, &attributes, objects.as_mut()) {
                let start = file.raw.as_ptr().addr() - clean.as_ptr().addr();
                shown.extend_from_slice(&clean[done..start]);
                shown.extend(file.without_lines(why));
                done = start + file.raw.len();
            }
        }
        if done == 0 {
            return Ok(diff);
        }
        shown.extend_from_slice(&clean[done..]);
        Ok(shown)
    }

    /// A change to `.gitattributes` can hide more, and never less, so then both sides count.
    fn attributes_for(
        &self,
        files: &[FileDiff],
        sides: Option<[&str; 2]>,
    ) -> Result<AttributesByPath> {
        let paths =
            || files.iter().flat_map(|file| [Some(file.path()), file.former_path()]).flatten();
        let changes_them = paths().any(|path| path.ends_with(".gitattributes"));
        if let Some(sides) = sides {
            return self.attributes(if changes_them { &sides } else { &sides[..1] }, paths());
        }
        let mut found = self.attributes(&[], paths())?;
        if changes_them && self.commit("HEAD").is_ok_and(|head| head.is_some()) {
            found.tighten(&self.attributes(&["HEAD"], paths())?);
        }
        Ok(found)
    }
}

fn why_hidden(
    file: &FileDiff,
    attributes: &AttributesByPath,
    objects: Option<&mut Objects>,
) -> Option<Hidden> {
    if [file.old_mode, file.new_mode].into_iter().flatten().any(|mode| !mode.is_regular()) {
        return None;
    }
    let [old, new] = contents(file, objects);
    // Under both names, since a rename must not bring a file's old lines to light.
    let names = [Some(file.path()), file.former_path()].into_iter().flatten();
    let reasons =
        names.flat_map(|path| [&old, &new].map(|side| attributes.of(path).hides(path, side)));
    let why = reasons.flatten().max_by_key(|why| why.is_credentials())?;
    Some(if why.is_credentials() && gains_key(file) { Hidden::NewKey } else { why })
}

/// Each side whole where that can matter and git has it, and else as far as the hunks tell.
fn contents(file: &FileDiff, objects: Option<&mut Objects>) -> [Vec<u8>; 2] {
    if file.hunks.is_empty() {
        // Not empty, so that its name still counts.
        let is_empty = !file.binary && (file.old_path.is_none() || file.new_path.is_none());
        return [(); 2].map(|()| if is_empty { Vec::new() } else { vec![0] });
    }
    let may_be_secret = may_be_secret(file);
    let side = |other: LineKind| {
        let lines = file.lines().filter(|line| line.kind != other);
        // One line tells a pointer.
        let lines = lines.take(if may_be_secret { usize::MAX } else { 1 });
        bstr::join("\n", lines.map(|line| line.text))
    };
    let stored = objects.filter(|_| may_be_secret).zip(file.old_blob);
    let old = stored.and_then(|(objects, id)| objects.read(id).ok()?).filter(|old| old.is_blob);
    match old.and_then(|old| Some((file.rebuild(&old.bytes).ok()?, old.bytes))) {
        Some((new, old)) => [old, new],
        None => [side(LineKind::Added), side(LineKind::Removed)],
    }
}

fn may_be_secret(file: &FileDiff) -> bool {
    let mut paths = [&file.old_path, &file.new_path].into_iter().flatten();
    paths.any(|path| adl_secrets::may_be_credential_file(path))
}

fn gains_key(file: &FileDiff) -> bool {
    let text = |kind| {
        bstr::join("\n", file.lines().filter(|line| line.kind == kind).map(|line| line.text))
    };
    let (added, removed) = (text(LineKind::Added), text(LineKind::Removed));
    let mut keys = adl_secrets::find(&added).into_iter().map(|key| &added[key.at]);
    keys.any(|key| !removed.contains_str(key) && !adl_secrets::is_sample_key(key))
}
