//! The demo's whole loop under crashes, and in repositories and git setups that are out of the ordinary.

use adl_testbed::{Sandbox, sandbox};

const DEMO: &str = concat!(env!("CARGO_MANIFEST_DIR"), "/crates/cli/demo");
const COPY_SAMPLE: &str = r#"cp -R "$DEMO"/sample/. . && git add -A && git commit -qm sample"#;
const RUN: &str = r#"adl issue 'Wrong order' --body-file "$DEMO/issue.md" && adl run 1"#;

fn empty() -> Sandbox {
    let mut sandbox = sandbox!();
    sandbox.set("DEMO", DEMO);
    sandbox.set("ADL_LLM_COMMAND", format!("bash '{DEMO}/model.sh'"));
    sandbox
}

/// `place` runs in the committed sample, and leaves the shell where the loop is to start.
#[track_caller]
fn approved_in(place: &str) {
    let sandbox = empty();
    sandbox.ok(COPY_SAMPLE);
    let said = sandbox.ok(&format!("{place}\n{RUN}\ngit rev-list --count main..ai/issue-1"));
    assert!(said.ends_with("\n2"), "{said}");
}

#[test]
fn a_detached_head_and_a_subdirectory() {
    approved_in("git checkout -q --detach; mkdir -p deep/er; cd deep/er");
}

#[test]
fn a_linked_work_tree_with_spaces_in_its_path() {
    approved_in("git worktree add -q '../my work' -b mine; cd '../my work'");
}

#[test]
fn a_shallow_clone() {
    approved_in(
        "git commit -q --allow-empty -m more; git clone -q --depth 1 file://$PWD ../shallow; cd ../shallow",
    );
}

#[test]
fn sha256_objects() {
    approved_in(&format!(
        "git init -q -b main --object-format=sha256 ../long; cd ../long; {COPY_SAMPLE}"
    ));
}

#[test]
fn a_submodule() {
    approved_in(
        "git clone -q . ../library; git -c protocol.file.allow=always submodule add -q $PWD/../library; git commit -qm library",
    );
}

#[test]
fn unusual_git_config() {
    approved_in(
        r#"mkdir ~/hooks; for hook in pre-commit post-checkout reference-transaction; do
          printf '#!/bin/sh\nexit 1\n' > ~/hooks/$hook; chmod +x ~/hooks/$hook; done
        for setting in diff.noprefix=true diff.mnemonicPrefix=true diff.external=false color.ui=always color.diff=always \
          commit.gpgSign=true gpg.program=false core.hooksPath=$HOME/hooks user.useConfigOnly=true core.autocrlf=true \
          log.showSignature=true merge.conflictStyle=zdiff3 status.showUntrackedFiles=no; do
          git config --global "${setting%%=*}" "${setting#*=}"
        done
        unset GIT_AUTHOR_NAME GIT_AUTHOR_EMAIL GIT_COMMITTER_NAME GIT_COMMITTER_EMAIL"#,
    );
}

#[test]
fn a_repository_with_no_commits_is_told_what_to_do() {
    let ran = empty().run(RUN);
    assert!(ran.status == 2 && ran.stderr.contains("first commit"), "{ran:#?}");
}

#[test]
fn a_full_disk_is_an_error_and_never_a_pass() {
    let ran = empty().pipe("test -e /dev/full || exit 2; diff-budget --allow-empty >/dev/full", "");
    assert_eq!(ran.status, 2);
}

/// Lets `~/writes` more actions through, and then kills the whole run.
const DYING_FORGE: &str = r#"#!/usr/bin/env bash
[[ $1 == apply ]] || exec "$REAL/forge-call" "$@"
dossier=$(cat) left=$(cat ~/writes)
count=$("$REAL/run-stats" lessons --jq '.actions | length' <<<"$dossier")
echo $((left - count)) > ~/writes
((count <= left)) && exec "$REAL/forge-call" "$@" <<<"$dossier"
"$REAL/run-stats" lessons --jq ".actions |= .[:$left]" <<<"$dossier" | "$REAL/forge-call" apply >/dev/null
kill -KILL 0
"#;

fn killed_at_writes(writes: impl Iterator<Item = usize>) {
    let mut sandbox = empty();
    sandbox.set("REAL", sandbox.ok("dirname $(command -v adl)"));
    sandbox.ok(&format!(
        r#"{COPY_SAMPLE}; adl issue 'Wrong order' --body-file "$DEMO/issue.md"; cp -R .git ~/start
        mkdir ~/bin; ln -s "$REAL"/* ~/bin; rm ~/bin/adl ~/bin/forge-call; cp "$REAL/adl" ~/bin"#
    ));
    sandbox.write("../home/bin/forge-call", DYING_FORGE);
    for write in writes {
        sandbox.ok(&format!("rm -rf .git; cp -R ~/start .git; echo {write} > ~/writes"));
        if sandbox.run("set -m; ~/bin/adl run 1 & wait $!").status == 0 {
            assert!(write > 12, "the loop made only {write} writes");
            return;
        }
        sandbox.ok("adl run 1");
        let facts = "[.item.labels, ([.markers[] | select(.name == \"adl-comment\").fields.key] | length == (unique | length))]";
        let facts = sandbox.ok(&format!(
            "forge-call read 1 | marker-parse --jq '{facts}'; git rev-list --count main..ai/issue-1"
        ));
        assert_eq!(
            facts, "[[\"ready-for-dev\",\"review-approved\"],true]\n2",
            "killed at write {write}"
        );
    }
}

#[test]
fn killed_before_any_even_write_the_next_run_carries_on() {
    killed_at_writes((0..).step_by(2));
}

#[test]
fn killed_before_any_odd_write_the_next_run_carries_on() {
    killed_at_writes((1..).step_by(2));
}
