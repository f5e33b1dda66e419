//! The diff parser: counts, lines and sections must agree with one another.

use adl_diff::{FileDiff, LineKind, clean, parse};

use super::Target;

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
    ],
    #[rustfmt::skip]
    tokens: &[
        "diff --git ", "--- ", "+++ ", "@@ -1 +1 @@\n", "/dev/null", "\\ x\n", "+", "-", ",0", "a/",
        "\x1b[", "copy from ", "copy to ", "new file mode 100644\n", "index ", "..",
    ],
    check,
};

fn check(input: &[u8]) -> bool {
    let text = clean(input);
    match parse(&text) {
        Ok(files) => {
            assert!(!files.is_empty() || text.trim_ascii().is_empty(), "input read as no change");
            files.iter().for_each(check_file);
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
    let old_lines = file.lines().filter(|line| line.kind != LineKind::Added);
    let old: Vec<u8> = old_lines.flat_map(|line| [line.text, b"\n"].concat()).collect();
    if let Ok(new) = file.rebuild(&old) {
        let mut added = file.lines().filter(|line| line.kind == LineKind::Added);
        let holds = |text: &[u8]| text.is_empty() || new.windows(text.len()).any(|at| at == text);
        assert!(added.all(|line| holds(line.text)), "an added line is lost");
    }
}
