//! Server errors, rate limits and dropped connections.

use adl_testkit::fake_github::Fault;
use serde_json::json;

use super::world::{World, assert_says, comment, open_pull, post, push, review};

/// Every kind of write that makes something new meets the fault once.
fn nothing_is_lost_or_doubled_by(fault: Fault) {
    let world = World::github();
    let (pull, issue) = (world.pull(), world.issue());
    world.person("forge-call comment 1 /adl");
    let expect = |name: &str| world.state().faults.push((name.into(), fault));
    expect("/1/comments");
    expect("/reviews");
    world.apply(pull, json!([comment("review", "No."), review(&world, "COMMENT", &[2])]));
    expect("/replies");
    let to = world.of_comments(pull, "id").pop();
    world.apply(pull, json!([{"action": "reply", "to": to, "post": post("answer", "Fixed.")}]));
    expect("/1/comments");
    // The same words as before are a new comment, not the old one arriving.
    world.person("forge-call comment 1 /adl");
    assert_eq!(world.bodies(pull).len(), 6);

    expect("POST /issues");
    expect("/3/comments");
    world.apply(pull, json!([{"action": "follow_up", "title": "Later", "body": "", "entries": [post("a", "A.")]}]));
    assert_eq!(world.bodies(3).len(), 1);
    expect("POST /pulls");
    let commit = world.commit_after("main", "echo 61 >> numbers.txt");
    let after =
        world.apply(issue, json!([push("ai/issue-2", &commit, None), open_pull("ai/issue-2")]));
    assert_eq!(after["ledger"][1]["pull"], 4);
    let state = world.state();
    assert_eq!((state.items.len(), state.faults.len()), (4, 0));
}

#[test]
fn a_connection_that_drops_after_a_write() {
    nothing_is_lost_or_doubled_by(Fault::DropAfter);
}

#[test]
fn a_server_error_after_a_write() {
    nothing_is_lost_or_doubled_by(Fault::ErrorAfter);
}

#[test]
fn a_server_error_in_place_of_a_write() {
    nothing_is_lost_or_doubled_by(Fault::Unavailable);
}

#[test]
fn a_secondary_rate_limit() {
    nothing_is_lost_or_doubled_by(Fault::SecondaryLimit);
}

#[test]
fn a_primary_rate_limit_is_waited_out_if_it_ends_soon() {
    let world = World::github();
    world.issue();
    let soon = Fault::RateLimit { seconds: 0 };
    world.state().faults = vec![("query Item".into(), soon), ("/permission".into(), soon)];
    assert_eq!(world.read(1)["item"]["author"]["trusted"], true);

    world.state().faults.push(("query Item".into(), Fault::RateLimit { seconds: 1770 }));
    world.state().requests.clear();
    assert_says(&world.bed.run("forge-call read 1").stderr, "again in 30 minutes");
    assert_eq!(world.state().requests.len(), 1);
}

#[test]
fn a_thread_or_a_permission_that_cannot_be_read_is_never_taken_for_none() {
    let world = World::github();
    let number = world.issue();
    for _ in 0..101 {
        world.state().comment(number, "maintainer", "A thought.");
    }
    let dossier = world.dossier(number, json!([comment("review", "Again.")]));
    world.state().faults = vec![("MoreComments".into(), Fault::Unavailable); 4];
    let ran = world.try_apply(&dossier);
    assert_says(&ran.stderr, "tried 4 times");
    assert_eq!((ran.status, world.state().item(number).comments.len()), (2, 101));

    world.state().faults.push(("/permission".into(), Fault::Status(403, "Forbidden")));
    let ran = world.bed.run("forge-call read 1");
    assert_eq!((ran.status, ran.stdout.as_str()), (2, ""));
}

#[test]
fn a_push_whose_answer_is_lost_still_counts() {
    let world = World::github();
    let (number, head) = (world.pull(), world.tip("feature"));
    let fix = world.commit_after("feature", "echo fix > fix.txt");
    world.state().faults.push(("POST /acme/shop.git/git-receive-pack".into(), Fault::DropAfter));
    let after = world.apply(number, json!([push("feature", &fix, head.as_deref())]));
    assert_eq!(after["ledger"], json!([{"event": "pushed", "sha": fix}]));
    assert!(world.state().faults.is_empty());
}
