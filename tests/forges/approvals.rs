//! An approval holds only for the change that was read, and for a merge that passes the checks.

use super::world::{World, assert_says};

on_both_forges![
    a_base_that_is_rewritten_under_an_approval_has_it_reviewed_again,
    a_base_that_moves_on_has_the_merge_tried_and_a_red_one_told,
];

/// `limit` says how many lines `numbers.txt` may have.
const CHECK: &str = "checks: {short: {command: 'test $(wc -l < numbers.txt) -le $(cat limit)'}}";

fn approved(world: &World) -> u64 {
    world.bed.write(".autonomous-dev-loop/review-evidence.yaml", CHECK);
    world.ok("echo 70 > limit; git add -A; git commit -qm check");
    world.publish("main");
    world.commit_on("main", "echo 'a draft' > withdrawn.txt");
    world.with_model(r#"review() { echo "$prompt" > ~/prompt; reviewed APPROVE; }"#);
    world.run_loop(world.issue(), 0);
    assert_eq!(world.calls(), "validation generation review");
    world.the_pull().0
}

fn labels(world: &World, pull: u64) -> String {
    world.read(pull)["item"]["labels"].to_string()
}

fn a_base_that_is_rewritten_under_an_approval_has_it_reviewed_again(world: &World) {
    let pull = approved(world);
    assert!(!world.ok("cat ~/prompt").contains("a draft"));
    world.ok("git reset -q --hard HEAD^; [ -z \"$BARE\" ] || git push -qf $BARE main");
    world.adl(&format!("status {pull}")).assert_ends(0, &format!("Next: `adl review {pull}`"));
    world.run_loop(pull, 0);
    assert_eq!(world.calls(), "validation generation review review");
    assert_says(&world.ok("cat ~/prompt"), "a draft");
}

fn a_base_that_moves_on_has_the_merge_tried_and_a_red_one_told(world: &World) {
    let pull = approved(world);
    let head = world.read(pull)["range"]["head"].clone();
    let run = format!("run {pull} --run-checks");

    world.commit_on("main", "echo 60 > limit");
    assert!(!world.adl(&format!("status {pull}")).stdout.contains("Done"));
    let red = world.adl(&run);
    red.assert_ends(1, "Do not merge it as it is");
    assert!(!red.stdout.contains("git merge"), "{red:?}");
    assert!(
        labels(world, pull).contains("needs-human") && !labels(world, pull).contains("approved")
    );
    let thread = world.bodies(pull);
    world.adl(&run).assert_ends(1, "main has moved on");
    assert_eq!(world.bodies(pull), thread, "the same merge is tried once");

    world.commit_on("main", "echo 65 > limit");
    world.adl(&run).assert_ends(0, "the review approved it");
    assert!(
        labels(world, pull).contains("approved") && !labels(world, pull).contains("needs-human")
    );
    assert_eq!(world.bodies(pull).len(), thread.len(), "trials share one comment");
    assert_eq!(world.read(pull)["range"]["head"], head);
    assert_eq!(world.calls(), "validation generation review");
}
