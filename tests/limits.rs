//! Input past a limit of docs/limits.md, or in another encoding, is refused with its cause.

use adl_testkit::{Testbed, testbed};

#[track_caller]
fn assert_refused(bed: &Testbed, command: &str, words: &str) {
    let ran = bed.run(command);
    assert!(ran.status == 2 && ran.stderr.contains(words), "{command}: {ran:#?}");
    assert_eq!(ran.stdout, "", "{command}");
}

#[test]
fn endless_input_is_refused() {
    assert_refused(&testbed!(), "guardrail-check < /dev/zero", "limit of 512 MiB");
}

#[test]
fn deep_json_is_passed_on_unparsed_or_refused() {
    let (bed, deep) = (testbed!(), "[".repeat(20_000) + &"]".repeat(20_000));
    let stop = r#""kind": "skipped", "code": "closed", "reason": "it is closed""#;
    bed.write("deep.json", format!(r#"{{"stop": {{{stop}, "more": {deep}}}}}"#));
    assert!(bed.ok("diff-budget < deep.json").contains(&deep));
    assert!(bed.ok("diff-budget --only < deep.json").len() < 500 * deep.len());
    assert_refused(&bed, "diff-budget --jq .stop < deep.json", "recursion limit");
}

#[test]
fn config_that_would_be_passed_over_is_refused() {
    for (make, words) in [
        ("echo 'rules: {}' > guardrail.yaml", "guardrail.yaml: adl reads no such file"),
        ("echo 'protected_paths: 1' > Protected_Paths.YML", "protected-paths.yaml:1"),
        ("ln -s ../shared.yaml loop.yaml", "loop.yaml is not a plain file"),
        ("head -c 2000000 /dev/zero > loop.yaml", "over the limit of 1 MiB"),
        (r"printf '\n# se\361al' > loop.yaml", "loop.yaml:2: this is not UTF-8"),
    ] {
        let bed = testbed!();
        bed.ok(&format!("mkdir .autonomous-dev-loop; cd .autonomous-dev-loop; {make}"));
        bed.commit();
        assert_refused(&bed, "adl check", words);
    }
}

#[test]
fn an_issues_text_is_stored_as_it_was_meant_or_not_at_all() {
    let bed = testbed!();
    bed.commit();
    let open = "adl issue Title --body-file body.md";
    for (body, words) in [
        (&b"\xff\xfea\0"[..], "body.md:1: this is not UTF-8"),
        (b"one\r\nse\xf1al", "body.md:2: this is not UTF-8"),
        (&[b'a'; 65_537], "over 65536 characters"),
    ] {
        bed.write("body.md", body);
        assert_refused(&bed, open, words);
    }
    bed.write("body.md", "\u{feff}one\r\nseñal\r\n");
    assert_eq!(bed.ok(open), "1");
    assert_eq!(bed.run("adl show 1 --json").json()["item"]["body"], "one\nseñal");
}

#[test]
fn an_edit_that_is_too_long_is_kept_for_the_next_try() {
    let bed = testbed!();
    bed.commit();
    // Even at the limit, this is more than Linux takes as one argument.
    let body = "語".repeat(65_536);
    bed.write("../home/long", format!("Title\n\n{body}x\n"));
    bed.ok("adl issue Title");
    assert_refused(&bed, "EDITOR='cp ~/long' adl edit 1", "Your text is kept");
    bed.ok("EDITOR='sed -i.old s/x$//' adl edit 1");
    assert!(bed.run("adl show 1 --json").json()["item"]["body"] == body);
}

#[test]
fn a_reply_holds_at_most_2000_edits() {
    let bed = testbed!();
    bed.commit();
    let reply = |edits| -> String {
        (0..edits)
            .map(|n| format!("{n}.txt\n<<<<<<< SEARCH\n=======\nx\n>>>>>>> REPLACE\n"))
            .collect()
    };
    bed.write("reply", reply(2000));
    bed.ok("patch-build --reply reply");
    bed.write("reply", reply(2001));
    assert_refused(&bed, "patch-build --reply reply", "over 2000 edits");
}

#[test]
fn a_file_past_a_limit_is_not_edited_parsed_or_believed() {
    let (bed, padded) = (testbed!(), |text: &str, mib: usize| " ".repeat(mib << 20) + text);
    bed.write("large.txt", padded("\nold\n", 16));
    bed.write("package.json", padded("{}", 1));
    bed.commit();
    for (path, search, words) in
        [("large.txt", "old\n", "over 16 MiB"), (&("a/".repeat(512) + "a.txt"), "", "too long")]
    {
        bed.write(
            "../home/reply",
            format!("{path}\n<<<<<<< SEARCH\n{search}=======\nnew\n>>>>>>> REPLACE\n"),
        );
        let ran = bed.run("patch-build --reply ~/reply");
        assert!(ran.stderr.contains(words) && ran.json()["patch"].is_null(), "{ran:#?}");
    }
    bed.write("a.js", "import 'left-pad';\n");
    bed.write("b.py", padded("(\n", 2));
    let skipped = bed
        .ok("git add -A; git diff --cached | guardrail-check --jq '.guardrails.skipped[].reason'");
    assert!(skipped.contains("larger than 2 MiB"), "{skipped}");
    assert!(skipped.contains("package.json could not be read"), "{skipped}");
}
