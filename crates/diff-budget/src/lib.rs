//! `diff-budget`: measures and classifies a diff against the growth budget.

mod attributes;
mod inline_tests;
mod tally;

use std::borrow::Cow;

use adl_config::{GrowthRules, MAX_BUDGET};
use adl_dossier::{Growth, Item, Patch, Range, Size, State};
use adl_runner::{Gate, Input, Run, unreadable};
use anyhow::Result;
use clap::{Parser, value_parser};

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
        Input::DossierOrDiff
    }

    fn run(&self, run: &mut Run) -> Result<Gate> {
        let range = run.dossier.get::<Range>()?;
        // Started first, so that git gets ready while the config and the diff are read.
        let objects = run.repo.objects().ok();
        let rules = run.load::<GrowthRules>()?;
        let configured = rules.budget()?;
        let budget = Size {
            src: self.src.unwrap_or(configured.src),
            test: self.test.unwrap_or(configured.test),
        };
        let mut growth = Growth { budget, ..Growth::default() };
        if let Some(diff) = diff_to_measure(run, range.as_ref())? {
            let diff = adl_diff::clean(&diff);
            let files = adl_diff::parse(&diff).map_err(unreadable)?;
            let trusted =
                range.as_ref().map(|range| range.base_tip.as_str()).filter(|tip| !tip.is_empty());
            let mut classifier = rules.classifier()?;
            // Outside a repository git has ended, and the diff is measured by its paths alone.
            let mut objects =
                objects.and_then(|mut objects| objects.read("HEAD").is_ok().then_some(objects));
            if let Some(objects) = &mut objects {
                classifier = attributes::add(classifier, objects, trusted, &files)?;
            }
            growth.files = files.iter().map(|file| tally::file(file, &classifier)).collect();
            if let Some(objects) = &mut objects {
                inline_tests::count(objects, &files, &mut growth.files)?;
            }
            let baseline = run.dossier.get::<State>()?.map(|state| state.baseline);
            tally::total(&mut growth, baseline);
        }
        run.dossier.set(&growth);
        Ok(Gate::open_if(!(self.exit_code && growth.over_budget)))
    }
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
