//! Tasks of several turns, through `adl` and a scripted model that keeps what it was sent.

mod commands;
mod edits;
mod reviews;

use adl_testkit::{Ran, Testbed};
use serde_json::Value;

const CONFIG: &str = ".autonomous-dev-loop/review-evidence.yaml";
const CHECK: &str = "checks:\n  test: {command: bash test.sh}\n";
const DONE: &str = r#"{"summary": "Subtract the discount"}"#;
const MODEL: &str = r#"#!/usr/bin/env bash
turn=$(($(ls ~/sent | wc -l) + 1))
cat > ~/sent/$turn
cat ~/replies/$turn 2> /dev/null || cat ~/replies/else
"#;

/// A repository whose issue names neither the file with the bug nor anything in it.
fn shop(config: &str) -> Testbed {
    let rates: String = (1..=700).map(|n| format!("RATE_{n}={n}\n")).collect();
    // Too long to be shown whole, whatever the first prompt guesses.
    let rest: String = (1..=9000).map(|n| format!("ZONE_{n}={n}\n")).collect();
    let mut bed = adl_testkit::testbed!().with_files(&[
        ("lib/sums.sh", format!("{rates}net() {{\n  echo $(($1 + $2))\n}}\n{rest}")),
        ("lib/zones.sh", rest.clone()),
        ("offers.sh", "# Customers pay less with discounts.\n".into()),
        ("discounts.sh", "# What customers pay, as their discounts add up.\n".into()),
        ("test.sh", ". lib/sums.sh\n[ \"$(net 10 0)\" = 10 ]\n".into()),
        (".env", "DB_PASSWORD=correct-horse-battery\n".into()),
        (CONFIG, format!("{CHECK}{config}")),
    ]);
    bed.write("../home/model", MODEL);
    bed.set("ADL_LLM_COMMAND", "~/model");
    bed.write(
        "../home/replies/else",
        r#"{"valid": true, "score": 90, "blockers": [], "warnings": [], "suggested_ac": []}"#,
    );
    bed.ok("mkdir ~/sent; adl issue 'Customers pay too much' --body 'Discounts add up.'");
    bed
}

/// Runs a command with a model that gives these replies in turn, and then the last one for ever.
fn play(bed: &Testbed, command: &str, replies: &[impl AsRef<str>]) -> Ran {
    bed.ok("rm -f ~/sent/* ~/replies/*");
    for (turn, reply) in (1..).zip(replies) {
        bed.write(&format!("../home/replies/{turn}"), reply.as_ref());
        bed.write("../home/replies/else", reply.as_ref());
    }
    bed.run(command)
}

fn sent(bed: &Testbed, turn: usize) -> String {
    bed.ok(&format!("cat ~/sent/{turn}"))
}

/// What this turn added to the transcript.
fn news(bed: &Testbed, turn: usize) -> String {
    sent(bed, turn).rsplit("=== Next message ===\n").next().unwrap_or_default().to_owned()
}

fn turns(bed: &Testbed) -> usize {
    bed.ok("ls ~/sent").lines().count()
}

fn edit(header: &str, path: &str, old: &str, new: &str) -> String {
    format!("{header}\n{path}\n<<<<<<< SEARCH\n{old}=======\n{new}>>>>>>> REPLACE\n")
}

fn fix(header: &str) -> String {
    edit(header, "lib/sums.sh", "  echo $(($1 + $2))\n", "  echo $(($1 - $2))\n")
}

fn stop_code(ran: &Ran) -> Value {
    ran.json()["stop"]["code"].clone()
}
