//! Commits come from git and go by git: shallow clones, forks, large diffs and tokens.

use adl_testkit::fake_github::{MAINTAINER, Pull, token};
use serde_json::json;

use super::world::{World, assert_says, push, text};

/// Goes into a new clone of `main` alone, at depth 1, as actions/checkout makes it.
const CHECKOUT: &str =
    "rm -rf ../job; git clone -q --depth 1 $(git remote get-url origin) ../job; cd ../job";

/// Adds empty commits to a branch.
fn lengthen(world: &World, branch: &str, count: u32) {
    world.ok(&format!(
        "tip=$(git rev-parse {branch})
         for n in $(seq {count}); do
           printf 'commit refs/heads/{branch}\\ncommitter t <t@example.com> %s +0000\\ndata 0\\n' $((1800000000 + n))
           [ $n != 1 ] || echo from $tip
         done | git fast-import --quiet"
    ));
    world.publish(branch);
}

#[test]
fn a_shallow_clone_is_deepened_to_the_true_merge_base() {
    let world = World::github();
    let number = world.pull();
    world.commit_on("main", "echo 61 >> numbers.txt");
    lengthen(&world, "main", 100);
    let whole = world.ok(&format!("forge-call read {number}"));
    assert_eq!(world.ok(&format!("{CHECKOUT}; forge-call read {number}")), whole);

    world.state().requests.clear();
    let fetch = format!(
        "{CHECKOUT}; forge-call fetch --jq '.range | .base, .head' | xargs git diff --shortstat"
    );
    assert_says(&world.bed.pipe(&fetch, whole).stdout, "1 insertion(+), 1 deletion(-)");
    assert!(world.state().requests.is_empty());
}

#[test]
fn an_older_common_commit_is_not_taken_for_the_merge_base() {
    let world = World::github();
    world.commit_on("side", "echo side > side.txt");
    let base = world.commit_on("main", "echo 61 >> numbers.txt");
    let number = world.pull();
    // The true base lies 100 commits down; through the merge, the first commit lies two down.
    lengthen(&world, "main", 100);
    world.ok("git merge -q --no-edit side");
    world.publish("main");
    assert_eq!(world.ok(&format!("{CHECKOUT}; forge-call read {number} --jq .range.base")), base);
}

#[test]
fn unrelated_histories_give_no_diff() {
    let world = World::github();
    world.ok("git branch alone $(git commit-tree -m alone 'main^{tree}'); git push -q $BARE alone");
    let number = world.open("--title Alone --branch alone");
    let read = format!("{CHECKOUT}; forge-call read {number} --jq '[.range.base, .diff]'");
    assert_eq!(world.ok(&read), "[null,null]");
}

#[test]
fn a_diff_too_large_for_the_api_comes_whole_from_git() {
    let world = World::github();
    world.commit_on("large", "for n in $(seq 301); do seq $n $((n + 69)) > $n.txt; done");
    let number = world.open("--title Large --branch large");
    let added = format!("{CHECKOUT}; forge-call read {number} --jq .diff | grep -c '^+[0-9]'");
    assert_eq!(world.ok(&added), "21070");
}

#[test]
fn a_forks_branch_is_read_from_and_pushed_to_the_fork_and_never_its_namesake() {
    let world = World::github();
    let namesake = world.commit_on("patch", "echo theirs > theirs.txt");
    let fork = "$BARE/../../outsider/shop.git";
    world.ok(&format!("mkdir $BARE/../../outsider; git clone -q --bare $BARE {fork}"));
    let head = world.commit_after("patch", "echo forked > forked.txt");
    world.ok(&format!("git push -q {fork} {head}:refs/heads/patch"));
    let pull = Pull {
        branch: "patch".into(),
        base: "main".into(),
        fork: Some("outsider/shop".into()),
        ..Pull::default()
    };
    let number = world.state().open_pull("outsider", "From a fork", "", pull);
    let read = world
        .ok(&format!("{CHECKOUT}; forge-call read {number} --jq '.item.pull.fork, .range.head'"));
    assert_eq!(read, format!("true\n{head}"));

    let fix = world.commit_after(&head, "echo fix > fix.txt");
    let actions = json!([push("patch", &fix, Some(&head))]);
    assert_says(
        &world.try_apply(&world.dossier(number, actions.clone())).stderr,
        "does not let maintainers push",
    );
    world.state().item(number).pull.as_mut().unwrap().editable = true;
    world.apply(number, actions);
    assert_eq!(world.ok(&format!("git --git-dir={fork} rev-parse patch")), fix);
    assert_eq!(world.tip("patch"), Some(namesake));
}

#[test]
fn the_supplied_token_pushes_in_place_of_a_saved_one_and_is_not_saved() {
    let mut world = World::github();
    let (number, head) = (world.pull(), world.tip("feature"));
    world.ok(r#"git config "http.$GITHUB_SERVER_URL/.extraheader" "Authorization: Bearer $GITHUB_TOKEN""#);
    let before = world.ok("cat .git/config");
    world.bed.set("AI_PR_TOKEN", token(MAINTAINER));
    let fix = world.commit_after("feature", "echo fix > fix.txt");
    world.apply(number, json!([push("feature", &fix, head.as_deref())]));
    assert_eq!(world.state().pushers, [MAINTAINER]);
    assert_eq!(world.ok("cat .git/config"), before);
}

#[test]
fn a_refused_push_says_which_right_is_missing() {
    let mut world = World::github();
    let (number, head) = (world.pull(), world.tip("feature"));
    let fix = world.commit_after("feature", "echo fix > fix.txt");
    let dossier = world.dossier(number, json!([push("feature", &fix, head.as_deref())]));
    let refusal = "refusing to allow a GitHub App to create or update workflow";
    world.bed.write(
        "../github/acme/shop.git/hooks/pre-receive",
        format!("#!/bin/sh\necho {refusal}; exit 1\n"),
    );
    assert_says(text(&world.try_apply(&dossier).json()["stop"]["reason"]), "the workflows right");
    world.bed.set("AI_PR_TOKEN", token("outsider"));
    assert_says(text(&world.try_apply(&dossier).json()["stop"]["reason"]), "contents: write");
}
