use adl_diff::{FileDiff, LineKind, Mode, Status, clean, parse};

const EDIT: &str = "diff --git a/x.rs b/x.rs\nindex 1111111..2222222 100644\n--- a/x.rs\n+++ b/x.rs\n\
                    @@ -1 +1 @@\n-red\n+blue\n";

fn summary(diff: impl AsRef<[u8]>) -> Vec<String> {
    let text = clean(diff.as_ref());
    let describe = |file: &FileDiff| {
        let from = file.former_path().map(|old| format!("{old} => ")).unwrap_or_default();
        format!("{:?} {from}{} +{} -{}", file.status, file.path(), file.added, file.removed)
    };
    parse(&text).expect("a valid diff").iter().map(describe).collect()
}

fn refusal(diff: impl AsRef<[u8]>) -> String {
    let error = parse(&clean(diff.as_ref())).expect_err("an invalid diff");
    format!("{}: {}", error.line, error.problem)
}

#[test]
fn each_side_of_a_header_is_unquoted_on_its_own() {
    let second = "diff --git a/n.rs \"b/\\303\\261.rs\"\n--- a/n.rs\n+++ \"b/\\303\\261.rs\"\n\
                  @@ -1 +0,0 @@\n-assert!(ok);\n";
    assert_eq!(
        summary([EDIT, second].concat()),
        ["Modified x.rs +1 -1", "Modified n.rs => ñ.rs +0 -1"]
    );
}

#[test]
fn content_that_looks_like_a_header_is_content() {
    let diff =
        "diff --git a/q.sql b/q.sql\n--- a/q.sql\n+++ b/q.sql\n@@ -1 +1 @@\n--- a/old\n+++ b/new\n";
    assert_eq!(summary(diff), ["Modified q.sql +1 -1"]);
}

#[test]
fn mail_wrapping_belongs_to_no_file() {
    let rename = "diff --git a/a b/b\nsimilarity index 100%\nrename from a\nrename to b\n";
    let message = "From 1234 Mon Sep 17 00:00:00 2001\nSubject: x\n\nOnly in tests: y\n- z\n---\n x | 2 +-\n\n";
    let mails = format!("{message}{EDIT}-- \n9.9.9\n\n{message}{rename}-- \n9.9.9\n");
    assert_eq!(summary(&mails), ["Modified x.rs +1 -1", "Renamed a => b +0 -0"]);
    let raw: Vec<_> = parse(mails.as_bytes()).unwrap().iter().map(|file| file.raw).collect();
    assert_eq!(raw, [EDIT.as_bytes(), rename.as_bytes()]);
}

#[test]
fn an_omitted_length_is_one_and_a_written_zero_is_zero() {
    let diff = format!("{EDIT}@@ -4,0 +5 @@\n+five\n");
    let files = parse(diff.as_bytes()).unwrap();
    let numbers: Vec<_> = files[0].lines().map(|line| (line.old_line, line.new_line)).collect();
    assert_eq!(numbers, [(Some(1), None), (None, Some(1)), (None, Some(5))]);
    assert_eq!(files[0].rebuild(b"red\n2\n3\n4\n6\n").unwrap(), b"blue\n2\n3\n4\nfive\n6\n");
}

#[test]
fn only_a_leading_backslash_is_the_no_newline_note() {
    let note = "\\ No newline at end of file";
    let diff = format!("--- a/f\n+++ b/f\n@@ -1 +1,2 @@\n-p\n{note}\n+{note}\n+q\n{note}\n");
    let files = parse(diff.as_bytes()).unwrap();
    let lines: Vec<_> = files[0].lines().map(|line| (line.kind, line.newline)).collect();
    assert_eq!(
        lines,
        [(LineKind::Removed, false), (LineKind::Added, true), (LineKind::Added, false)]
    );
    assert_eq!(files[0].rebuild(b"p").unwrap(), format!("{note}\nq").as_bytes());
}

#[test]
fn any_prefixes_or_none_give_the_same_path() {
    for (old, new) in [("a/", "b/"), ("i/", "w/"), ("", ""), ("b/", "a/"), ("old:", "new:")] {
        for path in ["k.rs", "a/k.rs", "my dir/a b/k.rs"] {
            let diff = format!(
                "diff --git {old}{path} {new}{path}\n--- {old}{path}\t\n+++ {new}{path}\t\n@@ -1 +1 @@\n-a\n+b\n\
                 diff --git {old}{path} {new}{path}\nnew file mode 100644\nindex 0000000..e69de29\n"
            );
            assert_eq!(
                summary(diff),
                [format!("Modified {path} +1 -1"), format!("Added {path} +0 -0")]
            );
        }
    }
}

#[test]
fn sections_without_hunks_are_files_too() {
    let diff = format!(
        "diff --git a/ci/go.sh b/ci/go.sh\nold mode 100644\nnew mode 100755\n\
         diff --git a/gone b/gone\ndeleted file mode 100644\nindex e69de29..0000000\n\
         diff --git a/p.png b/p.png\nindex 1..2 100644\nBinary files a/p.png and b/p.png differ\n\
         diff --git a/q.png b/q.png\nindex 1..2 100644\nGIT binary patch\nliteral 1\nIcmZPo000310RR91\n\n\
         literal 0\nHcmV?d00001\n\n{EDIT}"
    );
    let files = parse(diff.as_bytes()).unwrap();
    let seen: Vec<_> = files.iter().map(|file| (file.path(), file.binary)).collect();
    assert_eq!(
        seen,
        [("ci/go.sh", false), ("gone", false), ("p.png", true), ("q.png", true), ("x.rs", false)]
    );
    assert_eq!((files[0].old_mode, files[0].new_mode), (Some(Mode::FILE), Some(Mode::EXECUTABLE)));
    assert_eq!(
        files.iter().flat_map(|file| file.raw).copied().collect::<Vec<_>>(),
        diff.as_bytes()
    );
}

#[test]
fn a_rename_or_copy_keeps_both_names() {
    let diff = "diff --git a/locked/p.yml b/open/p.yml\nrename from locked/p.yml\nrename to open/p.yml\n\
                diff --git a/x y \"b/t\\tab\"\ncopy from x y\ncopy to \"t\\tab\"\n";
    assert_eq!(
        summary(diff),
        ["Renamed locked/p.yml => open/p.yml +0 -0", "Copied x y => t\tab +0 -0"]
    );
}

#[test]
fn bytes_that_are_not_utf8_are_kept() {
    let diff = [b"--- a/l\n+++ b/l\n@@ -0,0 +1 @@\n+ol\xe9\n", EDIT.as_bytes()].concat();
    let files = parse(&diff).unwrap();
    assert_eq!((files.len(), files[0].rebuild(b"").unwrap()), (2, b"ol\xe9\n".to_vec()));
}

#[test]
fn modes_and_blob_ids_are_kept() {
    let diff = "diff --git a/l b/l\nnew file mode 120000\nindex 0000000..abc1234\n--- /dev/null\n+++ b/l\n\
                @@ -0,0 +1 @@\n+other.txt\n\
                diff --git a/s b/s\nindex 1111111..2222222 160000\n--- a/s\n+++ b/s\n@@ -1 +1 @@\n-1\n+2\n";
    let [link, submodule] = &parse(diff.as_bytes()).unwrap()[..] else { panic!("two files") };
    assert_eq!((link.status, link.new_mode), (Status::Added, Some(Mode::SYMLINK)));
    assert_eq!((link.old_blob, link.new_blob), (None, Some("abc1234")));
    assert_eq!([submodule.old_mode, submodule.new_mode], [Some(Mode::SUBMODULE); 2]);
    assert!(!Mode::SYMLINK.is_regular() && Mode::EXECUTABLE.is_regular());
    assert_eq!(Mode::SYMLINK.to_string(), "120000");
}

#[test]
fn plain_diff_output_is_read() {
    let (epoch, date) = ("\t1970-01-01 00:00:00.0 +0000", "\t2024-05-06 07:08:09.0 +0000");
    let diff = format!(
        "diff -ruN old/a b.c new/a b.c\n--- old/a b.c{epoch}\n+++ new/a b.c{date}\n@@ -0,0 +1 @@\n+a\n\
         --- old/d{date}\n+++ new/d{epoch}\n@@ -1 +0,0 @@\n-a\n\
         Binary files old/this and that and new/this and that differ\n\
         --- f.orig{date}\n+++ f{date}\n@@ -1,2 +1,2 @@\n\n-a\n+b\n"
    );
    let expected = [
        "Added a b.c +1 -0",
        "Deleted d +0 -1",
        "Modified this and that +0 -0",
        "Modified f.orig => f +1 -1",
    ];
    assert_eq!(summary(diff), expected);
}

#[test]
fn colours_a_bom_and_crlf_ends_change_nothing() {
    let coloured: String = EDIT.lines().map(|line| format!("\x1b[1;31m{line}\x1b[m\n")).collect();
    for saved in [
        format!("\u{feff}{EDIT}"),
        EDIT.replace('\n', "\r\n"),
        coloured.replace('\n', "\r\n"),
        coloured,
    ] {
        assert_eq!(*clean(saved.as_bytes()), *EDIT.as_bytes());
    }
    let content = EDIT.replace("blue", "\x1b[34mblue\r");
    assert_eq!(*clean(content.as_bytes()), *content.as_bytes());
}

#[test]
fn a_crlf_file_is_rebuilt_from_a_diff_that_lost_its_returns() {
    assert_eq!(
        parse(EDIT.as_bytes()).unwrap()[0].rebuild(b"red\r\nend\r\n").unwrap(),
        b"blue\r\nend\r\n"
    );
}

#[test]
fn other_old_bytes_are_a_mismatch() {
    let files = parse(EDIT.as_bytes()).unwrap();
    for old in ["", "green\n", "reddish\n", "red"] {
        let mismatch = files[0].rebuild(old.as_bytes()).unwrap_err();
        assert_eq!(mismatch.to_string(), "the diff does not fit \"x.rs\" at line 1");
    }
}

#[test]
fn what_cannot_be_accounted_for_is_refused_by_line() {
    for (after, expected) in [
        ("diff --cc m.rs\n@@@ -1,1 -1,1 +1,5 @@@\n", "8: a combined diff"),
        ("@@ -5,2 +5,2 @@\n a\n", "8: this hunk of \"x.rs\" lacks 1 old and 1 new lines"),
        ("@@ -4294967295,2 +1 @@\n", "8: unreadable hunk header"),
        (" more\n+extra\n", "9: a changed line of \"x.rs\" lies outside every hunk"),
        ("\n@@ -5 +5 @@\n-a\n+b\n", "9: a hunk has no file header"),
        ("Only in new: y.rs\n", "8: a file on one side only"),
        ("Submodule lib 1111111..2222222:\n", "8: a submodule's change"),
        ("* Unmerged path m.rs\n", "8: a file is still unmerged"),
        ("Symbolic links a/l and b/l differ\n", "8: a change is named but not shown"),
        ("diff --git a/y b/y\nold mode 10064x\n", "9: unreadable header line"),
        (
            "diff --git a/y b/y\n--- a/y\n+++ b/.github/y\n@@ -1 +1 @@\n-a\n+b\n",
            "8: the header lines name",
        ),
        ("--- a/y\r\n+++ b/y\r\n@@ -1 +1 @@\r\n-a\r\n+b\r\n", "8: the diff's own lines mix"),
    ] {
        let refusal = refusal([EDIT, after].concat());
        assert!(refusal.starts_with(expected), "{after:?} gave {refusal}");
    }
    assert_eq!(refusal("hello\n"), "1: the input holds no unified diff");
    assert_eq!(refusal(b"\xff\xfed\0i\0"), "1: the input is UTF-16");
    assert!(summary(" \n").is_empty());
}

#[test]
fn a_section_cut_at_any_line_is_refused() {
    for (end, _) in EDIT.trim_end().match_indices('\n') {
        assert!(parse(&EDIT.as_bytes()[..=end]).is_err(), "{}", &EDIT[..end]);
    }
}

#[test]
fn a_binary_patch_that_lost_its_blank_line_hides_nothing() {
    let binary =
        "diff --git a/p b/p\nindex 11..22 100644\nGIT binary patch\nliteral 1\nIcmZPo000310RR91\n";
    assert_eq!(summary([binary, EDIT].concat()), ["Modified p +0 -0", "Modified x.rs +1 -1"]);
}

#[test]
fn a_hunk_of_no_lines_is_refused() {
    assert_eq!(refusal([EDIT, "@@ -5,0 +5,0 @@\n"].concat()), "8: unreadable hunk header");
}
