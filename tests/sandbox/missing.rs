//! A machine whose kernel has no Landlock.

use adl_testkit::Testbed;
use seccompiler::{BpfProgram, SeccompAction, SeccompFilter};

use super::commit_check;

const CANDIDATE: &str = r#"echo '{"patch": {"base": "main", "commit": "main"}}' | check-run --jq '.evidence.status // .stop.reason'"#;

/// The filter binds one thread, and all that it starts.
fn without_landlock(test: fn(Testbed)) {
    let thread = std::thread::spawn(move || {
        let calls = [(libc::SYS_landlock_create_ruleset, Vec::new())].into();
        let (absent, machine) = (SeccompAction::Errno(libc::ENOSYS as u32), std::env::consts::ARCH);
        let filter = SeccompFilter::new(
            calls,
            SeccompAction::Allow,
            absent,
            machine.try_into().expect("a machine"),
        );
        let program = BpfProgram::try_from(filter.expect("a filter")).expect("a program");
        seccompiler::apply_filter(&program).expect("seccomp");
        let mut place = adl_testkit::testbed!();
        place.set("ADL_SANDBOX", "");
        commit_check(&place, "echo >> @/tmp/ran", "");
        place.set("AI_PROVIDER", "command");
        place.set("ADL_LLM_COMMAND", "touch ~/paid; echo {}");
        test(place);
    });
    thread.join().expect("a passing test");
}

#[test]
fn a_models_code_does_not_run_until_the_user_says_so() {
    without_landlock(|place| {
        let refused = place.run(CANDIDATE);
        assert!(refused.status == 2 && refused.stdout.contains("--no-sandbox"), "{refused:?}");
        place.ok("test ! -e ../tmp/ran");
        assert_eq!(place.ok(&format!("export ADL_SANDBOX=off; {CANDIDATE}")), "pass");
    });
}

#[test]
fn no_model_is_paid_for_code_that_could_not_run() {
    without_landlock(|place| {
        place.ok("adl issue Title --body Text");
        let refused = place.run("adl run 1");
        assert!(refused.status == 2 && refused.stderr.contains("--no-sandbox"), "{refused:?}");
        assert!(place.run("adl eval fix").stderr.contains("--no-sandbox"));
        place.ok("test ! -e ~/paid; adl run 1 --no-sandbox || true; test -e ~/paid");
        let doctor = place.run("adl doctor").stdout;
        assert!(
            doctor.contains("FAIL  sandbox: ") && doctor.contains("has no Landlock"),
            "{doctor}"
        );
    });
}

#[test]
fn the_users_own_branch_and_the_scripted_demo_still_work() {
    without_landlock(|place| {
        place.ok("git switch -qc topic; echo new > a");
        let status = "adl review --json | report-render --jq .evidence.status";
        assert_eq!(place.run(status).stdout, "pass\n");
        place.ok("adl demo --scripted");
        place.ok("git switch -qc ai/issue-1");
        assert!(place.run("adl review").stderr.contains("--no-sandbox"));
    });
}

#[test]
fn a_hosted_runner_needs_none_in_a_job_without_keys() {
    without_landlock(|mut place| {
        place.set("GITHUB_ACTIONS", "true");
        place.set("GH_TOKEN", "read");
        assert_eq!(place.run(CANDIDATE).status, 2);
        place.set("RUNNER_ENVIRONMENT", "github-hosted");
        assert_eq!(place.ok(CANDIDATE), "pass");
        place.set("AGENT_API_KEY", "key");
        assert_eq!(place.run(CANDIDATE).status, 2);
    });
}
