//! Lists a folder: all that is below it if that is little, and else its own entries.

use adl_dossier::Passage;
use adl_source::Tree;
use adl_text::wording::counted;

const MOST_ENTRIES: usize = 200;
const FEW_FILES: usize = 40;

pub fn folder(tree: &Tree, folder: &str) -> Vec<Passage> {
    let start = if folder.is_empty() { 0 } else { folder.len() + 1 };
    let below: Vec<&str> = tree.under(folder).iter().map(|entry| &entry.path[start..]).collect();
    let subfolder = |path: &&str| {
        path.split_once('/').filter(|_| below.len() > FEW_FILES).map(|(name, _)| name.to_owned())
    };
    let groups = below.chunk_by(|a, b| subfolder(a).is_some() && subfolder(a) == subfolder(b));
    let mut entries = groups.map(|files| match subfolder(&files[0]) {
        Some(name) => format!("{name}/ ({})", counted(files.len() as u64, "file")),
        None => files[0].to_owned(),
    });
    let mut listed: Vec<_> = entries.by_ref().take(MOST_ENTRIES).map(Passage::remark).collect();
    if let left @ 1.. = entries.count() {
        listed.push(Passage::remark(format!("and {left} more")));
    }
    listed
}
