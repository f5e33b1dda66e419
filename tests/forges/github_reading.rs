//! Reading from GitHub: requests, pages, trust, checks and events.

use adl_testkit::fake_github::{ACTIONS, MAINTAINER, Status, Suite, Thread, token};
use serde_json::{Value, json};

use super::world::{World, assert_says, comment, open_pull, push, review, text};

#[test]
fn an_ordinary_pull_request_takes_two_requests_however_many_people_wrote() {
    let world = World::github();
    let number = world.pull();
    world.apply(
        number,
        json!([review(&world, "REQUEST_CHANGES", &[1, 2]), comment("review", "No.")]),
    );
    for index in 0..40 {
        world.state().comment(number, &format!("reader-{}", index % 8), "A thought.");
    }
    world.state().requests.clear();
    assert_eq!(world.bodies(number).len(), 44);
    assert_eq!(world.state().requests, ["query Item", "query Writers"]);
}

#[test]
fn every_page_of_every_list_is_read() {
    let world = World::github();
    let (number, commit) = (world.pull(), world.tip("feature").unwrap());
    let mut state = world.state();
    for index in 0..101 {
        state.comment(number, MAINTAINER, "A comment.");
        let review = state.text(MAINTAINER, "A review.", "COMMENTED");
        let length = if index == 100 { 121 } else { 1 };
        let comments =
            (0..length).map(|_| state.text(MAINTAINER, "A line.", "COMMENTED")).collect();
        state.item(number).labels.clear();
        state.add_label(number, if index == 100 { MAINTAINER } else { ACTIONS }, "last");
        state.item(number).reviews.push(review);
        state.item(number).threads.push(Thread { comments, ..Thread::default() });
        state.open_issue(MAINTAINER, "Another", "");
        let jobs = (0..length).map(|job| (format!("job {job}"), Some("SUCCESS"))).collect();
        state.suites.push(Suite {
            commit: commit.clone(),
            workflow: "ci.yml",
            conclusion: Some("SUCCESS"),
            jobs,
        });
    }
    drop(state);
    let counts = "[.thread.comments, .item.labelled, .item.pull.checks] | map(length)";
    assert_eq!(world.ok(&format!("forge-call read 1 --jq '{counts}'")), "[423,1,121]");
    assert_eq!(world.ok("forge-call list --jq length"), "102");
}

#[test]
fn trust_comes_from_the_collaborator_api() {
    let world = World::github();
    let number = world.state().open_issue("outsider", "Please", "");
    for login in [MAINTAINER, "outsider", "github-actions", "other[bot]", "ghost"] {
        world.state().comment(number, login, "/adl fix");
    }
    world.state().add_label(number, "outsider", "ready-for-dev");
    for hidden in [false, true] {
        world.state().quirks.collaborators_hidden = hidden;
        let trusted = "[.item, .thread.comments[]] | map(.author | select(.trusted).login)";
        assert_eq!(world.ok(&format!("forge-call read 1 --jq '{trusted}'")), r#"["maintainer"]"#);
    }
    assert_eq!(
        world.of_comments(1, "author")[3],
        json!({"login": "other[bot]", "bot": true, "trusted": false})
    );
    assert!(world.read(1)["item"].get("labelled").is_none());
    for (login, expected) in [(MAINTAINER, MAINTAINER), ("outsider", "null"), (ACTIONS, "null")] {
        assert_eq!(
            world.ok(&format!("ADL_ASKED_BY='{login}' forge-call read 1 --jq .item.asked_by")),
            expected
        );
    }
}

#[test]
fn a_comment_that_someone_else_edited_is_marked_and_never_adopted() {
    let world = World::github();
    world.apply(world.issue(), json!([comment("review", "First."), comment("review", "Second.")]));
    assert_eq!(world.of_comments(1, "editor"), [Value::Null], "its own edit does not count");
    world.state().item(1).comments[0].editor = Some(MAINTAINER.into());
    world.apply(1, json!([comment("review", "Third.")]));
    assert_eq!(world.of_comments(1, "editor"), [json!(MAINTAINER), Value::Null]);
}

#[test]
fn pending_and_dismissed_reviews_are_not_feedback() {
    let world = World::github();
    let number = world.pull();
    for state in ["PENDING", "DISMISSED", "CHANGES_REQUESTED"] {
        let review = world.state().text(MAINTAINER, state, state);
        world.state().item(number).reviews.push(review);
    }
    assert_eq!(world.of_comments(number, "review"), ["REQUEST_CHANGES"]);
}

#[test]
fn a_hidden_comment_is_no_feedback_but_the_loops_own_keeps_its_markers() {
    let world = World::github();
    let number = world.issue();
    for author in [MAINTAINER, ACTIONS] {
        world.state().comment(number, author, author);
    }
    world.state().item(number).comments.iter_mut().for_each(|comment| comment.hidden = true);
    assert_eq!(world.bodies(number), [ACTIONS]);
}

#[test]
fn what_an_outsider_writes_after_the_work_began_is_left_out() {
    let world = World::github();
    let number = world.state().open_issue("outsider", "Count further", "Up to 61.");
    let commit = world.commit_after("main", "echo 61 >> numbers.txt");
    world.apply(number, json!([push("ai/issue-1", &commit, None), open_pull("ai/issue-1")]));
    assert_eq!(world.read(1)["item"]["linked_pull"], 2);
    assert_eq!(world.read(2)["item"]["pull"]["issue"]["body"], "Up to 61.");
    world.ok(&format!("GH_TOKEN={} forge-call edit 1 --body 'Something else.'", token("outsider")));
    assert_eq!(
        world.read(2)["item"]["pull"]["issue"],
        json!({"number": 1, "title": "", "body": ""})
    );
}

#[test]
fn held_skipped_and_hidden_checks_are_not_passes() {
    let world = World::github();
    let (number, head, base) =
        (world.pull(), world.tip("feature").unwrap(), world.tip("main").unwrap());
    let suite = |commit: &String, workflow, conclusion, jobs: &[(&str, Option<&'static str>)]| {
        let jobs = jobs.iter().map(|&(name, conclusion)| (name.to_owned(), conclusion)).collect();
        Suite { commit: commit.clone(), workflow, conclusion, jobs }
    };
    world.state().suites = vec![
        suite(&base, "ci.yml", Some("SUCCESS"), &[("test", Some("SUCCESS"))]),
        suite(&head, "ci.yml", Some("CANCELLED"), &[("test", Some("CANCELLED"))]),
        suite(
            &head,
            "ci.yml",
            None,
            &[("test", Some("FAILURE")), ("lint", None), ("docs", Some("SKIPPED"))],
        ),
        suite(&head, "e2e.yml", Some("ACTION_REQUIRED"), &[]),
        suite(&head, "adl-review.yml", None, &[("plan", None)]),
    ];
    world.state().statuses.push(Status { commit: head, context: "outside", state: "SUCCESS" });
    let filter = r#".item.pull.checks[] | "\(.name) \(.state) \(.passes_on_base)""#;
    assert_eq!(
        world.ok(&format!("forge-call read {number} --jq '{filter}'")),
        "test failed true\nlint running false\ne2e.yml held false\noutside passed false"
    );
    world.state().quirks.checks_hidden = true;
    let ran = world.bed.run("forge-call read 1");
    assert_eq!(ran.json()["item"]["pull"]["checks"], json!([]));
    assert_says(&ran.stderr, "CI results are unknown");
}

#[test]
fn git_answers_while_github_is_still_working_out_a_conflict() {
    let world = World::github();
    let number = world.pull();
    world.commit_on("main", "echo other > numbers.txt");
    world.state().quirks.mergeable_unknown = true;
    assert_eq!(world.read(number)["item"]["pull"]["conflicting"], true);
}

#[test]
fn an_event_names_the_item_and_a_bots_event_starts_nothing() {
    let world = World::github();
    world.pull();
    let bot = json!({"login": ACTIONS, "type": "Bot"});
    for (event, expected) in [
        (
            json!({"issue": {"number": 1}, "sender": {"login": MAINTAINER, "type": "User"}}),
            "[1,null]",
        ),
        (json!({"inputs": {"number": " #1"}, "sender": bot}), "[1,null]"),
        (json!({"workflow_run": {"pull_requests": [{"number": 1}]}, "sender": bot}), "[1,null]"),
        (json!({"pull_request": {"number": 1}, "sender": bot}), r#"[1,"skipped"]"#),
        (json!({"schedule": "0 * * * *"}), r#"[0,"skipped"]"#),
    ] {
        world.bed.write("../event.json", event.to_string());
        let read =
            "GITHUB_EVENT_PATH=../event.json forge-call read --jq '[.item.number, .stop.kind]'";
        assert_eq!(world.ok(read), expected, "{event}");
    }
}

#[test]
#[ignore = "run by .ci/github-schemas"]
fn every_published_webhook_example_is_understood() {
    let folder = std::env::var("GITHUB_SCHEMAS").expect("GITHUB_SCHEMAS");
    let index =
        format!("{folder}/node_modules/@octokit/webhooks-examples/api.github.com/index.json");
    let kinds: Vec<Value> = serde_json::from_slice(&std::fs::read(index).unwrap()).unwrap();
    let (world, mut with_an_item) = (World::github(), 0);
    for kind in &kinds {
        for event in kind["examples"].as_array().unwrap() {
            let number = match text(&kind["name"]) {
                "issues" | "issue_comment" => &event["issue"]["number"],
                name if name.starts_with("pull_request") => &event["pull_request"]["number"],
                name @ ("workflow_run" | "check_suite" | "check_run") => {
                    &event[name]["pull_requests"][0]["number"]
                }
                "deployment_review" => &event["workflow_run"]["pull_requests"][0]["number"],
                _ => &Value::Null,
            };
            let number = number.as_u64().unwrap_or(0);
            while (world.state().items.len() as u64) < number {
                world.state().open_issue(MAINTAINER, "An item", "");
            }
            world.bed.write("../event.json", event.to_string());
            let read = world.ok("forge-call read --event ../event.json --jq .item.number");
            assert_eq!(read, number.to_string(), "{}", kind["name"]);
            with_an_item += u32::from(number > 0);
        }
    }
    assert!(with_an_item > 50, "only {with_an_item} examples name an item");
}
