//! The parts of a path as git writes it: from the repository's root, which is the folder `""`.

/// A path's folder and its last part.
pub fn split(path: &str) -> (&str, &str) {
    path.rsplit_once('/').unwrap_or(("", path))
}

pub fn folder_of(path: &str) -> &str {
    split(path).0
}

pub fn name_of(path: &str) -> &str {
    split(path).1
}

/// A file's name up to its first dot.
pub fn stem_of(path: &str) -> &str {
    let name = name_of(path).trim_start_matches('.');
    name.split_once('.').map_or(name, |(stem, _)| stem)
}

/// What follows the last dot of a file's name, if it has one.
pub fn extension_of(path: &str) -> &str {
    name_of(path).rsplit_once('.').map_or("", |(_, extension)| extension)
}

pub fn child(folder: &str, name: &str) -> String {
    if folder.is_empty() { name.to_owned() } else { format!("{folder}/{name}") }
}

/// `a/b/c` gives `a/b`, `a` and the root.
pub fn folders_above(path: &str) -> impl Iterator<Item = &str> {
    path.rmatch_indices('/').map(|(at, _)| &path[..at]).chain([""])
}

#[test]
fn the_root_is_the_empty_folder() {
    assert_eq!([split("a/b/c"), split("c")], [("a/b", "c"), ("", "c")]);
    assert_eq!([child("a", "c"), child("", "c")], ["a/c", "c"]);
    assert_eq!(folders_above("a/b/c").collect::<Vec<_>>(), ["a/b", "a", ""]);
}
