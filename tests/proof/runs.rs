//! How often the suite runs, and which part of it.

use super::*;

#[test]
#[ignore = "needs python3"]
fn a_fix_with_a_new_test_runs_the_suite_once_and_the_base_once_for_all() {
    let bed = shop();
    let proof = "[.status, .bites, (.checks[0].tests | .passed, .proving.names)]";
    let proven = r#"["pass",true,3,["test_cart.py::Shop::test_quantity"]]"#;
    assert_eq!(candidate(&bed, &format!("{FIX}; {}", quantity(15)), proof), proven);
    assert_eq!(times(&bed, "far"), 2);

    let log = bed.ok("cat ~/out/ran");
    assert_eq!(again(&bed, proof), proven);
    assert_eq!(bed.ok("cat ~/out/ran"), log);

    assert_eq!(candidate(&bed, &format!("{FIX}; echo '# Fixed.' >> cart.py"), ".status"), "pass");
    assert_eq!(times(&bed, "far"), 3);
}

#[test]
#[ignore = "needs python3"]
fn a_failure_near_the_change_ends_the_run_with_its_own_message() {
    let bed = shop();
    let filter = "[.status, (.checks[0].tests | .ended_early, .failed.names, .messages)]";
    let told = candidate(&bed, "sed -i 's/return sum/return 1 + sum/' cart.py", filter);
    assert!(told.starts_with(r#"["fail",true,["test_cart.py::Shop::test_empty"]"#), "{told}");
    assert!(told.contains("1 != 0"), "{told}");
    assert_eq!(times(&bed, "far"), 0);
}

#[test]
#[ignore = "needs python3"]
fn a_kept_result_needs_the_same_checks_variables_and_day() {
    let bed = shop();
    let run = |before: &str| {
        bed.ok(&format!("{before} check-run <<< '{{}}' > /dev/null"));
        times(&bed, "far")
    };
    assert_eq!([run(""), run(""), run("TZ=Asia/Tokyo"), run("ADL_FRESH=1")], [1, 1, 2, 3]);
    let other = "cp -r .autonomous-dev-loop ~/other; sed -i 's/-B/-B -u/' ~/other/*;";
    assert_eq!(run(&format!("{other} ADL_CONFIG_DIR=~/other")), 4);
    assert_eq!(run("mkdir ~/tools; touch ~/tools/new; PATH=$PATH:~/tools"), 5);

    on_main(&bed, &quantity(15));
    let at = |hour: &str| run(&format!("ADL_NOW=2030-01-{hour}:00:00Z"));
    assert_eq!([at("01T00"), at("01T23"), at("02T01")], [6, 6, 7]);
}

#[test]
#[ignore = "needs python3"]
fn a_branch_cannot_write_the_kept_results() {
    let bed = shop();
    let folder = bed.ok("echo '{}' | check-run > /dev/null; cd .git/adl/results; pwd -P");
    let stored = bed.ok("ls .git/adl/results");
    let forge = case("test_cart.py", "forge", &format!("open(\"{folder}/forged\", \"w\")"));
    assert_eq!(candidate(&bed, &forge, ".status"), "unverified");
    assert_eq!(bed.ok("ls .git/adl/results"), stored);
}

#[test]
#[ignore = "needs python3"]
fn only_a_failed_test_is_rerun_and_a_flaky_one_is_remembered() {
    let bed = shop();
    let unlucky = "self.assertNotIn(n, (1, 3, 4, 6, 7, 8, 9))";
    on_main(&bed, &case("test_far.py", "moody", unlucky));
    let run = || {
        let filter = "[.evidence.status, .evidence.checks[0].tests.flaky.names]";
        bed.ok(&format!("echo '{{}}' | check-run --fresh --jq '{filter}'"))
    };
    let flaky = r#"["pass",["test_far.py::Shop::test_moody"]]"#;
    assert_eq!((run(), times(&bed, "moody"), times(&bed, "far")), (flaky.into(), 2, 1));
    assert_eq!((run(), times(&bed, "moody")), (flaky.into(), 5));
    assert_eq!((run(), times(&bed, "moody")), (r#"["fail",null]"#.into(), 9));
}

#[test]
#[ignore = "needs python3"]
fn a_new_test_that_fails_every_other_time_is_the_changes_fault() {
    for failing_turn in [0, 1] {
        let bed = shop();
        let moody =
            case("test_cart.py", "moody", &format!("self.assertNotEqual(n %% 2, {failing_turn})"));
        let told =
            candidate(&bed, &format!("{FIX}; {moody}"), "[.status, .checks[0].tests.failed.names]");
        assert_eq!(told, r#"["fail",["test_cart.py::Shop::test_moody"]]"#);
    }
}
