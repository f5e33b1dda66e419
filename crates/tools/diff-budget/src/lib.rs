//! `diff-budget`: measures and classifies a diff against the growth budget.

mod inline_tests;
mod scan;
mod tally;

use std::borrow::Cow;
use std::io::{Cursor, Read};

use adl_config::{GrowthRules, MAX_BUDGET};
use adl_dossier::{FileGrowth, Growth, Item, Patch, Range, Size, State};
use adl_ecosystems::Classifier;
use adl_git::{Objects, Repo};
use adl_runner::{Gate, Input, Run, unreadable};
use anyhow::Result;
use clap::{Parser, value_parser};

use scan::Scan;

/// Measure a diff's source, test, docs and generated lines against the growth budget
#[derive(Parser)]
#[command(
    name = "diff-budget",
    after_help = "Example:\n  git diff main... | diff-budget --src 200 --jq .growth.over_budget"
)]
pub struct Tool {
    /// Net source and docs lines allowed [default: budget.src in growth.yaml]
    #[arg(long, value_name = "N", value_parser = value_parser!(i64).range(0..=MAX_BUDGET))]
    src: Option<i64>,
    /// Net test lines allowed [default: budget.test in growth.yaml]
    #[arg(long, value_name = "N", value_parser = value_parser!(i64).range(0..=MAX_BUDGET))]
    test: Option<i64>,
    /// Exit 1 when over budget
    #[arg(long)]
    exit_code: bool,
}

impl adl_runner::Tool for Tool {
    fn input(&self) -> Input {
        Input::DossierOrStream
    }

    fn run(&self, run: &mut Run) -> Result<Gate> {
        let range = run.dossier.get::<Range>()?;
        let unchecked = run.stream.is_some().then(|| run.repo.clone());
        let diff = match run.stream.take() {
            Some(stream) => Some(stream),
            None => diff_to_measure(run, range.as_ref())?
                .map(|diff| Box::new(Cursor::new(diff)) as Box<dyn Read + Send>),
        };
        // The config is read while the diff is counted.
        let (scan, objects, rules) = std::thread::scope(|scope| {
            let scan = diff.map(|diff| scope.spawn(|| Scan::of(diff, unchecked.as_ref())));
            let (objects, rules) = (objects_of(&run.repo), run.load::<GrowthRules>());
            (scan.map(|scan| scan.join().expect("counting does not panic")), objects, rules)
        });
        let rules = rules?;
        let configured = rules.budget()?;
        let budget = Size {
            src: self.src.unwrap_or(configured.src),
            test: self.test.unwrap_or(configured.test),
        };
        let mut growth = Growth { budget, ..Growth::default() };
        if let Some(scan) = scan {
            let trusted = range.as_ref().map(|range| range.base_tip.as_str());
            let pull = run.dossier.get::<Item>()?.and_then(|item| item.pull);
            let is_machines = pull.is_some_and(|pull| pull.is_the_loops());
            growth.files = classified(
                scan.map_err(unreadable)?,
                rules.classifier()?,
                objects,
                trusted,
                is_machines,
            )?;
            let baseline = run.dossier.get::<State>()?.map(|state| state.baseline);
            tally::total(&mut growth, baseline);
        }
        run.dossier.set(&growth);
        Ok(Gate::passed_if(!(self.exit_code && growth.over_budget)))
    }
}

/// `None` outside a repository, where the diff is measured by its paths alone.
fn objects_of(repo: &Repo) -> Option<Objects> {
    let mut objects = repo.objects().ok()?;
    objects.read("HEAD:").is_ok().then_some(objects)
}

fn classified(
    mut scan: Scan,
    mut classifier: Classifier,
    mut objects: Option<Objects>,
    trusted: Option<&str>,
    is_machines: bool,
) -> Result<Vec<FileGrowth>> {
    if let Some(objects) = &mut objects {
        let paths = scan.files.iter().map(|file| file.path.as_str());
        classifier =
            classifier.with_attributes_of(objects, trusted, paths, &scan.old_attributes)?;
    }
    for file in &mut scan.files {
        // A review leaves generated files out, so a machine's name for a file does not make it one.
        let as_written = || is_machines.then(|| classifier.classify_as_written(&file.path));
        file.class = classifier.overridden(&file.path).or_else(as_written).unwrap_or(file.class);
    }
    if let Some(objects) = &mut objects {
        inline_tests::count(objects, &mut scan)?;
    }
    Ok(scan.files)
}

/// The change since the merge base, any candidate included. `None` when it cannot be known.
fn diff_to_measure<'a>(run: &'a Run, range: Option<&Range>) -> Result<Option<Cow<'a, [u8]>>> {
    match (range, run.dossier.get::<Patch>()?) {
        (Some(Range { base: None, .. }), _) => Ok(None),
        (Some(Range { base: Some(base), .. }), Some(patch)) => {
            let base = patch.merged.as_ref().unwrap_or(base);
            Ok(Some(run.repo.diff(base, &patch.commit)?.into()))
        }
        (None, Some(patch)) => Ok(Some(patch.diff.0.into())),
        (_, None) => match run.dossier.diff()? {
            None if range.is_none() && !run.dossier.has::<Item>() => Err(unreadable(
                "the input holds no diff; pipe in `git diff` or `forge-call read N`",
            )),
            diff => Ok(diff),
        },
    }
}
