//! The workflows, the composite action and the release archive.
//!
//! The ignored tests need actionlint, zizmor and act on PATH, or are slow:
//! `cargo test --test scenarios workflows:: -- --include-ignored`.

mod act;

use std::collections::BTreeMap;
use std::fs;

use adl_testkit::{Testbed, testbed};
use serde::Deserialize;

const SOURCE: &str = env!("CARGO_MANIFEST_DIR");
const RELEASED: &str = "0123456789abcdef0123456789abcdef01234567";

fn with_source() -> Testbed {
    let mut bed = testbed!();
    bed.set("SOURCE", SOURCE);
    bed
}

/// Publishes, in `$RELEASES`, a release of the commit [`RELEASED`] that links to the built programs.
fn release(bed: &mut Testbed) {
    bed.set("RELEASED", RELEASED);
    bed.set("RELEASES", format!("file://{}/releases", bed.root().display()));
    bed.ok(concat!(
        "mkdir -p ../releases/v",
        env!("CARGO_PKG_VERSION"),
        r#"; cd ../releases/v*; mkdir adl; ln -s "$(dirname "$(command -v adl)")" adl/bin
        archive=adl-$(uname -s)-$(uname -m).tar.xz
        tar -cJf "$archive" adl; shasum -a 256 "$archive" > "$archive.sha256"; echo $RELEASED > COMMIT"#
    ));
}

#[derive(Deserialize)]
struct Workflow {
    jobs: serde_yaml::Mapping,
}

/// A call of `job.yml`. `secrets: inherit` and `permissions: write-all` do not fit, and so fail.
#[derive(Debug, Deserialize)]
struct Job {
    with: BTreeMap<String, String>,
    permissions: BTreeMap<String, String>,
    #[serde(default)]
    secrets: BTreeMap<String, String>,
}

#[test]
fn a_job_that_runs_untrusted_code_can_write_nothing_and_holds_no_key_but_its_own() {
    let mut untrusted = Vec::new();
    for body in ["validate", "review", "change"] {
        let text = fs::read_to_string(format!("{SOURCE}/.github/workflows/{body}.yml")).unwrap();
        for job in serde_yaml::from_str::<Workflow>(&text).unwrap().jobs.into_values() {
            let job: Job = serde_yaml::from_value(job).unwrap();
            let (name, (_, phases)) =
                (&job.with["name"], job.with["task"].split_once("--phase ").unwrap());
            let runs_checks = phases.split([',', ' ']).any(|phase| phase == "verify");
            let runs_agent = body == "change" && phases.ends_with("agent");
            if runs_checks || runs_agent {
                assert_eq!(job.permissions["contents"], "read");
                assert!(job.permissions.values().all(|access| access == "read"), "{job:?}");
                let secrets: Vec<_> = job.secrets.values().collect();
                let own = if runs_agent { &["${{ secrets.AGENT_API_KEY }}"][..] } else { &[] };
                assert_eq!(secrets, own, "{job:?}");
                untrusted.push(format!("{body}/{name}"));
            }
        }
    }
    let expected = "review/verify change/agent change/verify change/repair-agent change/reverify";
    assert_eq!(untrusted.join(" "), expected);
}

#[test]
fn a_dossier_that_does_not_match_its_digest_is_not_used() {
    let bed = with_source();
    let job = |content: &str| {
        bed.run(&format!(
            r#"export GITHUB_WORKSPACE=$HOME RUNNER_TEMP=$TMPDIR GITHUB_OUTPUT=$HOME/outputs
            export GITHUB_ACTIONS=true GITHUB_RUN_ID=7 ADL_FORGE=local
            digest=$(echo '{{"stop":{{"kind":"skipped"}}}}' | shasum -a 256 | cut -c 1-64)
            mkdir -p ~/received; echo '{content}' > ~/received/$digest.json
            JOB_TASK='review --phase verify' JOB_NUMBER=1 JOB_NAME=verify JOB_DOSSIER=$digest \
              "$SOURCE/scripts/job.sh" && cat ~/outputs"#
        ))
    };
    let changed = job(r#"{"stop":{"kind":"refused"}}"#);
    assert_eq!(changed.status, 2, "{changed:?}");
    assert!(changed.stdout.contains("does not match the digest"), "{changed:?}");
    let intact = job(r#"{"stop":{"kind":"skipped"}}"#);
    assert!(intact.stdout.starts_with("stop=skipped\n"), "{intact:?}");
}

#[test]
fn setup_installs_only_the_intact_release_of_its_own_commit() {
    let mut bed = with_source();
    release(&mut bed);
    bed.write("../home/cargo", "#!/bin/sh\necho \"cargo $1\"\n");
    let install = |reference: &str| {
        bed.run(&format!(
            r#"rm -f ~/path; PATH=$HOME:$PATH RUNNER_TEMP=$TMPDIR GITHUB_PATH=$HOME/path REF={reference} \
              "$SOURCE/.github/actions/setup/install.sh" && "$(cat ~/path)/adl" --version"#
        ))
    };
    let released = install(RELEASED);
    assert!(
        released.stdout.ends_with(concat!("adl ", env!("CARGO_PKG_VERSION"), "\n")),
        "{released:?}"
    );
    assert!(install("later").stdout.contains("cargo install"));

    bed.ok("for archive in ../releases/*/*.tar.xz; do echo >> $archive; done");
    let damaged = install(RELEASED);
    assert!(damaged.stdout.contains("FAILED") && !damaged.stdout.contains("cargo"), "{damaged:?}");
    assert!(damaged.status != 0 && !bed.root().join("home/path").exists());
}

#[test]
fn an_archive_over_its_limit_is_not_made() {
    let bed = with_source();
    bed.write("stub", "#!/bin/sh\n");
    bed.ok(r#"for main in "$SOURCE"/crates/bin/*.rs; do cp stub "$(basename "$main" .rs)"; done"#);
    let pack = |megabytes| {
        bed.run(&format!(r#"XZ_OPT=-0 "$SOURCE/scripts/package.sh" . dist {megabytes}"#))
    };
    let over = pack(0);
    assert!(over.status == 1 && over.stderr.contains("has to stay under 0 MB"), "{over:?}");
    assert_eq!(bed.ok("ls dist"), "");
    assert_eq!(pack(1).status, 0);
}

#[test]
#[ignore = "packs every program, which is slow"]
fn the_archive_runs_the_demo_by_itself() {
    let bed = with_source();
    // A debug build is too large for the release's compression and limit.
    bed.ok(r#"XZ_OPT='-0 -T0' "$SOURCE/scripts/package.sh" "$(dirname "$(command -v adl)")" dist 1000"#);
    bed.ok("cd dist; shasum -a 256 -c *.sha256; tar -xJf *.tar.xz -C ~");
    bed.ok("cd ~/adl; for program in bin/*; do test -s share/man/man1/${program#bin/}.1; done");
    // The first folder on PATH is the one that cargo built into.
    let shown = bed.ok("cd; PATH=${PATH#*:} adl/bin/adl demo");
    assert!(shown.contains("Read version parts in base ten"), "{shown}");
}

#[test]
#[ignore = "needs actionlint and zizmor"]
fn the_linters_find_nothing_in_what_init_writes() {
    let bed = testbed!();
    bed.ok(&format!(
        "for mode in '' --gates-only; do adl init $mode --source acme/adl@{}; done
        actionlint; zizmor --offline .github",
        "0".repeat(40)
    ));
}
