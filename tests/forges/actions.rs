//! What `forge-call` does the same way on both forges.

use serde_json::json;

use super::world::{World, assert_says, comment, open_pull, post, push, review, text};

on_both_forges![
    a_person_opens_edits_labels_and_closes_an_issue,
    an_issue_gets_a_draft_once_however_often_it_is_applied,
    a_comment_is_rewritten_under_its_key_and_never_a_persons,
    a_long_report_is_cut_and_keeps_its_markers,
    secrets_are_redacted_from_text_and_markers,
    findings_outside_the_diff_move_into_the_review,
    a_thread_is_answered_once_and_resolved,
    follow_ups_collect_in_one_issue,
    a_moved_branch_is_kept_and_later_actions_are_dropped,
    a_push_is_never_forced_nor_to_the_default_branch_nor_after_a_stop,
    a_dry_run_changes_nothing,
    conflicts_and_merges_are_seen,
    an_unknown_item_is_an_error_with_nothing_on_stdout,
];

fn a_person_opens_edits_labels_and_closes_an_issue(world: &World) {
    world.issue();
    world.person(
        "printf '\\357\\273\\277Up to 62.\\r\\n' | forge-call edit '#1' --title Further --body-file -
         forge-call comment 1 '- a list'
         forge-call label 1 --add autofix/takeover --add 'help wanted'
         forge-call label 1 --remove 'Help Wanted' --remove absent",
    );
    world.person("forge-call label 1 --add stale");
    let after =
        world.apply(1, json!([{"action": "labels", "add": ["needs-human"], "remove": ["Stale"]}]));
    let dossier = world.read(1);
    assert_eq!(after["item"]["labels"], dossier["item"]["labels"]);
    let item = &dossier["item"];
    assert_eq!((text(&item["title"]), text(&item["body"])), ("Further", "Up to 62."));
    assert!(item["edited_at"].is_string() && item["author"]["trusted"] == true);
    assert_eq!(item["labels"], json!(["autofix/takeover", "needs-human"]));
    assert_eq!(item["labelled"].as_array().map(Vec::len), Some(1), "the loop's label is no one's");
    assert_eq!(text(&dossier["range"]["head"]), world.ok("git rev-parse main"));
    assert_eq!(world.bodies(1), ["- a list"]);
    assert_eq!(world.ok("forge-call list --jq length; forge-call list --pulls"), "1\n[]");
    world.person("forge-call close 1");
    assert_eq!(world.ok("forge-call read 1 --jq .item.status; forge-call list"), "closed\n[]");
}

fn an_issue_gets_a_draft_once_however_often_it_is_applied(world: &World) {
    let commit = world.commit_after("main", "echo 61 >> numbers.txt");
    let actions = json!([push("ai/issue-1", &commit, None), open_pull("ai/issue-1")]);
    let dossier = world.dossier(world.issue(), actions);
    let (first, second) = (world.try_apply(&dossier).json(), world.try_apply(&dossier).json());
    assert_eq!(first, second);
    assert_eq!(first["ledger"][0], json!({"event": "pushed", "sha": commit}));
    let number = first["ledger"][1]["pull"].as_u64().expect("a pull request");
    let pull = world.read(number);
    assert_eq!(
        pull["item"]["pull"]["issue"],
        json!({"number": 1, "title": "Count further", "body": "Up to 61.", "trusted": true})
    );
    assert_eq!(pull["item"]["pull"]["draft"], true);
    assert_eq!(pull["item"]["author"]["trusted"], true);
    assert_says(text(&pull["diff"]), "\n+61\n");
    world.apply(number, json!([{"action": "mark_ready"}, {"action": "mark_ready"}]));
    assert_eq!(world.ok("forge-call list --pulls --jq 'map(.pull.draft)'"), "[false]");
}

fn a_comment_is_rewritten_under_its_key_and_never_a_persons(world: &World) {
    let forged = "Mine.\n\n<!-- adl-comment key=review -->";
    world.issue();
    world.person(&format!("forge-call comment 1 '{forged}'"));
    world.apply(1, json!([comment("review", "First."), comment("review", "Second.")]));
    world.apply(1, json!([comment("review", "Third.")]));
    assert_eq!(world.bodies(1), [forged.to_owned(), forged.replace("Mine", "Third")]);
}

fn a_long_report_is_cut_and_keeps_its_markers(world: &World) {
    let mut report = comment("review", &format!("Changes requested.\n{}", "ñ\n".repeat(40_000)));
    report["markers"] = json!([{"name": "adl-review", "fields": {"verdict": "REQUEST_CHANGES"}}]);
    world.apply(world.issue(), json!([report]));
    let body = &world.bodies(1)[0];
    assert!((65_000..=65_536).contains(&body.chars().count()));
    assert!(body.starts_with("Changes requested.") && body.contains("was cut"));
    assert!(body.ends_with("<!-- adl-review verdict=REQUEST_CHANGES -->"));
}

fn secrets_are_redacted_from_text_and_markers(world: &World) {
    let key = format!("gsk_{}", "a1".repeat(24));
    let mut report = comment("review", &format!("It logs {key}."));
    report["markers"] = json!([{"name": "note", "fields": {"seen": key}}]);
    world.apply(world.issue(), json!([report]));
    assert_eq!(world.bodies(1)[0].matches("[redacted]").count(), 2);
}

fn findings_outside_the_diff_move_into_the_review(world: &World) {
    let number = world.pull();
    for _ in 0..2 {
        world.apply(number, json!([review(world, "COMMENT", &[2, 50])]));
    }
    let bodies = world.bodies(number);
    assert_eq!(bodies.len(), 2);
    assert_says(&bodies[0], "`numbers.txt:50`\n\nWrong at 50.");
    assert!(bodies[1].starts_with("Wrong at 2."));
    assert_eq!(world.of_comments(number, "anchor")[1]["line"], 2);
}

fn a_thread_is_answered_once_and_resolved(world: &World) {
    let number = world.pull();
    world.apply(number, json!([review(world, "COMMENT", &[2])]));
    let answer = |to, key| json!({"action": "reply", "to": to, "post": post(key, "Fixed.")});
    let id = world.of_comments(number, "id").remove(1);
    world.apply(number, json!([answer(id.clone(), "a"), answer(id.clone(), "a")]));
    // A reply to a reply joins the same thread.
    let reply = world.of_comments(number, "id").remove(2);
    world.apply(number, json!([answer(reply, "b"), {"action": "resolve", "comment": id}]));
    let anchors = world.of_comments(number, "anchor");
    assert_eq!(anchors.len(), 4);
    assert!(anchors[1] == anchors[3] && anchors[1]["resolved"] == true);
}

fn follow_ups_collect_in_one_issue(world: &World) {
    let number = world.pull();
    for keys in [["a", "b"], ["b", "c"]] {
        let entries = keys.map(|key| post(key, key));
        world.apply(number, json!([{"action": "follow_up", "title": "Later", "body": "Left over.", "entries": entries}]));
    }
    assert_eq!(world.ok("forge-call list --jq 'map(.title)'"), r#"["Spell two","Later"]"#);
    assert_eq!(world.bodies(2).iter().map(|body| &body[..1]).collect::<String>(), "abc");
}

fn a_moved_branch_is_kept_and_later_actions_are_dropped(world: &World) {
    let (number, head) = (world.pull(), world.tip("feature"));
    let fix = world.commit_after("feature", "echo fix > fix.txt");
    let theirs = world.commit_on("feature", "echo theirs > theirs.txt");
    for expected in [head.as_deref(), None] {
        let after =
            world.apply(number, json!([push("feature", &fix, expected), comment("k", "Pushed.")]));
        assert_eq!(
            (text(&after["stop"]["kind"]), text(&after["stop"]["code"])),
            ("skipped", "head_moved")
        );
        assert!(after.get("ledger").is_none());
    }
    assert_eq!(world.tip("feature"), Some(theirs));
    assert!(world.bodies(number).is_empty());
}

fn a_push_is_never_forced_nor_to_the_default_branch_nor_after_a_stop(world: &World) {
    let (number, head, main) = (world.pull(), world.tip("feature"), world.tip("main"));
    let beside = world.commit_after("main", "echo other > other.txt");
    for (branch, expected, why) in
        [("feature", &head, "drop commits"), ("main", &main, "a person merges")]
    {
        let ran = world
            .try_apply(&world.dossier(number, json!([push(branch, &beside, expected.as_deref())])));
        assert_eq!(ran.status, 2);
        assert_says(text(&ran.json()["stop"]["reason"]), why);
    }
    let fix = world.commit_after("feature", "echo fix > fix.txt");
    let actions = json!([push("feature", &fix, head.as_deref()), comment("k", "Refused.")]);
    let mut dossier = world.dossier(number, actions);
    dossier["stop"] = json!({"kind": "refused", "code": "guardrail"});
    assert_eq!(world.try_apply(&dossier).status, 1);
    assert_eq!((world.tip("feature"), world.tip("main")), (head, main));
    assert_eq!(world.bodies(number).len(), 1);
}

fn a_dry_run_changes_nothing(world: &World) {
    let commit = world.commit_after("main", "echo 61 >> numbers.txt");
    let actions = json!([push("ai/issue-1", &commit, None), comment("k", "Done.")]);
    let (before, dossier) = (world.read(world.issue()), world.dossier(1, actions));
    let ran = world.bed.pipe("ADL_DRY_RUN=Yes forge-call apply", dossier.to_string());
    assert_says(&ran.stderr, "would comment\n  | Done.");
    assert_eq!(ran.json(), dossier);
    world.person(
        "forge-call --dry-run close 1 2</dev/null; forge-call --dry-run open --title Another",
    );
    assert_eq!((world.read(1), world.tip("ai/issue-1")), (before, None));
    assert_eq!(world.ok("forge-call list --jq length"), "1");
}

fn conflicts_and_merges_are_seen(world: &World) {
    let number = world.pull();
    let standing = || world.ok("forge-call read 1 --jq '[.item.status, .item.pull.conflicting]'");
    let base = world.tip("main");
    world.commit_on("main", "echo 61 >> numbers.txt");
    assert_eq!(standing(), r#"["open",false]"#);
    assert_eq!(world.ok("forge-call sweep conflicts"), "[]");
    let tip = world.commit_on("main", "sed -i.old '2s/.*/deux/' numbers.txt; rm numbers.txt.old");
    assert_eq!(standing(), r#"["open",true]"#);
    assert_eq!(world.ok("forge-call sweep conflicts"), "[1]");
    let dossier = world.read(number);
    assert_eq!(
        dossier["range"],
        json!({"base": base, "head": world.tip("feature"), "base_tip": tip})
    );
    assert!(!text(&dossier["diff"]).contains("61"), "the base's changes are not the author's");
    world.ok("git merge -q -s ours --no-edit feature");
    world.publish("main");
    assert_eq!(standing(), r#"["merged",false]"#);
}

fn an_unknown_item_is_an_error_with_nothing_on_stdout(world: &World) {
    let ran = world.bed.run("forge-call read 7");
    assert_eq!((ran.status, ran.stdout.as_str()), (2, ""));
    assert_says(&ran.stderr, "help: ");
}
