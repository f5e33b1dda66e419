//! What a change did to the tests that ran before it.

use super::*;

const CHANGED: &str =
    r#"[.status, (.changed_tests[]? | "\(.how) \(.case // .path)")] | join(", ")"#;

#[test]
#[ignore = "needs python3"]
fn a_case_may_move_or_take_a_new_name_but_not_go() {
    let bed = shop();
    on_main(&bed, &format!("{FIX}; {}", quantity(15)));
    let cut = "sed -i '/def test_quantity/,$d' test_cart.py";
    let moved = format!("{cut}; {}", quantity(15).replace("test_cart", "test_far"));
    let trivial = format!("{cut}; {}", case("test_cart.py", "other", "self.assertTrue(True)"));
    for (script, expected) in [
        (&*moved, "pass"),
        ("sed -i s/test_quantity/test_counts/ test_cart.py", "pass"),
        ("git mv test_cart.py test_basket.py", "pass"),
        (&trivial, "pass, gone test_quantity"),
        (
            "sed -i 's/n = runs(\"quantity\")/self.skipTest(\"\")/' test_cart.py",
            "pass, skipped test_quantity",
        ),
        ("sed -i 's/(unittest.TestCase)//' test_far.py", "pass, gone test_far"),
        ("touch unittest.py", "pass, gone test_empty, gone test_quantity, gone test_far"),
        ("git mv test_far.py far.py", "pass, deleted test_far.py"),
        (
            "sed -i 's/price \\* count/price/' cart.py; sed -i s/15/5/ test_cart.py",
            "pass, fails test_quantity",
        ),
        (
            "sed -i s/total/worth/ *.py",
            "pass, unloaded test_empty, unloaded test_quantity, unloaded test_far",
        ),
    ] {
        assert_eq!(candidate(&bed, script, CHANGED), expected, "{script}");
    }
}

#[test]
#[ignore = "needs python3"]
fn a_failure_at_the_base_is_set_aside_unless_the_change_concerns_it() {
    let bed = shop();
    on_main(&bed, &quantity(15));
    let set_aside = "[.status, .checks[0].tests.set_aside.names]";
    assert_eq!(
        candidate(&bed, "echo '# More.' >> cart.py", set_aside),
        r#"["pass",["test_cart.py::Shop::test_quantity"]]"#
    );
    for (script, expected) in [
        (FIX, "pass"),
        ("sed -i s/15/16/ test_cart.py", "fail"),
        ("sed -i s/15/5/ test_cart.py", "pass, fails test_quantity"),
        ("sed -i 's/price for/price + 2 for/' cart.py", "pass, still_fails test_quantity"),
        ("sed -i '1i import os; os._exit(0)' cart.py", "unverified"),
    ] {
        assert_eq!(candidate(&bed, script, CHANGED), expected, "{script}");
    }
}

#[test]
#[ignore = "needs python3"]
fn tests_that_cannot_be_collected_or_never_pass_verify_nothing() {
    let bed = shop();
    assert_eq!(candidate(&bed, "echo 'import absent' >> cart.py", ".status"), "fail");
    let problem = r#""\(.status): \(.problem)""#;
    on_main(&bed, "echo 'import absent' > test_broken.py");
    assert_eq!(candidate(&bed, FIX, problem), "unverified: `test` could not collect all its tests");
    on_main(&bed, "rm test_broken.py; sed -i 's/n = runs/self.skipTest/' test_*.py");
    assert_eq!(
        candidate(&bed, FIX, problem),
        "unverified: no test passed, so the checks show nothing"
    );
}

#[test]
#[ignore = "needs python3"]
fn a_test_that_only_fails_to_import_before_is_weaker_proof() {
    let bed = shop();
    let test = case("test_cart.py", "tax", "from cart import tax; self.assertEqual(tax(), 1)");
    let script = format!("echo 'def tax(): return 1' >> cart.py; {test}");
    let told =
        candidate(&bed, &script, ".checks[0].tests | [.proving.count, .weakly_proving.count]");
    assert_eq!(told, "[null,1]");
}

#[test]
#[ignore = "needs python3"]
fn a_new_test_that_no_check_runs_is_named() {
    let told = candidate(&shop(), "cp test_far.py far_test.py", ".tests_not_run.names");
    assert_eq!(told, r#"["far_test.py::test_far"]"#);
}

#[test]
#[ignore = "needs python3"]
fn the_rest_of_a_command_runs_though_a_failure_is_set_aside() {
    let bed = shop();
    let chain = "sed -i 's/command: [^}]*/command: sh test.sh/' .autonomous-dev-loop/*";
    bed.write("test.sh", "python3 -B -m unittest && ! grep TODO cart.py\n");
    on_main(&bed, &format!("{chain}; {}", quantity(15)));
    assert_eq!(candidate(&bed, "echo '# Fine.' >> cart.py", ".status"), "pass");
    assert_eq!(candidate(&bed, "echo '# TODO' >> cart.py", ".status"), "fail");
    let hidden = "echo '# TODO' >> cart.py; sed -i 's/$/ || true/' test.sh";
    assert_eq!(candidate(&bed, hidden, CHANGED), "pass, fails test.sh");
}
