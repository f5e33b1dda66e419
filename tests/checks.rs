//! `check-run` against real processes and real tool chains.

use adl_testkit::Testbed;

const STATUS: &str = "echo '{}' | check-run --fresh --jq .evidence.status";

fn with_check(check: &str) -> Testbed {
    let bed = adl_testkit::testbed!();
    let config = format!("checks:\n  test: {check}\nsandbox: {{write: [~/out]}}\n");
    bed.write(".autonomous-dev-loop/review-evidence.yaml", config);
    bed
}

#[test]
fn two_runs_at_once_get_a_clone_each() {
    let meet = "echo $PWD >> ~/out/met; until [ $(wc -l < ~/out/met) -eq 2 ]; do sleep 0.05; done";
    let bed = with_check(&format!("{{command: '{meet}', timeout_seconds: 60}}"));
    bed.commit();
    assert_eq!(bed.ok(&format!("{STATUS} & {STATUS}; wait")), "pass\npass");
    assert_eq!(bed.ok("sort -u ~/out/met").lines().count(), 2);
}

#[test]
fn no_folder_between_the_home_and_a_clone_is_hidden() {
    let bed = with_check("{command: 'echo $PWD > ~/out/place'}");
    bed.commit();
    let place = bed.ok(&format!("{STATUS} > /dev/null; sed \"s|$(cd ~; pwd -P)||\" ~/out/place"));
    assert!(place.starts_with("/adl-clones/") && !place.contains("/."), "{place}");
    let chosen = format!("export ADL_CLONE_DIR=~/elsewhere; {STATUS}; cat ~/out/place");
    assert!(bed.ok(&chosen).contains("/elsewhere/"));
}

#[test]
fn what_a_check_does_to_its_clone_is_gone_by_the_next_run() {
    let spoil = "git update-index --assume-unchanged a; echo spoilt > a; git config core.fsmonitor \"touch ~/out/ran\"";
    let bed = with_check(&format!("{{command: 'git status -s; grep -x good a || exit; {spoil}'}}"));
    bed.write("a", "good\n");
    bed.commit();
    let twice = "for _ in 1 2; do echo '{}' | check-run --fresh --jq '.evidence.checks[] | [.result, .flaky]'; done";
    assert_eq!(
        bed.ok(&format!("{twice}; test ! -e ~/out/ran")),
        "[\"pass\",null]\n[\"pass\",null]"
    );
}

#[test]
fn colours_are_left_to_the_suite_and_out_of_the_record() {
    let bed = with_check(r#"{command: 'printf "\033[31mred\033[0m[$NO_COLOR]"'}"#);
    bed.commit();
    assert_eq!(bed.ok("echo '{}' | check-run --jq '.evidence.checks[0].stdout'"), "red[]");
}

#[test]
fn output_is_bounded_and_keeps_its_end() {
    let bed = with_check("{command: 'yes | head -c 9000000; echo the cause; exit 1'}");
    bed.commit();
    let kept = bed.ok("echo '{}' | check-run --jq '.evidence.checks[0].stdout'");
    assert!(kept.len() < 4100 && kept.ends_with("the cause"), "{}", kept.len());
}

#[test]
#[ignore = "needs python3"]
fn a_broken_commit_fails_though_the_checkout_is_installed_as_editable() {
    let bed =
        with_check(r#"{command: '~/venv/bin/python -c "import shop; assert shop.total() == 3"'}"#);
    bed.write("pyproject.toml", "");
    bed.write("src/shop/__init__.py", "def total(): return 2 + 1\n");
    bed.commit();
    bed.ok("python3 -m venv --without-pip ~/venv; echo $PWD/src > $(echo ~/venv/lib/*/site-packages)/shop.pth");
    bed.ok("git checkout -qb broken; echo 'def total(): return 2 - 1' > src/shop/__init__.py; git commit -qam x; git checkout -q main");
    let broken = r#"echo '{"patch": {"base": "main", "commit": "broken"}}' | check-run --jq .evidence.status"#;
    assert_eq!(bed.ok(&format!("{STATUS}; {broken}")), "pass\nfail");
}
