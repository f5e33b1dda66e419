//! The packages that some source files may import, as a note.

use std::collections::BTreeSet;

use adl_dossier::Note;
use adl_ecosystems::{Ecosystem, Manifest};
use adl_text::paths::folders_above;

use crate::tree::Tree;

const MOST_NAMES: usize = 200;
const MOST_CHARS: usize = 4000;

/// One line for the manifest nearest to each path, and nothing where there is none.
pub fn note<'p>(title: &str, tree: &Tree, paths: impl Iterator<Item = &'p str>) -> Option<Note> {
    let (mut tried, mut manifests) = (BTreeSet::new(), Vec::new());
    for (path, ecosystem) in paths.filter_map(|path| Some((path, Ecosystem::of(path)?))) {
        // A folder that was tried has led to its nearest manifest already.
        let untried =
            folders_above(path).take_while(|folder| tried.insert((ecosystem.name, *folder)));
        manifests
            .extend(untried.into_iter().find_map(|folder| ecosystem.manifest_in(tree, folder)));
    }
    let mut room = Room { names: MOST_NAMES, chars: MOST_CHARS };
    crate::note::of_lines(title, manifests.iter().map(|manifest| line(manifest, &mut room)))
}

struct Room {
    names: usize,
    chars: usize,
}

impl Room {
    fn take(&mut self, name: &str) -> bool {
        let left = self.names.checked_sub(1).zip(self.chars.checked_sub(name.len() + 2));
        (self.names, self.chars) = left.unwrap_or((0, 0));
        left.is_some()
    }
}

fn line(manifest: &Manifest, room: &mut Room) -> String {
    let all = manifest.dependencies.iter().map(String::as_str);
    let names: Vec<&str> = all.take_while(|name| room.take(name)).collect();
    let unlisted = manifest.dependencies.len() - names.len();
    let rest = match (unlisted, manifest.incomplete) {
        (0, false) if names.is_empty() => "no dependencies declared".to_owned(),
        (0, false) => String::new(),
        (0, true) => " (could not be read in full)".to_owned(),
        _ => format!(" (and {unlisted} more)"),
    };
    format!("{}: {}{rest}", manifest.paths.join(", "), names.join(", "))
}
