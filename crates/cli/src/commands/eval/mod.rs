//! `adl eval`

mod benchmark;
mod rig;

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};

use crate::evals::{self, Case, Expect, Metric, Named, Results, Trial};
use adl_config::{Config, ConfigFile, Models};
use adl_dossier::Task;
use adl_exec::{Author, sandbox_for};
use adl_git::Repo;
use adl_text::escape;
use anyhow::{Context, Result, bail, ensure};
use clap::Args;

use crate::{Exit, Options, files, interrupt, provider};
use benchmark::Benchmark;
use rig::Rig;

/// Trials in a row that never reach the model, after which the rest are not tried.
const UNANSWERED: usize = 3;

/// Score a model on cases with known answers, through the same pipes as real work
#[derive(Args)]
#[command(after_help = EXAMPLES)]
pub struct Eval {
    /// validation, review, fix, permission, one of their cases, a case file or a folder [default: all suites]
    cases: Vec<String>,
    /// Name the cases and run none
    #[arg(long)]
    list: bool,
    /// Ask each case this many times
    #[arg(long, value_name = "N", default_value_t = 1, value_parser = clap::value_parser!(u16).range(1..=100))]
    repeats: u16,
    /// Save the results and the replies, to replay them or compare with them
    #[arg(long, value_name = "FILE")]
    save: Option<PathBuf>,
    /// Answer with the replies of saved results, and call no model
    #[arg(long, value_name = "FILE", conflicts_with = "repeats")]
    replay: Option<PathBuf>,
    /// Compare with saved results
    #[arg(long, value_name = "FILE")]
    baseline: Option<PathBuf>,
    #[command(flatten)]
    thresholds: Thresholds,
    #[command(flatten)]
    new_case: NewCase,
    #[command(flatten)]
    benchmark: Benchmark,
}

const EXAMPLES: &str = "\
Examples:
  adl eval review --repeats 3 --save before.json
  adl eval review --baseline before.json --max-false-approvals 10%
  adl eval --from dossier.json --expect reject > missed-bug.toml
  adl eval --instances swe-bench-lite.jsonl --sample 24 --jobs 4 --out run";

#[derive(Args)]
#[command(next_help_heading = "Thresholds, such as 0.9 or 90%; a suite that misses one exits 1")]
struct Thresholds {
    /// Trials that ended as their case expects
    #[arg(long, value_name = "RATE", value_parser = rate)]
    min_accuracy: Option<f64>,
    /// Rejections that were right
    #[arg(long, value_name = "RATE", value_parser = rate)]
    min_precision: Option<f64>,
    /// Bad cases that were rejected
    #[arg(long, value_name = "RATE", value_parser = rate)]
    min_recall: Option<f64>,
    /// Bad cases that were accepted, and wrong fixes that passed the gates
    #[arg(long, value_name = "RATE", value_parser = rate)]
    max_false_approvals: Option<f64>,
    /// Trials with no usable answer
    #[arg(long, value_name = "RATE", value_parser = rate)]
    max_error_rate: Option<f64>,
    /// How much worse than the baseline any of those may be
    #[arg(long, value_name = "RATE", value_parser = rate, requires = "baseline")]
    max_drop: Option<f64>,
}

#[derive(Args)]
#[command(next_help_heading = "Making a case")]
struct NewCase {
    /// Print a case made of this saved dossier, and run none
    #[arg(long, value_name = "DOSSIER", conflicts_with_all = ["cases", "list", "save", "replay", "baseline"])]
    from: Option<PathBuf>,
    /// For a validation or a review: accept or reject
    #[arg(long, requires = "from")]
    expect: Option<Expect>,
    /// For a stage that makes a patch: a command that passes only on a right one
    #[arg(long, value_name = "COMMAND", requires = "from")]
    hidden_test: Option<String>,
}

impl Eval {
    pub fn run(self, options: &Options) -> Result<Exit> {
        if let Some(file) = &self.new_case.from {
            return self.new_case.print(file, options);
        }
        if let Some(file) = &self.benchmark.instances {
            return self.benchmark.run(file, &self.cases, self.list, options);
        }
        let mut cases = evals::select(&self.cases)?;
        if self.list {
            return list(&cases);
        }
        let replay = self.replay.as_deref().map(saved_results).transpose()?;
        let baseline = self.baseline.as_deref().map(saved_results).transpose()?;
        if let Some(replay) = replay.as_ref().filter(|_| self.cases.is_empty()) {
            let names: Vec<_> = replay.trials.iter().map(|trial| trial.case.clone()).collect();
            cases = evals::select(&names)?;
        }
        let config = Config::open(&Repo::here())?;
        let settings = match &replay {
            Some(replay) => replay.settings.clone(),
            None => model_settings(&config)?,
        };
        let planned = self.plan(&cases, replay.as_ref(), &config)?;

        if !options.no_sandbox && cases.iter().any(|named| named.case.task == Task::Autofix) {
            sandbox_for(Author::ModelOrStranger)?;
        }

        let mut trials = Vec::new();
        let finished = run_trials(&Rig::new(&config, options.no_sandbox), &planned, &mut trials);
        let results = Results::new(trials, settings, replay.is_some());
        // Replies that were paid for are kept, however the run ended.
        let has_replies = !results.trials.iter().all(Trial::is_unanswered);
        let saved = match self.save.as_ref().filter(|_| has_replies) {
            Some(file) => files::save(file, &crate::redacted_json(&results)?, options),
            None => Ok(()),
        };
        let done = results.trials.len();
        ensure!(interrupt::check().is_ok(), "interrupted after {done} trials; nothing is scored");
        finished?;
        let exit = self.report(&results, baseline.as_ref(), options)?;
        saved.map(|()| exit)
    }

    /// Each trial to run, with the saved one that it replays. Nothing is paid before this passes.
    fn plan<'a>(
        &self,
        cases: &'a [Named],
        replay: Option<&'a Results>,
        config: &Config,
    ) -> Result<Vec<(&'a Named, Option<&'a Trial>)>> {
        if let Some(folder) = self.save.as_deref().and_then(Path::parent) {
            let exists = folder.as_os_str().is_empty() || folder.is_dir();
            ensure!(exists, "cannot save in {}: there is no such folder", folder.display());
        }
        let mut planned = Vec::new();
        for named @ Named { name, case } in cases {
            case.check_needs(&Repo::here()).with_context(|| format!("cannot run {name}"))?;
            let Some(replay) = replay else {
                provider::check_config(config, case.task)?;
                planned.extend((0..self.repeats).map(|_| (named, None)));
                continue;
            };
            let saved: Vec<_> = replay.trials.iter().filter(|trial| trial.case == *name).collect();
            ensure!(!saved.is_empty(), "the saved results have no reply for {name}");
            planned.extend(saved.into_iter().map(|trial| (named, Some(trial))));
        }
        Ok(planned)
    }

    fn report(
        &self,
        results: &Results,
        baseline: Option<&Results>,
        options: &Options,
    ) -> Result<Exit> {
        if options.json {
            crate::print_json(results)?;
        } else {
            let comparison = baseline.map(|baseline| results.comparison(baseline));
            let text = results.text() + &comparison.unwrap_or_default();
            adl_runner::write_stdout(&escape::terminal(&adl_secrets::redact(&text)))?;
        }
        let misses = self.thresholds.misses(results, baseline);
        misses.iter().for_each(|miss| crate::tell(format!("Missed. {miss}")));
        Ok(if misses.is_empty() { Exit::Fine } else { Exit::No })
    }
}

fn run_trials(
    rig: &Rig,
    planned: &[(&Named, Option<&Trial>)],
    trials: &mut Vec<Trial>,
) -> Result<()> {
    for (index, &(named, saved)) in planned.iter().enumerate() {
        let trial = rig.trial(named, saved)?;
        crate::tell(format!("[{}/{}] {}: {}", index + 1, planned.len(), trial.case, trial.outcome));
        let cause = trial.note.clone();
        trials.push(trial);
        let unanswered = trials.iter().rev().take_while(|trial| trial.is_unanswered()).count();
        if saved.is_none() && unanswered == UNANSWERED.min(planned.len()) {
            bail!("the model is not answering, so nothing is scored: {cause}");
        }
    }
    Ok(())
}

impl Thresholds {
    fn misses(&self, results: &Results, baseline: Option<&Results>) -> Vec<String> {
        let limits = [
            (Metric::Accuracy, self.min_accuracy),
            (Metric::Precision, self.min_precision),
            (Metric::Recall, self.min_recall),
            (Metric::FalseApprovals, self.max_false_approvals),
            (Metric::ErrorRate, self.max_error_rate),
        ];
        let misses =
            limits.into_iter().filter_map(|(metric, limit)| Some(results.misses(metric, limit?)));
        let drops =
            baseline.zip(self.max_drop).map(|(baseline, most)| results.drops(baseline, most));
        misses.chain(drops).flatten().collect()
    }
}

impl NewCase {
    fn print(&self, file: &Path, options: &Options) -> Result<Exit> {
        let case =
            Case::of_dossier(&files::read_dossier(file)?, self.expect, self.hidden_test.clone())?;
        if !options.dry_run {
            case.pin_commits(&Repo::here())?;
        }
        adl_runner::write_stdout(&adl_secrets::redact(&case.to_toml()?))?;
        Ok(Exit::Fine)
    }
}

fn list(cases: &[Named]) -> Result<Exit> {
    let row = |Named { name, case }: &Named| {
        let expect = case.expect.map_or("fix".to_owned(), |expect| expect.to_string());
        vec![name.clone(), expect, case.why.clone()]
    };
    adl_runner::write_stdout(&escape::terminal(&adl_text::wording::table(cases.iter().map(row))))?;
    Ok(Exit::Fine)
}

fn saved_results(file: &Path) -> Result<Results> {
    let unusable = || format!("{} does not hold results of `adl eval --save`", file.display());
    let results: Results = serde_json::from_str(&files::read_text(file)?).with_context(unusable)?;
    results.check().with_context(unusable)?;
    Ok(results)
}

fn model_settings(config: &Config) -> Result<BTreeMap<String, String>> {
    let of_models = config.settings()?.into_iter().filter(|setting| setting.file == Models::NAME);
    Ok(of_models.map(|setting| (setting.key, setting.value.to_string())).collect())
}

fn rate(text: &str) -> Result<f64, &'static str> {
    let (number, whole) = text.strip_suffix('%').map_or((text, 1.0), |number| (number, 100.0));
    let rate = number.trim().parse::<f64>().ok().map(|number| number / whole);
    rate.filter(|rate| (0.0..=1.0).contains(rate)).ok_or("give 0 to 1, or 0% to 100%")
}
