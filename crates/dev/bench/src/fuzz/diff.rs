//! The diff parser: counts, lines and sections must agree with one another.

use adl_diff::{FileDiff, LineKind, clean, parse};
use bstr::ByteSlice;

use super::{Target, saved_on_windows};

pub(super) const TARGET: Target = Target {
    name: "diff",
    seeds: &[
        "--- a/long\n+++ b/long\n@@ -1,9 +1,9 @@\n the first line of a hunk that is long enough\n\
         -to be counted a block at a time, which starts to happen\n+at one hundred and twenty-eight\n \
         bytes\n a\n-b\n+c\n d\n and goes on until no more than a few of its lines are left\n e\n f\n",
        "diff --git a/x y.rs b/x y.rs\nindex 11..22 100644\n--- a/x y.rs\t\n+++ b/x y.rs\t\n\
         @@ -1,2 +1,2 @@ fn f\n a\n-b\n+c\n@@ -9 +9,2 @@\n-p\n\\ No newline\n+q\n+r\n-- \n2.0\n",
        "From 1 Mon\n---\ndiff --git a/n \"b/\\303\\261\"\nrename from n\nrename to \"\\303\\261\"\n\
         diff --git i/m w/m\nold mode 100644\nnew mode 100755\n",
        "diff --git a/p b/p\nnew file mode 100644\nindex 00..12\nGIT binary patch\nliteral 1\nIc\n\n\
         diff --git a/d b/d\ndeleted file mode 120000\n--- a/d\n+++ /dev/null\n@@ -1 +0,0 @@\n-t\n",
        "--- o/f\t1970-01-01 00:00\n+++ n/f\n@@ -0,0 +1 @@\n+a\nBinary files o/b and n/b differ\n",
        "\x1b[1m--- a/f\x1b[m\r\n\x1b[1m+++ b/f\x1b[m\r\n@@ -1 +1 @@\r\n\x1b[31m-a\x1b[m\r\n+b\r\n",
        "diff --git a/s \"b/\\t\\\"\"\nsimilarity index 90%\ncopy from s\ncopy to \"\\t\\\"\"\nindex 1..2\n--- a/s\n\
         +++ \"b/\\t\\\"\"\n@@ -2,2 +2 @@\n-a\n\n@@ -5,0 +5 @@\n+z\n\\ No newline\n\
         diff --git a/e b/e\nnew file mode 100644\nindex 0000000..e69de29\n",
    ],
    #[rustfmt::skip]
    tokens: &[
        "diff --git ", "--- ", "+++ ", "@@ -1 +1 @@\n", "/dev/null", "\\ x\n", "+", "-", ",0", "a/",
        "\x1b[", "copy from ", "copy to ", "new file mode 100644\n", "index ", "..",
        "diff --cc ", "Only in a: ", "Submodule a 1..2", "* Unmerged path ", "Files a and b differ\n",
        "File a while file ", "\t1970-01-01 ", "\\a", "\\377", "delta 1\n",
    ],
    check,
};

fn check(input: &[u8]) -> bool {
    let text = clean(input);
    match parse(&text) {
        Ok(files) => {
            assert!(!files.is_empty() || text.trim_ascii().is_empty(), "input read as no change");
            files.iter().for_each(check_file);
            let titles =
                |text: &[u8]| text.lines().filter(|line| line.starts_with(b"diff --git ")).count();
            let read: usize = files.iter().map(|file| titles(file.header)).sum();
            assert_eq!(read, titles(&text), "a section is dropped");
            if let Some(saved) = saved_on_windows(&text).filter(|_| is_plain(&files)) {
                assert_eq!(
                    parse(&clean(&saved)).as_ref().map(|files| counts(files)),
                    Ok(counts(&files))
                );
            }
            !files.is_empty()
        }
        Err(error) => {
            assert!((1..=text.split(|&byte| byte == b'\n').count()).contains(&error.line));
            false
        }
    }
}

fn check_file(file: &FileDiff) {
    assert!(!file.path().is_empty() && file.raw.starts_with(file.header));
    assert_eq!(
        parse(file.raw).as_deref(),
        Ok(std::slice::from_ref(file)),
        "a section stands alone"
    );
    let count = |kind| file.lines().filter(|line| line.kind == kind).count();
    assert_eq!((count(LineKind::Added), count(LineKind::Removed)), (file.added, file.removed));
    for hunk in &file.hunks {
        assert_eq!(hunk.lines().filter_map(|line| line.old_line).count(), hunk.old_len as usize);
        assert_eq!(hunk.lines().filter_map(|line| line.new_line).count(), hunk.new_len as usize);
    }
    if let Some(last) = file.lines().last().filter(|line| line.newline) {
        let cut = file.raw[..file.raw.len() - 1].rfind("\n").map_or(0, |end| end + 1);
        assert!(parse(&file.raw[..cut]).is_err(), "it reads without its last line, {last:?}");
    }
    check_rebuilding(file);
}

/// With no colour, and a header that tells how the lines end.
fn is_plain(files: &[FileDiff]) -> bool {
    let has_header =
        |file: &FileDiff| file.header.contains_str("\n+++ ") && file.header.ends_with(b"\n");
    files.iter().all(|file| !file.raw.contains(&0x1b)) && files.iter().any(has_header)
}

fn counts(files: &[FileDiff]) -> Vec<(String, usize, usize)> {
    files.iter().map(|file| (file.path().into(), file.added, file.removed)).collect()
}

/// Makes up an old side that fits the hunks, and holds the new side against a simple splice.
fn check_rebuilding(file: &FileDiff) {
    let [mut old, mut new] = [const { Vec::<Vec<u8>>::new() }; 2];
    for hunk in &file.hunks {
        let before = hunk.old_start.saturating_sub(hunk.old_len.min(1)) as usize;
        if before < old.len() || before > 1000 {
            assert!(file.rebuild(&old.concat()).is_err(), "a misplaced hunk is applied");
            return;
        }
        for _ in old.len()..before {
            [&mut old, &mut new].into_iter().for_each(|side| side.push(b"unseen\n".to_vec()));
        }
        for line in hunk.lines() {
            let text = [line.text, &b"\n"[..usize::from(line.newline)]].concat();
            old.extend((line.kind != LineKind::Added).then(|| text.clone()));
            new.extend((line.kind != LineKind::Removed).then_some(text));
        }
    }
    let rebuilt = file.rebuild(&old.concat());
    if old.concat().lines_with_terminator().count() == old.len() {
        assert_eq!(rebuilt, Ok(new.concat()));
    }
}
