//! What a repository tells those who work on it. A pull request cannot write its own instructions,
//! so these are read from the default branch, as the config is.

use adl_dossier::Note;
use adl_git::{Repo, Tree};
use adl_text::paths::{child, folders_above, stem_of};
use anyhow::Result;

const FOR_AGENTS: [&str; 2] = ["AGENTS.md", "CLAUDE.md"];
/// Where forges look for the guide for contributors.
const GUIDE_FOLDERS: [&str; 3] = ["", ".github", "docs"];
const MOST_BYTES: usize = 12_000;
/// Most of such a guide is about forks and pull requests, which a patch does not need.
const MOST_OF_A_GUIDE: usize = 3_000;
const LONGEST_FILE: usize = 8_000;

/// The instructions that cover `paths`, each titled with its path: the nearest first, then the
/// root's, then the guide for contributors.
pub fn near(repo: &Repo, paths: &[&str]) -> Result<Vec<Note>> {
    let Some(branch) = repo.default_branch()? else { return Ok(Vec::new()) };
    let mut tree = Tree::open(repo, &branch.commit)?;
    let mut folders: Vec<&str> = Vec::new();
    for folder in paths.iter().flat_map(|path| folders_above(path)) {
        if !folder.is_empty() && !folders.contains(&folder) {
            folders.push(folder);
        }
    }
    let mut wanted: Vec<(String, usize)> = Vec::new();
    for folder in folders.into_iter().chain([""]) {
        wanted.extend(FOR_AGENTS.map(|name| (child(folder, name), LONGEST_FILE)));
    }
    for folder in GUIDE_FOLDERS {
        let names = tree.list(folder)?.iter().map(|entry| entry.path.to_string());
        let mut guides = names.filter(|name| stem_of(name).eq_ignore_ascii_case("contributing"));
        if let Some(name) = guides.next() {
            wanted.push((child(folder, &name), MOST_OF_A_GUIDE));
            break;
        }
    }

    let mut found = Vec::new();
    for (path, most) in wanted {
        found.extend(tree.regular_file(&path)?.map(|content| (path, most, content)));
    }
    if found.is_empty() {
        return Ok(Vec::new());
    }
    let attributes = repo.attributes(&[&branch.commit], found.iter().map(|(path, ..)| &**path))?;
    let (mut notes, mut left) = (Vec::<Note>::new(), MOST_BYTES);
    for (path, most, content) in found {
        if content.contains(&0) || attributes.of(&path).hides(&path, &content).is_some() {
            continue;
        }
        let text = first_lines(&adl_text::decode_lossy(&content), most.min(left));
        if !text.is_empty() && notes.iter().all(|note| note.text != text) {
            left = left.saturating_sub(text.len());
            notes.push(Note { title: path, text, required: false });
        }
    }
    Ok(notes)
}

fn first_lines(text: &str, most: usize) -> String {
    if text.len() <= most {
        return text.trim().to_owned();
    }
    let lines = text[..text.floor_char_boundary(most)].rsplit_once('\n');
    lines.map(|(kept, _)| format!("{}\n[The rest is left out.]", kept.trim())).unwrap_or_default()
}
