//! `patch-build` on real repositories: what it writes, what it leaves alone, and what it adopts.

use adl_testkit::{Ran, Testbed, testbed};
use serde_json::json;

fn block(path: &str, search: &str, replace: &str) -> String {
    format!("{path}\n<<<<<<< SEARCH\n{search}\n=======\n{replace}\n>>>>>>> REPLACE\n")
}

fn repository(files: &[(&str, &[u8])]) -> Testbed {
    testbed!().with_files(files)
}

fn candidate(ran: &Ran) -> String {
    ran.json()["patch"]["commit"].as_str().unwrap_or_else(|| panic!("{ran:#?}")).to_owned()
}

#[test]
fn every_byte_and_mode_outside_the_edit_stays() {
    /// The path, the old bytes, the search, the replacement and the new bytes.
    type Case = (&'static str, &'static [u8], &'static str, &'static str, &'static [u8]);
    let files: [Case; 5] = [
        ("lf", b"one\ntwo\n", "two", "2", b"one\n2\n"),
        ("crlf", b"one\r\ntwo\r\n", "two", "2", b"one\r\n2\r\n"),
        ("latin", b"# se\xf1al\nn=1\n", "n=1", "n=2", b"# se\xf1al\nn=2\n"),
        ("Makefile", b"V=1\nall:\n\ttrue\n", "V=1", "V=2", b"V=2\nall:\n\ttrue\n"),
        ("bin/run", b"#!/bin/sh\nfalse", "false", "true", b"#!/bin/sh\ntrue"),
    ];
    let bed = repository(&files.map(|(path, old, ..)| (path, old)));
    let reply = files.map(|(path, _, search, replace, _)| block(path, search, replace)).concat();
    let commit = candidate(&bed.pipe("patch-build --reply -", reply));
    files.iter().for_each(|(path, .., new)| bed.write(path, new));
    bed.commit();
    assert_eq!(bed.ok(&format!("git diff --stat --summary HEAD {commit}")), "");
    assert!(bed.ok(&format!("git ls-tree {commit} bin/run")).starts_with("100755"));
}

#[test]
fn one_bad_edit_means_that_nothing_is_written() {
    let bed = repository(&[("a.txt", b"a\n"), ("go.py", b"go()\ngo()\n")]);
    let objects = bed.ok("git count-objects");
    for (bad, feedback) in [
        (block("b.txt", "b", "c"), "b.txt: there is no such file"),
        (block("go.py", "go()", "stop()"), "go.py: the SEARCH text matches at lines 1, 2"),
        ("DELETE a.txt".to_owned(), "a.txt: a whole file or a DELETE cannot be combined"),
    ] {
        let ran = bed.pipe("patch-build --reply -", block("a.txt", "a", "b") + &bad);
        assert_eq!((ran.status, &ran.json()["patch"]), (1, &json!(null)));
        assert!(ran.stderr.contains(feedback), "{}", ran.stderr);
    }
    assert_eq!(bed.ok("git count-objects"), objects);
}

#[test]
fn the_users_work_and_settings_play_no_part() {
    let bed = repository(&[("src/a.txt", b"a\n")]);
    for hook in ["pre-commit", "post-commit", "reference-transaction"] {
        bed.write(&format!(".git/hooks/{hook}"), "#!/bin/sh\ntouch \"$HOME/hooked\"; exit 1\n");
    }
    bed.ok("echo staged > src/a.txt && git add -A && echo unstaged >> src/a.txt
         for setting in commit.gpgSign user.useConfigOnly core.autocrlf diff.noprefix; do
           git config $setting true
         done");
    let state = "cat src/a.txt; cksum .git/index; git for-each-ref; ls .git \"$HOME\"";
    let before = bed.ok(state);
    let build = "unset GIT_{AUTHOR,COMMITTER}_{NAME,EMAIL}; cd src && patch-build --reply -";
    let commit = candidate(&bed.pipe(build, block("src/a.txt", "a", "b")));
    assert_eq!(bed.ok(state), before);
    assert_eq!(bed.ok(&format!("git cat-file blob {commit}:src/a.txt")), "b");
}

#[test]
fn a_file_can_give_way_to_a_folder_or_change_its_case() {
    let bed = repository(&[("util", b"a\n"), ("readme.md", b"a\n")]);
    let reply = format!(
        "DELETE util\nDELETE readme.md\n{}{}",
        block("util/mod.rs", "", "a"),
        block("README.md", "", "a")
    );
    let commit = candidate(&bed.pipe("patch-build --reply -", reply));
    assert_eq!(bed.ok(&format!("git ls-tree -r --name-only {commit}")), "README.md\nutil/mod.rs");
}

#[test]
fn a_redacted_key_is_not_overwritten_and_a_new_one_is_not_bundled() {
    let key = format!("ghp_{}", "a1".repeat(18));
    let bed = repository(&[("a.py", format!("key = '{key}'\nn = 1\n").as_bytes())]);
    let ran = bed.pipe(
        "patch-build --reply -",
        "a.py\n<<<<<<< FILE\nkey = '[redacted]'\nn = 2\n>>>>>>> END",
    );
    assert!(ran.status == 1 && ran.stderr.contains("hides text that must stay"), "{ran:#?}");

    let ran = bed.pipe("patch-build --reply - --bundle", block("b.py", "", &key));
    assert!(ran.status == 1 && !ran.stdout.contains(&key), "{ran:#?}");
    assert_eq!(
        (&ran.json()["stop"]["code"], &ran.json()["patch"]),
        (&json!("guardrail"), &json!(null))
    );
}

/// `repo/` is the untrusted job, with `main` one commit past the point where `topic` left it.
/// `../trusted` is a clone made before any candidate exists.
fn two_jobs(object_format: &str) -> Testbed {
    let bed = testbed!();
    bed.ok(&format!(
        r#"rm -rf .git && git init -q -b main --object-format={object_format}
           echo a > a.txt && git add -A && git commit -qm base && git branch topic
           echo m > m.txt && git add -A && git commit -qm main && git checkout -q topic
           git clone -q --no-local . ../trusted
           printf '{{"range": {{"head": "%s", "base_tip": "%s"}}}}' $(git rev-parse topic main) > ../plan"#
    ));
    bed
}

const ADOPT: &str = "cd ../trusted && patch-build --adopt ../claim < ../plan";

/// Has the untrusted job make a commit with `script`, and offer it with a false diff.
fn offer(bed: &Testbed, script: &str) -> Ran {
    let (name, email) = adl_git::AUTHOR;
    let as_adl = format!(
        "export GIT_{{AUTHOR,COMMITTER}}_NAME={name} GIT_{{AUTHOR,COMMITTER}}_EMAIL={email}"
    );
    let commit = bed.ok(&format!("{as_adl}; {script}"));
    let patch =
        json!({"patch": {"base": bed.ok("git rev-parse topic"), "commit": commit, "diff": ""}});
    bed.pipe(&format!("patch-build --bundle > ../claim && {ADOPT}"), patch.to_string())
}

#[test]
fn a_candidate_travels_as_a_bundle_that_git_accepts() {
    for object_format in ["sha1", "sha256"] {
        let bed = two_jobs(object_format);
        let built =
            bed.pipe("patch-build --reply - --bundle | tee ../claim", block("a.txt", "a", "b"));
        bed.ok("patch-build --jq .patch.bundle.base64 < ../claim | base64 -d > ../b && git bundle verify ../b");
        let adopted = bed.run(ADOPT);
        assert_eq!(candidate(&adopted), candidate(&built));
        assert_eq!(adopted.json()["patch"]["diff"], built.json()["patch"]["diff"]);
        bed.ok("cd ../trusted && git fsck --strict");
    }
}

#[test]
fn a_merge_of_the_base_branch_is_adopted_with_its_true_diff() {
    let bed = two_jobs("sha1");
    let patch =
        &offer(&bed, "git commit-tree main^{tree} -p topic -p main -m merge").json()["patch"];
    assert_eq!(patch["merged"], bed.ok("git rev-parse main"));
    assert!(patch["diff"].as_str().unwrap().contains("+++ b/m.txt"));
}

#[test]
fn a_candidate_that_could_hide_something_is_not_adopted() {
    let bed = two_jobs("sha1");
    let hidden = "$(git commit-tree topic^{tree} -p topic -m hidden)";
    let git_folder = "$(printf '040000 tree %s\t.git' $(git rev-parse main^{tree}) | git mktree)";
    for (arguments, why) in [
        ("main^{tree} -m unrelated".to_owned(), "not one commit on the planned head"),
        (format!("main^{{tree}} -p {hidden} -m two"), "not one commit on the planned head"),
        (format!("main^{{tree}} -p topic -p {hidden} -m merge"), "nor a merge of the base branch"),
        ("main^{tree} -p topic -m 'Fixes #7'".to_owned(), "closing phrase"),
        (format!("{git_folder} -p topic -m tree"), "hasDotgit"),
    ] {
        let ran = offer(&bed, &format!("git commit-tree {arguments}"));
        assert!(ran.status == 2 && ran.stderr.contains(why), "{arguments}: {ran:#?}");
        assert_eq!(ran.json()["patch"], json!(null));
    }
    let ran = offer(&bed, "GIT_AUTHOR_NAME=tester git commit-tree main^{tree} -p topic -m x");
    assert!(ran.stderr.contains("someone else's name"), "{ran:#?}");
    for (claim, why) in [
        (json!({}), "holds no candidate"),
        (json!({"patch": {"commit": "main"}}), "whole commit id"),
        (json!({"patch": {"commit": "1".repeat(40)}}), "did not arrive"),
    ] {
        let ran = bed.pipe(&format!("cat > ../claim && {ADOPT}"), claim.to_string());
        assert!(ran.status == 2 && ran.stderr.contains(why), "{claim}: {ran:#?}");
    }
}
