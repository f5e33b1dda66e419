//! What the first release wrote opens whole: every value that it read back from its own data is
//! still there and equal. New keys are fine. `record.sh` made the data, which is never made again.

use std::fs;
use std::path::{Path, PathBuf};

use adl_testkit::Testbed;
use serde_json::Value;

fn stored(name: &str) -> PathBuf {
    Path::new(env!("CARGO_MANIFEST_DIR")).join("tests/stored/format-1").join(name)
}

fn text(name: &str) -> String {
    fs::read_to_string(stored(name)).expect("a stored file")
}

fn records(name: &str) -> Vec<Value> {
    text(name).lines().map(|line| serde_json::from_str(line).expect("JSON")).collect()
}

/// The repository and its local state as the release left them.
fn restored() -> Testbed {
    let mut bed = adl_testkit::testbed!();
    bed.set("STORED", stored("").display());
    bed.set("ADL_NOW", text("now").trim());
    bed.set("ADL_RUN_CHECKS", 1);
    bed.ok("git fetch -qu $STORED/repository.bundle 'refs/*:refs/*'; git reset -q --hard");
    bed.ok("cp -R $STORED/state .git/adl");
    bed
}

/// The places in `released` that `now` lacks or has otherwise.
fn losses(place: &str, released: &Value, now: &Value) -> Vec<String> {
    match (released, now) {
        (Value::Object(released), Value::Object(_)) => released
            .iter()
            .flat_map(|(key, value)| losses(&format!("{place}.{key}"), value, &now[key]))
            .collect(),
        (Value::Array(released), Value::Array(now)) if released.len() == now.len() => (0..)
            .zip(released.iter().zip(now))
            .flat_map(|(index, (old, new))| losses(&format!("{place}[{index}]"), old, new))
            .collect(),
        // jq wrote the released values, and spells 0.0 as it likes.
        (Value::Number(old), Value::Number(new)) if old.as_f64() == new.as_f64() => Vec::new(),
        _ if released == now => Vec::new(),
        _ => vec![format!("{place}: was {released}, is {now}")],
    }
}

/// Repeats the readings whose command holds `word`.
fn assert_reads_alike(word: &str, at_least: usize) {
    let (bed, mut lost, mut count) = (restored(), Vec::new(), 0);
    for reading in records("readings.jsonl") {
        let command = reading["command"].as_str().expect("a command");
        if !command.contains(word) {
            continue;
        }
        let ran = bed.run(command);
        let found = match reading["lines"].as_array() {
            Some(lines) => {
                let lines = lines.iter().filter_map(Value::as_str);
                lines.filter(|line| !ran.stdout.contains(line)).map(str::to_owned).collect()
            }
            None => losses("", &reading["output"], &ran.json()),
        };
        lost.extend(found.into_iter().map(|loss| format!("{command}\n  {loss}")));
        count += 1;
    }
    assert!(count >= at_least, "only {count} readings hold `{word}`");
    assert!(lost.is_empty(), "{}", lost.join("\n"));
}

#[test]
fn local_items_have_the_same_state_and_next_step() {
    assert_reads_alike("forge-call read", 17);
    assert_reads_alike("adl list", 1);
}

#[test]
fn github_threads_have_the_same_state_and_next_step() {
    assert_reads_alike("/github/", 14);
}

#[test]
fn run_records_give_the_same_figures() {
    assert_reads_alike("adl stats", 1);
}

#[test]
fn dossiers_replay_to_the_same_decisions() {
    assert_reads_alike("<$STORED/dossiers/", 13);
}

#[test]
fn dossiers_tell_the_same_story() {
    assert_reads_alike("adl explain", 10);
}

#[test]
fn every_config_key_keeps_its_value() {
    let now = restored().run("ADL_CONFIG_DIR=$STORED/config adl config --json").json();
    for old in records("settings.jsonl") {
        let is_same = |new: &&Value| new["file"] == old["file"] && new["key"] == old["key"];
        let new = now.as_array().expect("a list").iter().find(is_same);
        let new = new.unwrap_or_else(|| panic!("{old} is gone"));
        assert_eq!(losses("", &old, new), [""; 0]);
        assert_ne!(new["from"], "default", "{old} is no longer read from its file");
    }
}

#[test]
fn a_released_item_is_taken_on_to_approval() {
    let mut bed = restored();
    bed.set("AI_PROVIDER", "command");
    bed.set("ADL_LLM_COMMAND", format!("bash {}", stored("../model.sh").display()));
    // The release's review of item 6 asked for changes.
    bed.ok("adl comment 6 '/adl fix'; adl run 6");
    assert_eq!(bed.ok("git show requested:app.py"), "STEP = 11");
    assert_eq!(bed.ok("forge-call read 6 --jq .item.labels[]"), "review-approved");
}

#[test]
fn the_github_threads_hold_every_released_marker() {
    let threads = fs::read_dir(stored("github")).expect("a folder").flatten();
    let threads: String = threads.flat_map(|file| fs::read_to_string(file.path())).collect();
    let released = "adl-comment adl-run adl-end adl-opened adl-heard adl-handoff adl-wait \
        adl-validation adl-review adl-conflict adl-followed-up takeover-ack autofix-eval \
        autofix-round-start autofix-rearm autofix-growth-base autofix-growth-now \
        autofix-growth-audit autofix-redcheck autofix-push autofix-base-updated";
    for name in released.split(' ') {
        assert!(threads.contains(&format!("<!-- {name} ")), "no thread holds {name}");
    }
}
