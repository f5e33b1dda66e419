//! Guesses a repository's setup, format and test commands from the files at its top.

use std::path::Path;

use adl_ecosystems::{Commands, ECOSYSTEMS, Top};

/// The text of `review-evidence.yaml`, and whether it holds a check.
pub fn review_evidence(top: &Path, for_actions: bool) -> (String, bool) {
    let top = Top(top);
    let detected = ECOSYSTEMS.iter().filter_map(|it| Some((it.name, (it.detect)(&top)?)));
    let mut found: Vec<(&str, Commands)> = detected.collect();
    if found.iter().all(|(_, commands)| commands.test.is_none()) {
        found.extend(make(&top).map(|commands| ("test", commands)));
    }
    let all = || found.iter().map(|(_, commands)| commands);
    let installs = all().filter_map(|commands| commands.on_runner.filter(|_| for_actions));
    let installs =
        installs.map(|install| format!("if [ -n \"$GITHUB_ACTIONS\" ]; then {install}; fi"));
    let setup: Vec<String> = installs.chain(all().filter_map(|it| it.setup.clone())).collect();
    let format: Vec<String> = all().filter_map(|it| it.format.clone()).collect();

    let mut text = String::from("# What adl runs on each change, in a separate clone.\n");
    for (key, commands) in [("setup", setup), ("format", format)] {
        if !commands.is_empty() {
            text += &format!("{key}: {}\n", commands.join(" && "));
        }
    }
    let check = |(name, commands): &(&str, Commands)| {
        let test = commands.test.as_ref()?;
        Some(format!("  {name}:\n    command: {test}\n    timeout_seconds: 900\n"))
    };
    let checks: String = found.iter().filter_map(check).collect();
    let example = "  # test:\n  #   command: ./run-tests\n";
    text += &format!("checks:\n{}", if checks.is_empty() { example } else { &checks });
    (text, !checks.is_empty())
}

fn make(top: &Top) -> Option<Commands> {
    let has_target = top.text("Makefile").lines().any(|line| line.starts_with("test:"));
    has_target.then(|| Commands::of(None, "make test"))
}
