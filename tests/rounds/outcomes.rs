//! Only verified work is pushed, and a person is told the recorded cause of anything else.

use super::stage::Stage;

const ONCE: &str = "review() { if ((n == 1)); then novel high; else approve; fi; }\n";
const NO_BROKEN_STEP: (&str, &str) =
    ("review-evidence.yaml", "checks:\n  test:\n    command: \"! grep -H broken app.py\"\n");

#[test]
fn red_checks_get_one_repair_pass_with_the_real_output() {
    let fixer = "autofix() { if ((n == 1)); then answer applied; replace app.py 'STEP = 100' 'STEP = broken'; \
        else answer applied; replace app.py 'STEP = 100' 'STEP = 7'; fi; }";
    let stage = Stage::new(&format!("{ONCE}{fixer}"), &[NO_BROKEN_STEP]);
    stage.say("/adl fix").run(0);
    assert!(stage.0.ok("cat ~/autofix.prompt").contains("app.py:STEP = broken"));
    assert_eq!(stage.0.ok("git rev-list --count main..topic"), "2");
}

#[test]
fn a_fix_that_stays_red_is_not_pushed_and_is_kept() {
    let fixer = "autofix() { answer applied; replace app.py 'STEP = 100' 'STEP = broken'; }";
    let stage = Stage::new(&format!("{ONCE}{fixer}"), &[NO_BROKEN_STEP]);
    let head = stage.head();
    stage.say("/adl fix").run(1);
    assert_eq!((stage.calls(), stage.head()), ("review autofix autofix".into(), head));
    let thread = stage.thread();
    assert!(
        thread.contains("app.py:STEP = broken") && thread.contains("+STEP = broken"),
        "{thread}"
    );
    stage.assert_at_rest();
}

#[test]
fn declining_everything_goes_to_a_person_with_the_reason() {
    let stage = Stage::new(&format!("{ONCE}autofix() {{ answer declined; }}"), &[]);
    stage.say("/adl fix").run(1);
    assert_eq!(stage.state(".state.handoff.code"), "no_changes");
    assert!(stage.thread().contains("As it should be."));
    stage.assert_at_rest();
}

#[test]
fn undoing_an_earlier_round_goes_to_a_person() {
    let fixer = "review() { novel high; }
        autofix() { if ((n == 1)); then advance; else answer applied; replace app.py 'STEP = 101' 'STEP = 100'; fi; }";
    let stage = Stage::new(fixer, &[]);
    stage.say("/adl fix").run(1);
    assert_eq!(stage.state("[.state.handoff.code, (.state.pushes | length)]"), r#"["reverted",1]"#);
}

#[test]
fn a_head_that_moves_during_a_round_discards_the_candidate() {
    let fixer = "autofix() {
        if ((n == 1)); then git -C ~/../repo update-ref refs/heads/topic \
            \"$(git -C ~/../repo commit-tree -p topic -m mine 'topic^{tree}')\"; fi
        advance
    }
    review() { if ((n <= 2)); then novel high; else approve; fi; }";
    let stage = Stage::new(fixer, &[]);
    stage.say("/adl fix").run(0);
    assert_eq!(stage.0.ok("git log --format=%s -1 topic~1"), "mine");
    assert_eq!(stage.state(".state.pushes | length"), "1");
}

#[test]
fn a_persons_comment_after_approval_is_answered_once() {
    let stage = Stage::new("", &[]);
    stage.say("/adl fix").run(0);
    stage.say("Please advance the step.").run(0);
    assert_eq!(stage.calls(), "review autofix review");
    assert!(stage.thread().contains("Please advance the step: addressed in"));
    stage.assert_at_rest();
}

#[test]
fn a_first_patch_that_stays_red_opens_as_a_draft_that_says_so() {
    let model = r#"validation() { echo '{"valid":true,"score":90,"blockers":[],"warnings":[],"suggested_ac":[]}'; }
        generation() { echo '{"summary":"Note it."}'; printf 'app.py\n<<<<<<< FILE\nbroken = 1\n>>>>>>> END\n'; }"#;
    let stage = Stage::new(model, &[NO_BROKEN_STEP]);
    stage.0.run("adl issue 'Add app.py' && adl validate 2 && adl generate 2");
    assert_eq!(stage.calls(), "validation generation generation");
    assert!(stage.0.ok("adl show 2").contains("Checks still fail"));
    assert_eq!(stage.0.ok("forge-call read 2 --jq .item.pull.draft"), "true");
}

#[test]
fn a_blocked_issue_gets_the_plan_and_no_branch_until_it_is_edited() {
    let model = r#"validation() { echo '{"valid":true,"score":90,"blockers":[],"warnings":[],"suggested_ac":[]}'; }
        generation() { echo '{"summary":"s","blocked":true,"blocked_reason":"Needs the new API.","planned_fix":"Call it."}'; }"#;
    let stage = Stage::new(model, &[]);
    assert_eq!(stage.0.run("adl issue 'Use the API' && adl run 2; adl run 2").status, 1);
    assert_eq!(stage.calls(), "validation generation");
    let thread = stage.0.ok("adl show 2");
    assert!(thread.contains("open · needs-human") && thread.contains("Call it."), "{thread}");
    stage.0.run("adl edit 2 --body 'The API is merged.' && adl run 2");
    assert_eq!(stage.calls(), "validation generation validation generation");
}

#[test]
fn a_request_that_a_blocked_round_left_comes_back_with_the_persons_answer() {
    let fixer = r#"autofix() { if ((n == 1)); then echo '{"summary":"s","blocked":true,"blocked_reason":"Which name?"}'; else advance; fi; }"#;
    let stage = Stage::new(fixer, &[]);
    stage.say("/adl fix Rename the step.").run(1);
    stage.assert_at_rest();
    stage.say("Use lower case.").run(0);
    let prompt = stage.0.ok("cat ~/autofix.prompt");
    assert!(prompt.contains("Rename the step.") && prompt.contains("Use lower case."), "{prompt}");
}

#[test]
fn deleting_an_earlier_rounds_guard_is_an_undo_whatever_else_is_added() {
    let fixer = "review() { novel high; }
        autofix() {
          answer applied
          if ((n == 1)); then replace app.py 'LINE20 = 20' $'LINE20 = 20\\nassert STEP > 0'
          else replace app.py 'assert STEP > 0' '# cleaned up'; grow extra.py 2; fi
        }";
    let stage = Stage::new(fixer, &[]);
    stage.say("/adl fix").run(1);
    assert_eq!(stage.state(".state.handoff.code"), "reverted");
}
