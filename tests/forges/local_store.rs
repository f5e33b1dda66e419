//! What only the local forge has to get right.

use serde_json::json;

use super::world::{World, assert_says, open_pull, push, text};

fn with_a_draft() -> World {
    let world = World::local();
    let commit = world.commit_after("main", "echo 61 >> numbers.txt");
    world.apply(world.issue(), json!([push("ai/issue-1", &commit, None), open_pull("ai/issue-1")]));
    world
}

#[test]
fn writers_at_the_same_moment_lose_nothing() {
    let world = World::local();
    world.issue();
    world.ok("export ADL_NOW=2030-01-01T00:00:00Z
              for n in 1 2 3 4 5 6; do forge-call comment 1 $n & forge-call open --title $n & done; wait");
    assert_eq!(world.ok("forge-call list --jq 'map(.number)'"), "[1,2,3,4,5,6,7]");
    let times = world.of_comments(1, "created_at");
    assert_eq!((times.len(), text(&times[5])), (6, "2030-01-01T00:00:00.000005Z"));
}

#[test]
fn a_branch_that_is_checked_out_is_not_moved() {
    let world = with_a_draft();
    let (head, fix) =
        (world.tip("ai/issue-1"), world.commit_after("ai/issue-1", "echo fix > fix.txt"));
    world.ok("git worktree add -q ../other ai/issue-1");
    let ran =
        world.try_apply(&world.dossier(1, json!([push("ai/issue-1", &fix, head.as_deref())])));
    assert_eq!((ran.status, &ran.json()["stop"]["code"]), (1, &json!("branch_in_use")));
    assert_says(text(&ran.json()["stop"]["reason"]), &format!("git merge --ff-only {fix}"));
    assert_eq!(world.tip("ai/issue-1"), head);
}

#[test]
fn a_squash_merge_is_seen_after_the_branch_is_deleted_and_the_lines_change_again() {
    let world = with_a_draft();
    world.ok("git merge -q --squash ai/issue-1; git commit -qm squashed; git branch -D ai/issue-1");
    assert_eq!(world.read(1)["item"]["status"], "merged");
    world.commit_on("main", "echo 62 >> numbers.txt");
    assert_eq!(world.read(1)["item"]["status"], "merged");
}

#[test]
fn deleting_the_loops_branch_starts_the_issue_over() {
    let world = with_a_draft();
    world.ok("git branch -D ai/issue-1");
    assert_eq!(world.ok("forge-call read 1 --jq '[.item.status, .item.pull]'"), r#"["open",null]"#);
}

#[test]
fn a_damaged_or_newer_file_is_named_and_left_alone() {
    let world = World::local();
    world.issue();
    for (content, words) in [("{", "1.json is damaged"), (r#"{"format":2}"#, "upgrade adl")] {
        world.bed.write(".git/adl/forge/1.json", content);
        assert_says(&world.bed.run("forge-call comment 1 hello").stderr, words);
        assert_eq!(world.ok("cat .git/adl/forge/1.json"), content);
    }
}

#[test]
fn branches_that_are_only_on_origin_read_as_local_ones_do() {
    let world = World::local();
    let number = world.pull();
    world.commit_on("main", "echo 61 >> numbers.txt");
    let before = world.read(number);
    world.ok("git update-ref refs/remotes/origin/feature feature; git branch -D feature");
    assert_eq!(world.read(number), before);
}

#[test]
fn reading_a_pull_request_takes_at_most_six_git_processes() {
    let world = World::local();
    world.pull();
    let traced = world.ok("GIT_TRACE=~/trace forge-call read 1 > /dev/null; cat ~/trace");
    assert!((1..=6).contains(&traced.matches("built-in: git").count()), "{traced}");
}
