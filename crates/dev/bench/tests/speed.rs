//! The benchmark leaves nothing out, and each of its rows still does its job.

use std::collections::BTreeSet;
use std::path::Path;
use std::process::Command;

const BENCH: &str = env!("CARGO_BIN_EXE_adl-bench");

fn stdout(command: &mut Command) -> String {
    let output = command.output().expect("a built program; `cargo build` makes them all");
    assert!(output.status.success(), "{}", String::from_utf8_lossy(&output.stderr));
    String::from_utf8(output.stdout).expect("text")
}

#[test]
fn every_tool_and_every_command_has_a_row_that_works() {
    let help = stdout(Command::new(Path::new(BENCH).with_file_name("adl")).arg("--help"));
    let listed = help.lines().skip_while(|line| *line != "Commands:").skip(1);
    let commands = listed.map_while(|line| line.split_whitespace().next());
    let mut expected: BTreeSet<_> = commands.map(|name| format!("adl {name}")).collect();
    assert!(expected.remove("adl help"), "{help}");
    for main in
        Path::new(env!("CARGO_MANIFEST_DIR")).join("../../bin").read_dir().expect("the mains")
    {
        expected.insert(main.expect("a main").file_name().display().to_string().replace(".rs", ""));
    }

    // The rows of `check-run` time it.
    assert!(expected.remove("adl-sandbox"));

    let table = stdout(Command::new(BENCH).args(["speed", "--runs", "1"]));
    let has_row =
        |name: &String| ["`", " "].iter().any(|end| table.contains(&format!("| `{name}{end}")));
    expected.retain(|name| !has_row(name));
    assert!(expected.is_empty(), "crates/dev/bench/src/speed/rows.rs has no row for {expected:?}");
}
