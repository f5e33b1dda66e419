//! A model's own commands. All that they aim at is the test's own: its files and its listener.

use std::net::TcpListener;

use serde_json::json;

use super::*;

const OFFER: &str = "\"run\": [";

fn running(commands: &[&str]) -> String {
    json!({"run": commands, "search": ["^net"]}).to_string()
}

/// `None` on a machine where such commands are off.
fn sealed(config: &str) -> Option<Testbed> {
    adl_exec::sandbox::can_go_offline().then(|| shop(config))
}

#[test]
fn one_reply_holds_a_fix_and_the_command_that_tries_it() {
    let Some(bed) = sealed("") else { return };
    let try_it = running(&[". lib/sums.sh; echo \"net is $(net 10 3)\"; touch litter"]);
    let ran = play(&bed, "adl generate 1", &[&try_it, &fix(&try_it), DONE]);
    assert_eq!((ran.status, turns(&bed)), (0, 3), "{ran:#?}");
    assert!(sent(&bed, 1).contains(OFFER) && sent(&bed, 1).contains("bash test.sh"));
    assert!(news(&bed, 2).contains("net is 13") && news(&bed, 3).contains("net is 7"));
    assert_eq!(bed.ok("git diff --name-only main ai/issue-1"), "lib/sums.sh");
}

#[test]
fn a_command_gets_no_network_history_credentials_or_granted_variables() {
    let Some(mut bed) = sealed("sandbox: {env: [SHOP_NAME]}\n") else { return };
    bed.set("SHOP_NAME", "corner");
    let listener = TcpListener::bind("127.0.0.1:0").unwrap();
    let connect = format!("echo > /dev/tcp/127.0.0.1/{}", listener.local_addr().unwrap().port());
    let history =
        format!("git --git-dir={0}/.git log || ls {0}/.git/objects", bed.repo().display());
    let denied = [&*connect, &history, "git log", "cat .env", "test -n \"$SHOP_NAME\""];
    play(&bed, "adl generate 1", &[running(&denied), fix(DONE)]);
    let told = news(&bed, 2);
    assert_eq!(told.matches("(exit status ").count(), 5, "{told}");
    assert!(!told.contains("(exit status 0)") && told.contains("Network is down"), "{told}");
    listener.set_nonblocking(true).unwrap();
    assert!(listener.accept().is_err());
}

#[test]
fn setup_never_runs_edits_that_no_guardrail_has_judged() {
    let Some(bed) = sealed("setup: cp lib/sums.sh seen-by-setup\n") else { return };
    let look = running(&["grep echo seen-by-setup"]);
    play(&bed, "adl generate 1", &[&look, &fix(&look), DONE]);
    assert!(
        news(&bed, 3).contains("(exit status 0)\n```\n  echo $(($1 + $2))"),
        "{}",
        news(&bed, 3)
    );
}

#[test]
fn endless_commands_and_huge_output_are_cut() {
    let Some(bed) = sealed("model_command_timeout_seconds: 1\n") else { return };
    let commands = ["yes", "seq 300000", "true", "true", "true", "touch sixth", "touch seventh"];
    let ran = play(&bed, "adl generate 1", &[running(&commands), fix(DONE)]);
    let told = news(&bed, 2);
    assert!(told.contains("run yes (timed out)") && told.contains("takes 5 commands"), "{told}");
    assert!(ran.status == 0 && told.len() < 25_000, "{ran:#?}");
}

#[test]
fn commands_are_neither_offered_nor_run_where_they_are_off() {
    let Some(bed) = sealed("") else { return };
    let is_offered = |variables: &str, dossier: &str| {
        let script =
            format!("export {variables}; repo-lookup | check-run --try | prompt-fit generation");
        bed.pipe(&script, dossier).stdout.contains("a bash command")
    };
    let (issue, fork) = (r#"{"item": {"title": "t"}}"#, r#"{"item": {"pull": {"fork": true}}}"#);
    let forbidden = r#"{"item": {"title": "t"}, "plan": {"checks_forbidden": true}}"#;
    assert!(is_offered("A=1", issue) && !is_offered("A=1", forbidden));
    assert!(!is_offered("ADL_SANDBOX=off", issue) && !is_offered("GITHUB_ACTIONS=true", issue));
    bed.write(CONFIG, format!("{CHECK}model_commands: always\n"));
    bed.commit();
    assert!(is_offered("GITHUB_ACTIONS=true", issue) && !is_offered("GITHUB_ACTIONS=true", fork));

    play(&bed, "adl generate 1 --no-sandbox", &[running(&["touch ~/ran"]), fix(DONE)]);
    assert!(news(&bed, 2).contains("not run") && !sent(&bed, 1).contains(OFFER));
}
