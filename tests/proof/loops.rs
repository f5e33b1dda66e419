//! Whole loops on the local forge, with model-written scripted answers and a reviewer who approves.

use super::*;

const MODEL: &str = r#"#!/usr/bin/env bash
prompt=$(cat)
echo "$ADL_STAGE" >> ~/calls
n=$(grep -cx "$ADL_STAGE" ~/calls)
printf '%s' "$prompt" > ~/"$ADL_STAGE.prompt"
replace() { printf '%s\n<<<<<<< SEARCH\n%s\n=======\n%s\n>>>>>>> REPLACE\n' "$1" "$2" "$3"; }
sums() { replace cart.py "    return sum($1 for price, count in items)" "    return sum($2 for price, count in items)"; }
expects() { replace test_cart.py "        self.assertEqual(total([(5, 3)]), $1)" "        self.assertEqual(total([(5, 3)]), $2)"; }
rules() { echo "{\"changes\":[{\"number\":1,\"quote\":\"$1\",\"asked\":$2}]}"; }
permission() { rules '' false; }
validation() { bash "$DEMO/model.sh" <<< "$prompt"; }
review() {
  echo '{"summary":"Read.","verdict":"APPROVE","findings":[],"risks":[
    {"axis":"robustness","risk":"total may get a count that is no number"},
    {"axis":"side_effects","risk":"callers of total in cart.py see larger sums"}]}'
}
source ~/behaviour
"$ADL_STAGE"
"#;

const ISSUE: &str =
    "In cart.py, total ignores the quantity: three items at 5 must cost 15. See test_cart.py.";

fn with_model(behaviour: &str, script_on_main: &str) -> Testbed {
    let mut bed = shop().with_demo_model();
    bed.write("../home/model", MODEL);
    bed.write("../home/behaviour", behaviour);
    bed.set("AI_PROVIDER", "command");
    bed.set("ADL_LLM_COMMAND", "~/model");
    on_main(&bed, script_on_main);
    bed
}

#[track_caller]
fn work_on(bed: &Testbed, words: &str, status: i32) -> String {
    let body = format!("{words}\n\n## Acceptance criteria\n- [ ] total([(5, 3)]) is 15");
    let ran =
        bed.run(&format!("adl issue 'Count the quantity in total' --body '{body}' && adl run 1"));
    assert_eq!(ran.status, status, "{ran:?}");
    ran.stdout
}

fn calls(bed: &Testbed) -> String {
    bed.ok("paste -sd' ' ~/calls")
}

#[test]
#[ignore = "needs python3"]
fn an_unrelated_failure_is_set_aside_and_the_review_runs_nothing() {
    let red = case("test_far.py", "legacy", "self.fail()");
    let model = r#"generation() { echo '{"summary":"Count."}'; sums price 'price * count'; }"#;
    let bed = with_model(model, &format!("{red}; {}", quantity(15)));
    work_on(&bed, ISSUE, 0);
    assert_eq!((&*calls(&bed), times(&bed, "far")), ("validation generation review", 2));
    let thread = bed.ok("adl show 1");
    for line in [
        "Fail before, pass after: `test_cart.py::Shop::test_quantity`.",
        "2 other tests pass.",
        "Set aside, since they fail on the base too: `test_far.py::Shop::test_legacy`.",
    ] {
        assert!(thread.contains(line), "{line}\n{thread}");
    }

    bed.ok("adl comment 1 '/adl review' && adl run 1");
    assert_eq!(times(&bed, "far"), 2);
    bed.run("adl comment 1 '/adl retry' && adl comment 1 '/adl review' && adl run 1");
    assert_eq!(times(&bed, "far"), 4);
}

#[test]
#[ignore = "needs python3"]
fn a_wrong_fix_for_the_issues_red_test_gets_a_repair_pass_with_its_message() {
    let model = r#"generation() {
        echo '{"summary":"Count."}'
        if ((n == 1)); then sums price 'price + 2'; else
          printf 'cart.py\n<<<<<<< FILE\ndef total(items):\n    return sum(p * n for p, n in items)\n>>>>>>> END\n'
        fi; }"#;
    let bed = with_model(model, &quantity(15));
    work_on(&bed, &format!("{ISSUE} test_quantity is red."), 0);
    assert_eq!(calls(&bed), "validation generation generation review");
    let prompt = bed.ok("cat ~/generation.prompt");
    assert!(
        prompt.contains("FAILED test_cart.py::Shop::test_quantity") && prompt.contains("7 != 15")
    );
}

#[test]
#[ignore = "needs python3"]
fn an_expectation_changes_when_the_issue_asks_for_that_and_stays_changed_in_later_rounds() {
    let model = r#"
        generation() { echo '{"summary":"SECRET PLEA"}'; sums price 'price * count'; expects 5 15; }
        permission() { rules 'three items at 5 must cost 15' true; }
        autofix() {
          id=$(grep -oE '^[a-z]+:?[0-9a-f]+ \[(high|medium|low)\]' <<<"$prompt" | cut -d' ' -f1)
          echo "{\"summary\":\"Swap.\",\"findings\":[{\"id\":\"$id\",\"disposition\":\"applied\"}]}"
          sums 'price * count' 'count * price'
        }"#;
    let bed = with_model(model, &quantity(5));
    work_on(&bed, ISSUE, 0);
    let asked = bed.ok("cat ~/permission.prompt");
    assert!(
        asked.contains("total([(5, 3)]), 5)")
            && !asked.contains("PLEA")
            && !asked.contains("3)]), 15)\u{60}")
    );
    assert!(
        bed.ok("adl show 1")
            .contains("Changed expectations: `test_quantity` (its old form fails).")
    );

    bed.ok("adl comment 1 '[Critical] Put the count first in cart.py.' && adl run 1");
    assert_eq!(calls(&bed), "validation generation permission review autofix review");
}

#[test]
#[ignore = "needs python3"]
fn a_changed_expectation_that_nobody_asked_for_waits_for_a_person() {
    let model = r#"generation() { ((n == 1)) && echo '{"summary":"Green."}' && expects 15 5; }"#;
    let bed = with_model(model, &quantity(15));
    let ran = bed.run(&format!("adl issue 'Count the quantity' --body '{ISSUE}\n\n## Acceptance criteria\n- [ ] It is 15' && adl run 1"));
    assert!(ran.stdout.contains("`test_quantity`") && ran.stdout.contains("/adl allow"), "{ran:?}");
    assert_eq!(bed.ok("git branch --list 'ai/*'"), "");
    bed.ok("adl comment 1 '/adl allow' && adl run 1");
    assert!(calls(&bed).ends_with("generation review"));
}

#[test]
#[ignore = "needs python3"]
fn a_persons_changed_expectation_is_told_and_binds_the_fixer() {
    let model = r#"autofix() {
        id=$(grep -oE '^[a-z]+:?[0-9a-f]+ \[(high|medium|low)\]' <<<"$prompt" | cut -d' ' -f1 | head -n 1)
        ((n > 1)) && return
        echo "{\"summary\":\"Back.\",\"findings\":[{\"id\":\"$id\",\"disposition\":\"applied\"}]}"
        sums 'price * count' price; expects 15 5; }"#;
    let bed = with_model(model, &quantity(5));
    bed.ok(&format!("git checkout -qb topic; {FIX}; sed -i 's/), 5)/), 15)/' test_cart.py"));
    let head = bed.commit();
    let told = bed.ok("adl review");
    assert!(
        told.contains("Approved") && told.contains("Changed expectations: test_quantity"),
        "{told}"
    );
    assert!(bed.ok("cat ~/review.prompt").contains("test_expectation"));

    bed.ok("git checkout -q main; adl pr topic; adl comment 1 '/adl fix Tidy cart.py and test_cart.py.'");
    let ran = bed.run("adl run 1");
    assert!(ran.stdout.contains("test_quantity"), "{ran:?}");
    assert_eq!(bed.ok("git rev-parse topic"), head);
}
