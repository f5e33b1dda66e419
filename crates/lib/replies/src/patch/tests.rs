use adl_dossier::Disposition;

use super::*;

const BLOCK: &str = "<<<<<<< SEARCH\nold\n=======\nnew\n>>>>>>> REPLACE\n";
const HEADER: &str = "{\"summary\": \"Fix it\"}\n";

fn edits(reply: &str) -> Vec<(String, Change)> {
    let reply = patch_reply(reply).unwrap_or_else(|error| panic!("{error} in:\n{reply}"));
    reply.edits.into_iter().map(|edit| (edit.path, edit.change)).collect()
}

fn replace(path: &str) -> (String, Change) {
    (path.into(), Change::Replace { search: "old\n".into(), replace: "new\n".into() })
}

#[test]
fn every_kind_of_edit_is_read_in_order() {
    let reply = format!(
        "{{\"summary\":\"s\",\"changes\":[{{\"target_path\":\"./j\",\"file_content\":\"1\"}}]}}\n\
         a.rs\n{BLOCK}\n{BLOCK}b.rs\n<<<<<<< SEARCH\n=======\nb\n>>>>>>> REPLACE\n\
         Makefile\n<<<<<<< FILE\nall:\n\n>>>>>>> END\nDELETE `old file.rs`\nThat is all.\n"
    );
    let expected = [
        ("j".into(), Change::Whole("1".into())),
        replace("a.rs"),
        replace("a.rs"),
        ("b.rs".into(), Change::Create("b\n".into())),
        ("Makefile".into(), Change::Whole("all:\n\n".into())),
        ("old file.rs".into(), Change::Delete),
    ];
    assert_eq!(edits(&reply), expected);
    assert_eq!(edits(&format!("\u{feff}{}", reply.replace('\n', "\r\n"))), expected);
}

#[test]
fn a_path_is_found_under_any_decoration() {
    for above in [
        "`src/a.rs`",
        "**src/a.rs**",
        "### src/a.rs",
        "1. **`src/a.rs`**:",
        "File: src/a.rs",
        "**File:** `src/a.rs`",
        "// src/a.rs",
        "./src/a.rs",
        "src/a.rs\n```rust",
        "src/a.rs\nrust",
        "```\nsrc/a.rs",
        "```rust:src/a.rs",
        "```rust title=\"src/a.rs\"",
        "src/a.rs\n\nRename the value:\n",
        "Now, in `src/a.rs`:\n```",
    ] {
        for header in [HEADER, ""] {
            assert_eq!(
                edits(&format!("{header}{above}\n{BLOCK}```\n")),
                [replace("src/a.rs")],
                "{above}"
            );
        }
    }
    assert_eq!(edits(&BLOCK.replace("SEARCH", "SEARCH a.rs")), [replace("a.rs")]);
    for path in ["my docs/a b.md", "app/[id]/__init__.py", ".gitignore", "LICENSE", "ñ.rs"] {
        assert_eq!(edits(&format!("{path}\n{BLOCK}")), [replace(path)]);
    }
}

#[test]
fn prose_between_blocks_keeps_the_path_unless_it_speaks_of_a_file() {
    let reply = |between: &str| format!("a.rs\n{BLOCK}{between}\n{BLOCK}");
    for between in ["And the caller:", "Then:", "```\n\n```rust", "---"] {
        assert_eq!(edits(&reply(between)), [replace("a.rs"), replace("a.rs")], "{between}");
    }
    for between in ["Now update b.rs", "Move it from `a.rs` to `b.rs`:"] {
        assert_eq!(
            patch_reply(&reply(between)).unwrap_err().code(),
            "reply_ambiguous",
            "{between}"
        );
    }
}

#[test]
fn markers_may_be_miscounted_indented_or_longer_than_the_content() {
    for block in [
        "<<<<<< SEARCH\nold\n=======\nnew\n>>>>>>> replace",
        "<<<<<<<SEARCH>\nold\n======= \nnew\n>>>>>REPLACE",
        "  <<<<<<< SEARCH\n  old\n  =======\n  new\n  >>>>>>> REPLACE",
    ] {
        assert_eq!(edits(&format!("a.rs\n{block}")), [replace("a.rs")]);
    }
    let json = "a.json\n<<<<<< SEARCH\n{\"summary\": 1\n=======\n{\"summary\": 2\n>>>>>> REPLACE";
    assert_eq!(edits(&format!("{HEADER}{json}")).len(), 1);
    let reply = format!("a.md\n<<<<<<<<< SEARCH\n{BLOCK}=========\nDELETE x\n>>>>>>>>> REPLACE");
    let change = Change::Replace { search: BLOCK.into(), replace: "DELETE x\n".into() };
    assert_eq!(edits(&reply), [("a.md".into(), change)]);
}

#[test]
fn a_fence_inside_a_markdown_file_is_content_and_around_code_is_not() {
    let page = "# Title\n```sh\nls\n```\nLast paragraph.\n";
    let reply = format!("a.md\n```\n<<<<<<< FILE\n{page}>>>>>>> END\n```\n");
    assert_eq!(edits(&reply), [("a.md".into(), Change::Whole(page.into()))]);
    assert!(patch_reply(&format!("{HEADER}a.md\n```\n{page}```\n")).is_err());

    let fenced =
        |path| edits(&format!("{path}\n<<<<<<< FILE\n```\nx\n```\n>>>>>>> END")).remove(0).1;
    assert_eq!(fenced("a.rs"), Change::Whole("x\n".into()));
    assert_eq!(fenced("a.md"), Change::Whole("```\nx\n```\n".into()));
}

#[test]
fn a_reply_cut_inside_a_later_block_is_refused() {
    let first = format!("{HEADER}a.rs\n{BLOCK}");
    let reply = format!("{first}src/b.rs\n{}", BLOCK.trim_end());
    for cut in first.len() + "src/b".len()..reply.len() {
        assert!(patch_reply(&reply[..cut]).is_err(), "{}", &reply[..cut]);
    }
    assert_eq!(
        patch_reply(&reply[..reply.len() - 20]).unwrap_err().to_string(),
        "reply line 9: the block for src/b.rs is never closed; the reply may be cut off"
    );
}

#[test]
fn what_could_mean_two_things_or_lose_an_edit_is_refused() {
    for (blocks, problem) in [
        (
            "a.rst\n<<<<<<< SEARCH\nLicense\n=======\n=======\nx\n>>>>>>> REPLACE",
            "several separators",
        ),
        ("a.rs\n<<<<<<< SEARCH\nold\n>>>>>>> REPLACE", "has no ======= line"),
        ("a.rs\n<<<<<<< FILE\nold\n=======\nnew\n>>>>>>> REPLACE", "must end with END"),
        (&format!("a.rs\n<<<<<<< SEARCH\nold\n=======\nb.rs\n{BLOCK}"), "still open"),
        (BLOCK, "put the file's path"),
        (&format!("a.rs\n{BLOCK}<<<<<<< FILE\nx\n>>>>>>> END"), "put the file's path"),
        ("a.rs\nold\n=======\nnew\n>>>>>>> REPLACE", "closes no block"),
        ("a.rs\n<<<<<<< ORIGINAL\n", "a block opens with"),
        ("```diff\n@@ -1 +1 @@\n-a\n+b\n```", "a diff is not read"),
        (&format!("a.rs\n{BLOCK}b.rs\n```rust\nfn main() {{}}\n```"), "whole file or a part"),
        (&format!("a.rs\n{BLOCK}").replace('\n', "\r"), "lone carriage return"),
        (&format!("a.rs\n{BLOCK}- Delete `b.rs`."), "write the line `DELETE b.rs`"),
        (&"DELETE a\n".repeat(MAX_EDITS + 1), "over 2000 edits"),
    ] {
        let error = patch_reply(&format!("{HEADER}{blocks}")).unwrap_err().to_string();
        assert!(error.contains(problem), "{blocks}: {error}");
    }
    assert_eq!(patch_reply(&format!("DELETE a\n{HEADER}")).unwrap_err().code(), "reply_ambiguous");
    assert_eq!(patch_reply("I cannot help.").unwrap_err().code(), "reply_malformed");
}

#[test]
fn a_closing_list_of_files_is_not_a_cut_off() {
    assert_eq!(edits(&format!("a.rs\n{BLOCK}Changed:\n- `a.rs`\n")), [replace("a.rs")]);
    assert_eq!(edits("DELETE b.rs\nIn all:\n- Delete b.rs\n"), [("b.rs".into(), Change::Delete)]);
}

#[test]
fn the_header_is_read_as_models_write_it_before_or_after_the_blocks() {
    let header = r#"{"blocked": true, "blocked_reason": "why", "planned_fix": "", "need_files": null,
        "findings": [{"id": 3, "disposition": "Skipped", "reason": null}]}"#;
    for reply in
        [format!("<think>x</think>```json\n{header}\n```"), format!("a.rs\n{BLOCK}{header}")]
    {
        let proposal = patch_reply(&reply).unwrap().proposal;
        assert_eq!(
            (proposal.blocked, proposal.blocked_reason, proposal.planned_fix),
            (true, Some("why".into()), None)
        );
        assert_eq!(
            (&*proposal.findings[0].id, proposal.findings[0].disposition),
            ("3", Disposition::Declined)
        );
    }
    let error = patch_reply(&header.replace("Skipped", "done")).unwrap_err();
    assert!(error.to_string().contains("the disposition of 3 must be"), "{error}");
}
