//! Holds each product crate to a share of lines that the tests run.

use std::collections::BTreeMap;
use std::fs;
use std::path::{Path, PathBuf};

use anyhow::{Context, Result, ensure};

const LEAST_PERCENT: usize = 80;

/// Print each crate's line coverage from an lcov report; `.ci/coverage` makes one and runs this
#[derive(clap::Args)]
pub struct Args {
    report: PathBuf,
    /// The workspace that the report is of
    #[arg(long, default_value = ".")]
    root: PathBuf,
}

#[derive(Default)]
struct Lines {
    run: usize,
    all: usize,
}

pub fn run(args: &Args) -> Result<()> {
    let crates = args.root.join("crates").canonicalize().context("run it in the workspace")?;
    let mut table = products(&crates)?;
    for record in read(&args.report)?.split("end_of_record") {
        let Some(file) = record.lines().find_map(|line| line.strip_prefix("SF:")) else { continue };
        let Ok(inside) = Path::new(file).strip_prefix(&crates) else { continue };
        let Some(lines) = inside
            .ancestors()
            .find(|folder| table.contains_key(*folder))
            .and_then(|folder| table.get_mut(folder))
        else {
            continue;
        };
        let product_lines = lines_before_tests(&read(Path::new(file))?);
        for counted in record.lines().filter_map(|line| line.strip_prefix("DA:")) {
            let (line, times) = counted.split_once(',').context("a damaged line count")?;
            if line.parse::<usize>()? <= product_lines {
                lines.all += 1;
                lines.run += usize::from(times != "0");
            }
        }
    }
    println!("| Crate | Lines | Run |\n|---|--:|--:|");
    for (name, Lines { run, all }) in &table {
        println!(
            "| {} | {all} | {:.1}% |",
            name.display(),
            100.0 * *run as f64 / (*all).max(1) as f64
        );
    }
    table.retain(|_, lines| lines.all == 0 || 100 * lines.run < LEAST_PERCENT * lines.all);
    let under: Vec<_> = table.keys().map(|name| name.to_string_lossy()).collect();
    ensure!(under.is_empty(), "under {LEAST_PERCENT}%: {}", under.join(", "));
    Ok(())
}

/// Taken from the tree, so that a crate which the report lacks does not pass.
fn products(crates: &Path) -> Result<BTreeMap<PathBuf, Lines>> {
    let (mut products, mut folders) = (BTreeMap::new(), vec![crates.to_owned()]);
    while let Some(folder) = folders.pop() {
        let manifest = folder.join("Cargo.toml");
        if !manifest.exists() {
            let inside = folder.read_dir()?.flatten().map(|entry| entry.path());
            folders.extend(inside.filter(|path| path.is_dir()));
        } else if !read(&manifest)?.contains("\npublish = false") {
            products.insert(folder.strip_prefix(crates)?.to_owned(), Lines::default());
        }
    }
    Ok(products)
}

/// Unit tests end a file, and they always run, which would flatter it.
fn lines_before_tests(source: &str) -> usize {
    let opens_tests = |line: &&str| ["#[test]", "mod tests {"].contains(line);
    source.lines().take_while(|line| !opens_tests(line)).count()
}

fn read(path: &Path) -> Result<String> {
    fs::read_to_string(path).with_context(|| format!("cannot read {}", path.display()))
}

#[test]
fn a_crate_fails_when_it_is_short_or_missing_and_its_tests_do_not_count() {
    let folder = tempfile::tempdir().unwrap();
    let (root, mut report) = (folder.path().canonicalize().unwrap(), String::new());
    for (name, manifest, runs) in [
        ("enough", "", &[1, 1, 1, 9, 0][..]),
        ("tools/short", "", &[1, 1, 1, 0, 0, 1, 1, 1, 1, 1]),
        ("missing", "", &[]),
        ("private", "\npublish = false", &[0]),
    ] {
        let file = root.join("crates").join(name).join("lib.rs");
        fs::create_dir_all(file.with_file_name("")).unwrap();
        fs::write(file.with_file_name("Cargo.toml"), manifest).unwrap();
        fs::write(&file, "code\n".repeat(5) + "#[test]\n" + &"test\n".repeat(4)).unwrap();
        let counts = (1..).zip(runs).map(|(line, times)| format!("DA:{line},{times}\n"));
        report += &format!("SF:{}\n{}end_of_record\n", file.display(), counts.collect::<String>());
    }
    fs::write(root.join("lcov"), report).unwrap();
    let error = run(&Args { report: root.join("lcov"), root }).unwrap_err();
    assert_eq!(error.to_string(), "under 80%: missing, tools/short");
}
