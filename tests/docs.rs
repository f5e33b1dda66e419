//! Runs the manual: every ```console block in the README and under `docs/`, each page in one empty
//! repository, and checks that links lead somewhere and that the reference tables are complete.

use std::fs;
use std::path::{Path, PathBuf};

use adl_config::Config;
use adl_dossier::StopCode;
use strum::IntoEnumIterator;

fn root() -> &'static Path {
    Path::new(env!("CARGO_MANIFEST_DIR"))
}

fn pages() -> Vec<(PathBuf, String)> {
    let (mut paths, mut folders) = (vec![root().join("README.md")], vec![root().join("docs")]);
    while let Some(folder) = folders.pop() {
        for path in fs::read_dir(folder).expect("a folder").flatten().map(|entry| entry.path()) {
            if path.is_dir() {
                folders.push(path);
            } else if path.extension().is_some_and(|ending| ending == "md") {
                paths.push(path);
            }
        }
    }
    paths
        .into_iter()
        .map(|path| (path.clone(), fs::read_to_string(path).expect("a page")))
        .collect()
}

/// Commands and their output. A command goes on after `\`, after `|` and on lines that start `> `.
fn examples(page: &str) -> Vec<(String, String)> {
    let mut examples: Vec<(String, String)> = Vec::new();
    for block in page.split("```console\n").skip(1) {
        for line in block.lines().take_while(|line| *line != "```") {
            match (line.strip_prefix("$ "), examples.last_mut()) {
                (Some(command), _) => examples.push((command.to_owned(), String::new())),
                (None, Some((command, output))) => match line.strip_prefix("> ") {
                    Some(more) if output.is_empty() => *command += &format!("\n{more}"),
                    _ if output.is_empty() && command.ends_with(['\\', '|']) => {
                        *command += &format!("\n{line}")
                    }
                    _ => *output += &format!("{line}\n"),
                },
                (None, None) => panic!("a console block starts with `$ `, not {line}"),
            }
        }
    }
    examples
}

#[test]
fn every_example_prints_what_the_page_says() {
    let mut wrong = Vec::new();
    for (path, page) in pages() {
        let examples = examples(&page);
        let script: String =
            examples.iter().map(|(command, _)| format!("{command}\necho '~~~'\n")).collect();
        let ran = adl_testkit::testbed!().run(&format!("exec 2>&1\n{script}"));
        let mut outputs = ran.stdout.split("~~~\n");
        for (command, expected) in &examples {
            let actual = outputs.next().unwrap_or("(not reached)");
            if actual.trim_end() != expected.trim_end() {
                wrong.push(format!(
                    "{}: $ {command}\n--- page\n{expected}--- printed\n{actual}",
                    path.display()
                ));
            }
        }
    }
    assert!(wrong.is_empty(), "{}", wrong.join("\n"));
}

#[test]
fn every_link_leads_to_a_file() {
    let mut broken = Vec::new();
    for (path, page) in pages() {
        let prose = page.split("```").step_by(2).flat_map(|text| text.split('`').step_by(2));
        for link in prose.flat_map(|text| text.split("](").skip(1)) {
            let target = link.split([')', '#']).next().unwrap_or_default();
            if !target.starts_with("http") && !path.with_file_name(target).exists() {
                broken.push(format!("{}: {target}", path.display()));
            }
        }
    }
    assert!(broken.is_empty(), "{broken:#?}");
}

#[test]
fn the_runbook_has_every_stop_and_every_label() {
    let runbook = fs::read_to_string(root().join("docs/runbook.md")).unwrap();
    let labels: adl_config::Labels = Config::default().load().unwrap();
    let names = labels.all().into_iter().map(|(_, label)| label.name.clone());
    let all = StopCode::iter().map(|code| code.to_string()).chain(names);
    let missing: Vec<_> = all.filter(|name| !runbook.contains(&format!("`{name}`"))).collect();
    assert!(missing.is_empty(), "{missing:?}");
}

#[test]
fn the_published_schema_is_the_types_own() {
    let (path, schema) = (root().join("docs/dossier.schema.json"), adl_dossier::schema());
    let schema = format!("{schema:#}\n");
    if std::env::var_os("UPDATE_GOLDEN").is_some() {
        fs::write(&path, &schema).unwrap();
    }
    assert!(
        fs::read_to_string(path).unwrap() == schema,
        "run UPDATE_GOLDEN=1 cargo test --test scenarios docs::"
    );
}
