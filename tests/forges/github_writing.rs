//! Writing to GitHub: what it refuses, what is left unwritten, and setting a repository up.

use adl_testkit::fake_github::{ACTIONS, Dispatch, Fault, MAINTAINER, token};
use serde_json::json;

use super::world::{World, assert_says, comment, open_pull, push, review, text};

#[test]
fn what_is_already_so_is_not_written_again_even_on_the_second_page() {
    let world = World::github();
    let number = world.pull();
    for _ in 0..100 {
        world.state().comment(number, MAINTAINER, "A thought.");
    }
    let labels = json!({"action": "labels", "add": ["review-approved"], "remove": ["needs-human"]});
    let actions = json!([comment("review", "Fine."), labels, {"action": "mark_ready"}]);
    world.apply(number, actions.clone());
    let dossier = world.dossier(number, actions);
    world.state().requests.clear();
    assert_eq!(world.try_apply(&dossier).status, 0);
    assert_eq!(world.state().requests, ["query Item", "query MoreComments"]);
}

#[test]
fn a_refused_verdict_becomes_a_comment_that_says_what_to_change() {
    for (author, event, words) in [
        (ACTIONS, "APPROVE", "AI_PR_TOKEN"),
        (ACTIONS, "REQUEST_CHANGES", "AI_PR_TOKEN"),
        (MAINTAINER, "APPROVE", "Settings > Actions"),
    ] {
        let world = World::github();
        let number = world.pull();
        world.state().item(number).author = author.into();
        world.state().quirks.actions_may_not_open_or_approve = true;
        world.apply(number, json!([review(&world, event, &[])]));
        assert_eq!(world.of_comments(number, "review"), ["COMMENT"]);
        assert_says(&world.bodies(number)[0], words);
    }
}

#[test]
fn lines_that_github_refuses_after_all_move_into_the_review() {
    let world = World::github();
    let number = world.pull();
    world
        .state()
        .faults
        .push(("/reviews".into(), Fault::Status(422, "Line could not be resolved")));
    world.apply(number, json!([review(&world, "APPROVE", &[2])]));
    assert_eq!(world.of_comments(number, "review"), ["APPROVE"]);
    assert_says(&world.bodies(number)[0], "Wrong at 2.");
}

#[test]
fn a_pull_request_that_actions_may_not_open_leaves_the_branch_and_says_how() {
    let mut world = World::github();
    world.state().quirks.actions_may_not_open_or_approve = true;
    world.state().quirks.no_drafts = true;
    let commit = world.commit_after("main", "echo 61 >> numbers.txt");
    let actions = json!([
        push("ai/issue-1", &commit, None),
        open_pull("ai/issue-1"),
        comment("k", "Opened.")
    ]);
    let dossier = world.dossier(world.issue(), actions);
    let ran = world.try_apply(&dossier);
    assert_says(text(&ran.json()["stop"]["reason"]), "/acme/shop/compare/main...ai/issue-1");
    assert_eq!((ran.status, world.tip("ai/issue-1")), (2, Some(commit)));

    world.bed.set("AI_PR_TOKEN", token(MAINTAINER));
    assert_eq!(world.try_apply(&dossier).status, 0);
    let mut state = world.state();
    assert_eq!(state.item(2).author, MAINTAINER);
    assert_eq!(state.item(2).body, "Closes #1\n\nAdds 61.");
    assert_eq!(state.item(1).comments[0].author, ACTIONS, "so that it starts no run");
}

#[test]
fn the_next_stage_and_a_sweep_are_dispatched_with_the_default_token() {
    let mut world = World::github();
    world.bed.set("AI_PR_TOKEN", token(MAINTAINER));
    let mut dossier = world.dossier(world.pull(), json!([]));
    for status in ["person", "run"] {
        dossier["next"] = json!({"status": status, "item": 1, "stage": "autofix"});
        assert_eq!(world.try_apply(&dossier).status, 0);
    }
    world.issue();
    let sweeps = "forge-call sweep fix; forge-call sweep review
                  forge-call label 1 --add autofix/skip; forge-call sweep review";
    assert_eq!(world.ok(sweeps), "[]\n[1]\n[]");
    let dispatch =
        |file: &str| Dispatch { workflow: file.into(), number: "1".into(), by: ACTIONS.into() };
    assert_eq!(world.state().dispatches, [dispatch("adl-fix.yml"), dispatch("adl-review.yml")]);
}

#[test]
fn labels_are_created_once_and_corrected_only_when_asked() {
    let world = World::github();
    let others = (0..100).map(|index| format!("area {index}")).chain(["Needs-Human".into()]);
    world.state().labels.extend(others.map(|name| (name, ("000000".into(), String::new()))));
    assert_says(&world.ok("forge-call labels --dry-run"), "would create label autofix/takeover");
    assert!(world.state().writes().is_empty());
    assert!(!world.ok("forge-call labels").contains("needs-human"));
    assert_eq!(
        world.ok("forge-call labels; forge-call labels --update"),
        "update label needs-human"
    );
    assert_eq!(world.state().labels["Needs-Human"].0, "b60205");
}

#[test]
fn the_probe_tells_no_from_cannot_tell() {
    let world = World::github();
    world.state().quirks.actions_may_not_open_or_approve = true;
    world.state().secrets.push("GROQ_API_KEY".into());
    let probe = "forge-call probe --jq '.probe | map(.ok)'";
    assert_eq!(world.person(probe), "[true,true,false,false,true]");
    assert_eq!(world.ok(probe), "[null,true,null,false,null]");
    assert_says(&world.ok("GH_TOKEN=wrong forge-call probe --jq '.probe[0].fix'"), "gh auth login");
}

#[test]
fn a_laptop_needs_only_its_remote_and_the_token_of_gh() {
    let world = World::github();
    world.issue();
    world.bed.write("../bin/gh", format!("#!/bin/sh\necho {}\n", token(MAINTAINER)));
    let laptop = "unset ADL_FORGE GITHUB_REPOSITORY GITHUB_API_URL GITHUB_GRAPHQL_URL GITHUB_TOKEN
                  PATH=$PWD/../bin:$PATH forge-call read 1 --forge github --jq .thread.logins";
    assert_eq!(world.ok(laptop), r#"["maintainer","github-actions[bot]"]"#);
}

#[test]
fn a_laptop_leaves_the_workflows_comment_alone() {
    let mut world = World::github();
    world.apply(world.issue(), json!([comment("review", "First.")]));
    world.bed.set("GH_TOKEN", token(MAINTAINER));
    world.apply(1, json!([comment("review", "Second."), comment("review", "Third.")]));
    assert_eq!(world.bodies(1).iter().map(|body| &body[..6]).collect::<String>(), "First.Third.");
}

#[test]
fn an_idle_run_hands_over_but_never_starts_itself_again() {
    let world = World::github();
    let mut dossier = world.read(world.issue());
    dossier["stop"] = json!({"kind": "skipped"});
    dossier["plan"] = json!({"stage": "review"});
    for (stage, dispatches) in [("review", 0), ("validation", 1)] {
        dossier["next"] = json!({"status": "run", "item": 1, "stage": stage});
        assert_eq!(world.try_apply(&dossier).status, 0);
        assert_eq!(world.state().dispatches.len(), dispatches);
    }
}
