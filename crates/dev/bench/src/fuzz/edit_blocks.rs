//! The patch-reply reader, and the matcher that applies what it reads.

use adl_patch_build::edit;
use adl_replies::{Change, patch_reply};
use bstr::ByteSlice;

use super::{Target, saved_on_windows};

pub(super) const TARGET: Target = Target {
    name: "edit-blocks",
    seeds: &[
        "{\"summary\":\"s\"}\na.py\n<<<<<<< SEARCH\nif a:\n    b(1)\n=======\nif a:\n    c()\n>>>>>>> REPLACE\n\
         <<<<<<< SEARCH\nend\n=======\n>>>>>>> REPLACE\nDELETE `b c.rs`\n",
        "<think>x</think>**File:** `a.md`\n```\n<<<<<<<<< FILE\n=======\nif a:\nend\n>>>>>>>>> END\n```\n",
        "In `src/a.rs`:\n  <<<<<<< SEARCH\n  b(1\n  =======\n  d(\n   2\n  >>>>>>> REPLACE\n{\"blocked\":false}",
        "```json\n{\"changes\":[{\"target_path\":\"a\",\"file_content\":\"b\"}]}\n```\n\
         n.rs\n<<<<<<< SEARCH\n=======\nnew\n>>>>>>> REPLACE\n",
        "{\"blocked\":true,\"blocked_reason\":\"r\",\"findings\":[{\"id\":1,\"disposition\":\"Applied\"},\
         {\"id\":\"f\",\"disposition\":\"declined\"}]}\n1. my file.py\n<<<<<<< SEARCH\ntop\n\nif a:\n=======\n\
         top\n# se\u{fffd}al\n>>>>>>> REPLACE\n```rust:b.rs\n<<<<<<< FILE\n```\nb\n```\n>>>>>>> END\n```\n",
        "Makefile\n<<<<<<< SEARCH\n\tif a:\n\t\tb(1)\n\n\nend\n=======\n\tif b:\n\t\t\tc\nend\n\n>>>>>>> REPLACE\n",
    ],
    #[rustfmt::skip]
    tokens: &[
        "<<<<<<< SEARCH\n", "=======\n", ">>>>>>> REPLACE\n", "<<<<<<< FILE\n", ">>>>>>> END\n",
        "```\n", "`", "DELETE ", "a.py\n", "    ", "end\n", "# se\u{fffd}al\n", "b(1)", "{", "}",
        "diff --git ", "top\n", "\t", "<", ">", "=",
    ],
    check,
};

const LF: &[u8] = b"top\n\n\tif a:\n\t\tb(1)  \n\n\nend\n";
const CRLF: &[u8] = b"\xef\xbb\xbftop\r\nif a:\r\n    b(1)\r\n# se\xf1al\r\nend";

fn check(input: &[u8]) -> bool {
    let text = input.to_str_lossy();
    let reply = patch_reply(&text).ok();
    if let Some(saved) = saved_on_windows(input) {
        assert_eq!(patch_reply(&saved.to_str_lossy()).ok(), reply, "line ends matter");
    }
    let Some(reply) = reply else { return false };
    let cut_off = patch_reply(&format!("{text}\nz.py\n<<<<<<< SEARCH\nz\n======="));
    assert!(cut_off.is_err(), "a block that is cut off is overlooked");
    let mut pairs = Vec::new();
    for edit in &reply.edits {
        match &edit.change {
            Change::Replace { search, replace } => pairs.push((search.as_str(), replace.as_str())),
            Change::Whole(content) | Change::Create(content) => {
                check_form(edit::rewrite(CRLF, content).ok())
            }
            Change::Delete => assert!(text.contains("DELETE"), "a deletion that nobody asked for"),
        }
    }
    check_form(edit::replace(CRLF, &pairs, None).ok());
    let _ = edit::replace(LF, &pairs, Some(&[5..99, 1..3, 2..4]));
    let forwards = edit::replace(LF, &pairs, None).ok();
    if let Some(new) = &forwards {
        for (search, replace) in &pairs {
            // A line that one block keeps, another may change.
            let mut lines = replace.lines().map(|line| line.trim_start_matches('\u{feff}').trim());
            let is_kept = |line: &str| search.contains(line) || new.contains_str(line);
            assert!(lines.all(is_kept), "a new line is lost");
        }
        let twice = edit::replace(&LF.repeat(2), &pairs, None);
        assert!(pairs.is_empty() || twice.is_err(), "one of two places is guessed");
    }
    pairs.reverse();
    assert_eq!(edit::replace(LF, &pairs, None).ok(), forwards, "the order of blocks matters");
    for (search, _) in pairs {
        let unchanged = edit::replace(LF, &[(search, search)], None);
        assert!(
            unchanged.is_err() || unchanged.as_deref() == Ok(LF),
            "{search:?} for itself changes bytes"
        );
    }
    true
}

fn check_form(new: Option<Vec<u8>>) {
    let Some(new) = new else { return };
    assert!(new.starts_with(&CRLF[..3]), "the BOM is lost");
    assert!(!new.contains_str("\u{fffd}"), "a lossy decode is written back");
    assert_eq!(
        new.find_iter("\n").count(),
        new.find_iter("\r\n").count(),
        "a line ends in LF alone"
    );
}
