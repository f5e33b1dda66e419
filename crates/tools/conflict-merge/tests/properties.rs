//! With no model, no line that a side added is lost, and none is invented or brought back.

use std::collections::BTreeSet;
use std::process::Command;

use adl_conflict_merge::hunks::{Conflicted, Sides};
use adl_conflict_merge::resolvers::{File, Kind, settle};
use fastrand::Rng;

type MakeLine = fn(u32) -> String;

fn entry(number: u32) -> String {
    match number % 9 {
        0 => format!("## 1.{number}\n"),
        _ => format!("- entry {number}\n"),
    }
}

fn import(number: u32) -> String {
    format!("import module_{number}\n")
}

/// Inserts, deletes, rewrites and pads lines. New lines come from a small pool, so that the two
/// sides sometimes add the same one.
fn edit(base: &[String], line: MakeLine, rng: &mut Rng) -> String {
    let mut lines = base.to_vec();
    for _ in 0..rng.usize(1..4) {
        let (at, new) = (rng.usize(..lines.len()), line(rng.u32(20..40)));
        match rng.u8(..8) {
            _ if lines.iter().any(|line| line.trim() == new.trim()) => {}
            0 => drop(lines.remove(at)),
            1 => lines[at] = new,
            2 => lines[at] = lines[at].replace('\n', " \n"),
            3 => lines.insert(at, "\n".into()),
            _ => lines.insert(at, new),
        }
    }
    lines.concat()
}

fn merged_by_git(versions: &Sides) -> Conflicted {
    let folder = tempfile::tempdir().expect("a folder");
    for (name, text) in
        [("pr", &versions.ours), ("base", &versions.base), ("main", &versions.theirs)]
    {
        std::fs::write(folder.path().join(name), text).expect("a file");
    }
    let mut git = Command::new("git");
    git.current_dir(&folder).args(["merge-file", "-p", "--diff3", "pr", "base", "main"]);
    let text = String::from_utf8(git.output().expect("git").stdout).expect("text");
    Conflicted::parse(&text, "pr").expect("git's own markers")
}

fn lines(text: &str) -> BTreeSet<&str> {
    text.lines().map(str::trim).filter(|line| !line.is_empty()).collect()
}

#[test]
fn a_resolution_is_exactly_what_the_two_sides_did() {
    let files: [(&str, Kind, MakeLine); 3] = [
        ("NEWS", Kind::Changelog, entry),
        ("index.md", Kind::Index, entry),
        ("a.py", Kind::Other, import),
    ];
    for (path, kind, line) in files {
        let (mut rng, mut resolved) = (Rng::with_seed(9), 0);
        for _ in 0..150 {
            let base: Vec<String> = (0..rng.u32(4..7)).map(line).collect();
            let (ours, theirs) = (edit(&base, line, &mut rng), edit(&base, line, &mut rng));
            let versions = Sides { ours, base: base.concat(), theirs };
            let (left, used) =
                settle(&File { path, kind, versions: &versions }, &merged_by_git(&versions));
            if used.is_empty() || left.conflicts().next().is_some() {
                continue;
            }
            let [ours, base, theirs] =
                [&versions.ours, &versions.base, &versions.theirs].map(|text| lines(text));
            let expected = &(&(&ours | &theirs) - &base) | &(&ours & &theirs);
            assert_eq!(lines(&left.with_markers()), expected, "{versions:#?}");
            resolved += 1;
        }
        assert!(resolved >= 20, "only {resolved} conflicts in {path} were resolved");
    }
}
