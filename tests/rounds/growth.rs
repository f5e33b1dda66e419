//! Size starts an audit, never a stop.

use super::stage::Stage;

/// Two rounds add 286 source and 948 test lines, so the third opens with an audit.
const SWELLS: &str = r#"
review() { if ((n <= 4)); then novel high; else approve; fi; }
autofix() {
  advance
  case $n in
    1) grow guard.py 150; grow tests/test_guard.py 300 ;;
    2) grow receipt.py 136; grow tests/test_receipt.py 648 ;;
    3) third ;;
  esac
}
third() { :; }
"#;

fn taken_over(audit: &str) -> Stage {
    let stage = Stage::new(&format!("{SWELLS}{audit}"), &[]);
    stage.say("/adl takeover");
    stage
}

#[test]
fn a_sound_audit_rearms_and_the_takeover_converges_with_no_person() {
    let stage = taken_over("audit() { audited sound pass; }");
    stage.run(0);
    assert_eq!(
        stage.calls(),
        "review autofix review autofix review audit autofix review autofix review"
    );
    let breach = ".state.growth[2] | [.round, .grown.src, .grown.test, .over]";
    assert_eq!(stage.state(breach), "[3,286,948,true]");
    assert_eq!(stage.state(".state.growth[3] | [.round, .grown.test, .over]"), "[1,0,false]");
    assert_eq!(stage.state("[.state.takeover, .item.labels]"), r#"[false,["review-approved"]]"#);
    let status = stage.0.ok("adl status 1");
    assert!(status.contains("!  +948") && status.contains("a new window opens"), "{status}");
    stage.assert_at_rest();
}

#[test]
fn a_drift_audit_deletes_what_it_listed_and_does_not_rearm() {
    let stage = taken_over(
        r#"audit() { audited drift fail "\"$(grep -oE '^H[0-9]+ tests/test_receipt' <<<"$prompt" | head -n 1 | cut -d' ' -f1)\""; }
        third() { echo 'DELETE tests/test_receipt.py'; }"#,
    );
    stage.run(0);
    assert_eq!(stage.0.ok("git ls-tree -r --name-only topic tests"), "tests/test_guard.py");
    assert_eq!(stage.state("[.state.round, [.state.audits[].verdict]]"), r#"[4,["drift"]]"#);
    assert_eq!(stage.state(".state.growth[3] | [.grown.test, .over]"), "[300,false]");
}

#[test]
fn a_conflict_audit_asks_once_parks_and_wakes_for_a_person() {
    let stage = taken_over(
        "audit() { if ((n == 1)); then audited conflict pass; else audited sound pass; fi; }",
    );
    stage.run(1);
    assert!(stage.calls().ends_with("review audit"));
    assert_eq!(stage.state("[.state.parked, (.state.pushes | length)]"), "[true,2]");
    assert_eq!(stage.thread().matches("Keep the old format, or drop it?").count(), 1);
    stage.assert_at_rest();

    stage.say("Keep the old format.").run(0);
    assert!(stage.0.ok("cat ~/audit.prompt").contains("Keep the old format."));
    assert_eq!(stage.state(".item.labels"), r#"["review-approved"]"#);
}

#[test]
fn an_audit_that_skips_hunks_gets_no_repair_pass_and_no_fixer() {
    let stage = taken_over(r#"hunks() { echo '"H1"'; }; audit() { audited sound pass; }"#);
    stage.run(1);
    assert!(stage.calls().ends_with("review audit audit audit audit audit"), "{}", stage.calls());
    assert!(stage.thread().contains("not accounted for: H2"));
    assert_eq!(stage.state(".state.handoff.code"), "failure_streak");
}

#[test]
fn what_is_not_critical_by_the_late_rounds_goes_to_one_follow_up_issue() {
    let config = [("loop.yaml", "caps:\n  critical_only_after: 1\n")];
    let stage = Stage::new("review() { novel medium; }", &config);
    stage.say("/adl takeover").run(0);
    assert_eq!(stage.calls(), "review autofix review");
    assert!(stage.0.ok("adl show 2").contains("w14a w14b w14c"));
    assert_eq!(stage.state("[.state.takeover, .item.labels]"), "[false,[]]");
    stage.assert_at_rest();
}
