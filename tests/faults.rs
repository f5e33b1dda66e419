//! The demo's whole loop under crashes, and in repositories and git setups that are out of the ordinary.

use adl_testkit::{Testbed, testbed};

const COPY_SAMPLE: &str = r#"cp -R "$DEMO"/sample/. . && git add -A && git commit -qm sample"#;
const OPEN: &str = r#"adl issue 'Wrong order' --body-file "$DEMO/issue.md""#;

/// `place` runs in the committed sample, and leaves the shell where the loop is to start.
#[track_caller]
fn approved_in(place: &str) {
    let bed = testbed!().with_demo_model();
    bed.ok(COPY_SAMPLE);
    let said =
        bed.ok(&format!("{place}\n{OPEN}\nadl run 1\ngit rev-list --count main..ai/issue-1"));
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
    let ran = testbed!().with_demo_model().run(&format!("{OPEN} && adl run 1"));
    assert!(ran.status == 2 && ran.stderr.contains("first commit"), "{ran:#?}");
}

#[test]
fn spaces_and_signs_in_every_path() {
    approved_in(
        r#"odd="$HOME/it's (my) \$work ñ"; mkdir -p "$odd/tmp" "$odd/bin"; git clone -q . "$odd/the repo"
        ln -s "$(command -v adl)" "$odd/bin"; cd "$odd/the repo"
        export HOME=$odd TMPDIR=$odd/tmp PATH=$odd/bin:$PATH"#,
    );
}

/// The sample with its issue open, and `~/start` to begin from again.
fn with_issue() -> Testbed {
    let bed = testbed!().with_demo_model();
    bed.ok(&format!("{COPY_SAMPLE}; {OPEN}; cp -R .git ~/start"));
    bed
}

const BEGIN_AGAIN: &str = "rm -rf .git; cp -R ~/start .git";

/// The next run ends as an undisturbed one does, and no comment is there twice.
#[track_caller]
fn assert_carries_on(bed: &Testbed, fault: &str) {
    let ran = bed.run("adl run 1");
    assert_eq!(ran.status, 0, "{fault}: {ran:#?}");
    let facts = "[.item.labels, ([.markers[] | select(.name == \"adl-comment\").fields.key] | length == (unique | length))]";
    let facts = bed.ok(&format!(
        "forge-call read 1 | marker-parse --jq '{facts}'; git rev-list --count main..ai/issue-1"
    ));
    assert_eq!(facts, "[[\"ready-for-dev\",\"review-approved\"],true]\n2", "{fault}");
}

/// Stands in for a full disk: a write fails once its file has this many KiB.
fn with_room(kib: u32, command: &str) -> String {
    format!("trap '' XFSZ; ulimit -f {kib}; {command}")
}

#[test]
fn after_a_full_disk_the_next_run_carries_on() {
    let bed = with_issue();
    for kib in [0, 5, 8] {
        bed.ok(BEGIN_AGAIN);
        let ran = bed.run(&with_room(kib, "adl run 1"));
        assert!(ran.status == 2 && ran.stderr.contains("too large"), "{kib} KiB: {ran:#?}");
        assert_carries_on(&bed, &format!("full at {kib} KiB"));
    }
}

#[test]
fn a_full_disk_leaves_no_half_of_a_file() {
    let bed = testbed!().with_demo_model();
    bed.commit();
    let open = format!("adl issue Long --body {}", "x".repeat(2000));
    for command in ["adl init", &open] {
        assert_eq!(bed.run(&with_room(1, command)).status, 2, "{command}");
    }
    let said = bed.ok("adl init");
    assert!(said.contains("wrote") && !said.contains("kept"), "{said}");
    assert_eq!(bed.ok(&format!("find .github -name '.tmp*'; {open}")), "1");
}

#[test]
fn the_script_of_a_killed_adl_keeps_others_off_until_it_ends() {
    let bed = with_issue();
    let ran = bed.run(
        r#"mkfifo ~/asking ~/answer
        ADL_LLM_COMMAND='echo > ~/asking; read -r < ~/answer; '$ADL_LLM_COMMAND adl run 1 &
        read -r < ~/asking; kill -KILL $!; wait $!; adl run 1; echo > ~/answer
        while [[ $(adl run 1 2>&1) == *'another adl'* ]]; do sleep 0.05; done"#,
    );
    assert!(ran.stderr.contains("another adl is working on #1"), "{ran:#?}");
    assert_carries_on(&bed, "adl alone was killed");
}

/// A laptop and a workflow share no lock, so both may plan a stage before either publishes.
#[test]
fn two_runs_of_a_stage_at_once_push_once() {
    let bed = with_issue();
    let twice = |stage: &str, work: &str| {
        bed.ok(&format!(
            "for job in 1 2; do adl {stage} 1 --phase plan > ~/planned$job; done
            for job in 1 2; do
              GIT_COMMITTER_DATE=2027-01-0${{job}}T00:00:00Z adl {stage} 1 --phase {work},publish < ~/planned$job
            done"
        ))
    };
    twice("validate", "propose");
    twice("generate", "propose,verify");
    assert_eq!(bed.ok("forge-call read 1 --jq .item.labels"), r#"["ready-for-dev"]"#);
    twice("review", "verify,propose");
    let reviews = "[.thread.comments[] | select(.review)] | length";
    assert_eq!(bed.ok(&format!("forge-call read 1 --jq '{reviews}'")), "1");
    twice("fix", "propose,verify");
    assert_carries_on(&bed, "each stage ran twice");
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
    let mut bed = with_issue();
    bed.set("REAL", bed.ok("dirname $(command -v adl)"));
    bed.ok(
        r#"mkdir ~/bin; ln -s "$REAL"/* ~/bin; rm ~/bin/adl ~/bin/forge-call; cp "$REAL/adl" ~/bin"#,
    );
    bed.write("../home/bin/forge-call", DYING_FORGE);
    for write in writes {
        bed.ok(&format!("{BEGIN_AGAIN}; echo {write} > ~/writes"));
        if bed.run("set -m; ~/bin/adl run 1 & wait $!").status == 0 {
            assert!(write > 12, "the loop made only {write} writes");
            return;
        }
        assert_carries_on(&bed, &format!("killed at write {write}"));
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
