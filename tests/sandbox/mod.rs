//! What a check or an agent can and cannot do. Every file that is aimed at is a decoy in the test's
//! own folder. Run as root, each test is repeated as an ordinary user.

mod agents;
mod caches;
mod environment;
mod files;
#[cfg(target_os = "linux")]
mod missing;
mod processes;

use adl_testkit::Testbed;

const STATUS: &str = "echo '{}' | check-run --fresh --jq .evidence.status";
const OUTPUT: &str = "echo '{}' | check-run --fresh --jq '.evidence.checks[] | .stdout + .stderr'";
const PROBLEM: &str = "echo '{}' | check-run --fresh --jq '.evidence | .status, .problem'";
const CONFIG: &str = ".autonomous-dev-loop/review-evidence.yaml";

/// Does nothing on a machine that has no sandbox.
fn for_each_user(test: impl Fn(Testbed)) {
    if let Err(why) = adl_exec::sandbox::probe() {
        return eprintln!("not tested: {why:#}");
    }
    let new = || {
        let mut place = adl_testkit::testbed!();
        place.set("ADL_SANDBOX", "");
        place
    };
    test(new());
    let mut place = new();
    if place.become_ordinary_user(&["adl-sandbox", "agent-run", "check-run"]) {
        test(place);
    }
}

/// Commits `script` as the one check, with further config. In both, `@` stands for the test's folder.
fn commit_check(place: &Testbed, script: &str, config: &str) {
    let root = place.root().display().to_string();
    place.write("test.sh", script.replace("@/", &format!("{root}/")));
    let config = config.replace("@/", &format!("{root}/"));
    place.write(
        CONFIG,
        format!("checks:\n  test: {{command: bash test.sh, timeout_seconds: 60}}\n{config}\n"),
    );
    place.commit();
}
