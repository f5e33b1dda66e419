//! `go test`: the events of its `-json`.

use std::collections::{BTreeMap, BTreeSet, HashMap};
use std::sync::LazyLock;

use adl_text::paths::{child, folder_of, name_of};
use anyhow::Result;
use regex::Regex;
use serde::Deserialize;

use super::files;
use super::folder::Folder;
use super::record::Record;
use super::results::{Outcome, Session, TestResult};

static FUNCTION: LazyLock<Regex> = LazyLock::new(|| {
    Regex::new(r"(?m)^func (\(.*?\) )?((?:Test|Example|Fuzz)\w*)\(").expect("a pattern")
});
static MODULE: LazyLock<Regex> =
    LazyLock::new(|| Regex::new(r#"(?m)^module\s+"?([^\s"]+)"#).expect("a pattern"));

#[derive(Default, Deserialize)]
#[serde(default, rename_all = "PascalCase")]
struct Event {
    action: String,
    package: String,
    test: String,
    output: String,
    import_path: String,
    failed_build: String,
}

#[derive(Default)]
struct Package {
    /// With no outcome while it runs.
    tests: BTreeMap<String, (Option<Outcome>, String)>,
    /// What it printed outside any test.
    output: String,
    /// `pass`, `fail` or `skip`.
    end: String,
}

pub(super) fn arm(folder: &Folder) -> Result<String> {
    if !folder.wanted.only.is_empty() {
        let mut names = BTreeSet::new();
        for pick in folder.wanted.only.iter().filter(|pick| pick.file.ends_with("_test.go")) {
            let (source, all) =
                (folder.source(&pick.file), functions(folder, folder_of(&pick.file)));
            // The methods of a suite run as subtests of a function that may be in another file.
            let has_methods = FUNCTION.captures_iter(&source).any(|found| found.get(1).is_some());
            let is_wanted = |(name, file): &(String, String)| match &pick.case {
                Some(case) if case == name => true,
                Some(case) => has_methods && !source.contains(&format!("func {case}(")),
                None => has_methods || *file == pick.file,
            };
            names.extend(all.into_iter().filter(is_wanted).map(|(name, _)| name));
        }
        folder.write("go-pattern", &format!("^({})$", Vec::from_iter(names).join("|")))?;
    }
    folder.wrap("go", include_str!("hooks/go.sh"))
}

/// Each test function of a package, with its file.
fn functions(folder: &Folder, package: &str) -> HashMap<String, String> {
    let paths = files::entries(&folder.root().join(package)).into_iter();
    let mut found = HashMap::new();
    for file in paths.filter_map(|it| folder.relative(it)).filter(|it| it.ends_with("_test.go")) {
        let source = folder.source(&file);
        let plain = FUNCTION.captures_iter(&source).filter(|function| function.get(1).is_none());
        found.extend(plain.map(|function| (function[2].to_owned(), file.clone())));
    }
    found
}

pub(super) fn read(folder: &Folder) -> Vec<Session> {
    Record::each(folder, |record| {
        let modules = modules(folder);
        let packages = packages(&record.text("events"));
        let mut is_finished = record.status().is_some_and(|it| it == 0 || !packages.is_empty());
        let mut tests = Vec::new();
        for (path, package) in packages {
            let place = place_of(&path, &modules).or_else(|| folder.relative(record.folder()));
            let functions = place.map(|place| functions(folder, &place)).unwrap_or_default();
            is_finished &= package.has_ended();
            tests.extend(package.results(&path, &functions));
        }
        (tests, is_finished)
    })
}

/// Each module's import path and folder.
fn modules(folder: &Folder) -> Vec<(String, String)> {
    let module = |file: String| {
        Some((MODULE.captures(&folder.source(&file))?[1].to_owned(), folder_of(&file).to_owned()))
    };
    folder.files().filter(|file| name_of(file) == "go.mod").filter_map(module).collect()
}

fn place_of(package: &str, modules: &[(String, String)]) -> Option<String> {
    let within = |(module, folder): &(String, String)| match package.strip_prefix(module)? {
        "" => Some((0, folder.clone())),
        rest => Some((rest.len(), child(folder, rest.strip_prefix('/')?))),
    };
    modules.iter().filter_map(within).min().map(|(_, place)| place)
}

fn packages(events: &str) -> BTreeMap<String, Package> {
    let mut packages = BTreeMap::<String, Package>::new();
    let mut built = HashMap::<String, String>::new();
    for line in events.lines() {
        let Ok(event) = serde_json::from_str::<Event>(line) else {
            // Before Go 1.24, a failed build is a plain line.
            if let Some(path) = line.strip_prefix("FAIL\t").and_then(|it| it.split(' ').next()) {
                let (output, end) = (line.into(), "fail".into());
                packages.insert(path.into(), Package { output, end, ..Package::default() });
            }
            continue;
        };
        if event.package.is_empty() {
            built.entry(event.import_path).or_default().push_str(&event.output);
            continue;
        }
        let package = packages.entry(event.package).or_default();
        let outcome = match event.action.as_str() {
            "pass" => Some(Outcome::Passed),
            "fail" => Some(Outcome::Failed),
            "skip" => Some(Outcome::Skipped),
            _ => None,
        };
        if event.test.is_empty() {
            package
                .output
                .extend([&*event.output, built.get(&event.failed_build).map_or("", |it| it)]);
            package.end =
                if outcome.is_some() { event.action } else { std::mem::take(&mut package.end) };
            continue;
        }
        let (known, output) = package.tests.entry(event.test).or_default();
        *known = known.iter().copied().chain(outcome).max_by_key(|it| it.weight());
        if !["=== ", "--- "].iter().any(|frame| event.output.trim_start().starts_with(frame)) {
            output.push_str(&event.output);
        }
    }
    packages
}

impl Package {
    fn has_closing_line(&self) -> bool {
        self.output.lines().any(|line| line == "PASS" || line == "FAIL")
    }

    fn is_unbuilt(&self) -> bool {
        self.tests.is_empty() && self.end == "fail" && !self.has_closing_line()
    }

    fn has_ended(&self) -> bool {
        let has_run = !self.tests.is_empty() || self.output.lines().any(|it| it.starts_with("ok "));
        let all_ended = self.tests.values().all(|(outcome, _)| outcome.is_some());
        !self.end.is_empty() && (!has_run || (self.has_closing_line() && all_ended))
    }

    fn results(self, path: &str, functions: &HashMap<String, String>) -> Vec<TestResult> {
        if self.is_unbuilt() {
            let files = functions.values().filter(|file| self.output.contains(name_of(file)));
            let entry = TestResult::new(None, path, "", Outcome::Unloaded);
            return vec![TestResult { file: files.min().cloned(), ..entry }.saying(self.output)];
        }
        let result = |(name, (outcome, output)): (String, (Option<Outcome>, String))| {
            let case = name.split('/').next().unwrap_or_default();
            let file = functions.get(case).cloned();
            let title = if file.is_some() { name.clone() } else { format!("{path}::{name}") };
            let outcome = outcome.unwrap_or(Outcome::Failed);
            let message = if outcome == Outcome::Passed { String::new() } else { output };
            TestResult::new(file, &title, case, outcome).saying(message)
        };
        self.tests.into_iter().map(result).collect()
    }
}
