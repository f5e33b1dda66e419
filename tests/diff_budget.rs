//! `diff-budget` against git itself, on generated trees and in every form that git prints.

use std::os::unix::fs::symlink;

use adl_testkit::{Testbed, testbed};
use fastrand::Rng;

#[rustfmt::skip]
const NAMES: [&str; 12] = [
    "a", "b/a", "b/b/c.rs", "with space/x y.txt", "x b/y", "ñandú.py", "q\"uote", "back\\slash",
    "tab\there", "-- dash.sql", "src/deep/mod.go", "trailing ",
];
#[rustfmt::skip]
const LINES: [&[u8]; 12] = [
    b"plain\n", b"\n", b"-- a/old\n", b"++ b/new\n", b"@@ -1 +1 @@\n", b"diff --git a/x b/x\n",
    b"\\ No newline at end of file\n", b"crlf\r\n", b"ol\xe9\n", b"- \n", b"From 1\n", b"no end",
];
const ROWS: &str = r#"diff-budget --jq '.growth.files[] | if .binary then "-\t-" else "\(.added)\t\(.removed)" end + "\t" + .path'"#;
const NUMSTAT: &str = r"git apply --numstat -z | tr '\0' '\n'";

fn change_tree(bed: &Testbed, rng: &mut Rng) {
    let path = |rng: &mut Rng| bed.repo().join(NAMES[rng.usize(..NAMES.len())]);
    for _ in 0..rng.usize(3..9) {
        let (file, other) = (path(rng), path(rng));
        let mut content =
            std::fs::read(if rng.u8(..4) == 0 { &other } else { &file }).unwrap_or_default();
        std::fs::create_dir_all(file.parent().expect("a parent")).expect("a folder");
        let _ = std::fs::remove_file(&file);
        match rng.u8(..10) {
            0 => continue,
            1 => drop(symlink("nowhere", &file)),
            2 => drop(std::fs::rename(other, &file)),
            kind => {
                for _ in 0..rng.usize(..12) {
                    let at = rng.usize(..=content.len());
                    let end = content.len().min(at + rng.usize(..4));
                    content.splice(at..end, LINES[rng.usize(..LINES.len())].iter().copied());
                }
                let start: &[u8] =
                    [b"\0" as &[u8], b"#!"].get(usize::from(kind) - 3).unwrap_or(&&b""[..]);
                bed.write(&file.to_string_lossy(), [start, &content].concat());
            }
        }
    }
}

fn history(seed: u64) -> Testbed {
    let (bed, mut rng) = (testbed!(), Rng::with_seed(seed));
    bed.commit();
    for _ in 0..25 {
        change_tree(&bed, &mut rng);
        bed.commit();
    }
    let link = "git update-index --add --cacheinfo 160000,$(git rev-parse HEAD),module";
    bed.ok(&format!("{link} && git commit -qm module"));
    bed
}

#[test]
fn counts_agree_with_git_however_the_diff_is_printed() {
    for seed in 1..=2 {
        let bed = history(seed);
        let log = "git log -p --reverse -C --find-copies-harder";
        let expected = bed.ok(&format!("{log} | {NUMSTAT}"));
        assert!(expected.lines().count() > 60, "{expected}");
        for printed in [
            log.to_owned(),
            format!("{log} --no-prefix -U0"),
            format!("{log} --src-prefix=old/ --dst-prefix=new/ --binary"),
            format!("{log} --color=always --stat --summary"),
            format!("{log} --format= --raw"),
            format!("{log} | sed $'s/$/\\r/'"),
            log.replace("git", "git -c core.quotePath=false -c diff.suppressBlankEmpty=true"),
            "git format-patch --stdout --root -C --find-copies-harder".to_owned(),
        ] {
            assert_eq!(bed.ok(&format!("{printed} | {ROWS}")), expected, "seed {seed}: {printed}");
        }
    }
}

#[test]
fn every_new_side_is_rebuilt_from_the_old_one() {
    let bed = history(3);
    let repo = adl_git::Repo::at(bed.repo());
    let mut objects = repo.objects().unwrap();
    let mut blob = |id: Option<&str>| {
        id.and_then(|id| objects.read(id).unwrap()).map(|blob| blob.bytes).unwrap_or_default()
    };
    for context in ["-U0", "-U3"] {
        let log = repo.bytes(["log", "-p", "-M", "--full-index", context, "HEAD~"]).unwrap();
        for file in adl_diff::parse(&log).unwrap().iter().filter(|file| !file.binary) {
            assert_eq!(
                file.rebuild(&blob(file.old_blob)),
                Ok(blob(file.new_blob)),
                "{}",
                file.path()
            );
        }
    }
}

#[test]
fn plain_diff_of_two_folders_is_counted() {
    let bed = testbed!();
    for (path, text) in [
        ("old/a b.py", "1\n2\n"),
        ("new/a b.py", "1\n3\n4"),
        ("old/gone", "1\n"),
        ("new/tests/t.py", "1\n"),
    ] {
        bed.write(path, text);
    }
    let rows = bed.ok(&format!("(diff -ruN old new || true) | {ROWS}"));
    assert_eq!(rows, "2\t1\ta b.py\n0\t1\tgone\n1\t0\ttests/t.py");
}

#[test]
fn a_candidate_is_measured_from_the_merge_base() {
    let bed = testbed!();
    let base = bed.commit();
    bed.write("a.py", "1\n2\n");
    let head = bed.commit();
    bed.write("../reply", "b.py\n<<<<<<< FILE\n3\n>>>>>>> END\n");
    let size = |dossier: &str| {
        bed.pipe("patch-build --reply ../reply | diff-budget --jq .growth.size.src", dossier).stdout
    };
    assert_eq!(size(&format!(r#"{{"range": {{"base": "{base}", "head": "{head}"}}}}"#)), "3\n");
    assert_eq!(size("{}"), "1\n");
}

#[test]
fn a_diff_that_is_read_in_pieces_gives_the_same_growth() {
    let bed = testbed!();
    bed.ok("for n in $(seq 80); do seq $((n * 100)) > $n.py; done");
    bed.commit();
    let whole = bed.ok("git show | diff-budget --jq .growth");
    assert!(whole.contains(r#""src":{"added":324000,"#), "{whole}");
    assert_eq!(
        bed.ok("git show | diff-budget --only | tr -d ' \\n'"),
        format!(r#"{{"growth":{whole}}}"#)
    );
}
