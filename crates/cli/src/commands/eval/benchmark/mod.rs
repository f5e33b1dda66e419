//! `adl eval --instances`: real issues in SWE-bench's format, through the whole loop.

mod attempt;
mod grade;
mod instance;
mod summary;

use std::fs::{self, File};
use std::path::{Path, PathBuf};
use std::sync::atomic::{AtomicUsize, Ordering::SeqCst};

use adl_config::{Config, ConfigFile, Loop, Models, Prices, ReviewEvidence};
use adl_dossier::Task;
use adl_exec::{Author, sandbox_for};
use adl_git::Repo;
use anyhow::{Context, Result, ensure};
use clap::Args;
use serde_json::json;

use crate::{Exit, Options, files, interrupt, provider};
use attempt::{Attempt, Prediction};
use instance::Instance;
use summary::Summary;

const PREDICTION: &str = "prediction.json";
/// Instances in a row that fail, after which the rest are not tried.
const FAILURES: usize = 3;

#[derive(Args)]
#[command(next_help_heading = "Real issues; {id}, {owner}, {name} and {version} are filled in")]
pub struct Benchmark {
    /// Run the whole loop on these SWE-bench instances (JSON or JSONL), or on those named as CASES
    #[arg(long, value_name = "FILE", requires = "out", conflicts_with_all = ["from", "repeats", "save", "replay", "baseline", "Thresholds"])]
    pub instances: Option<PathBuf>,
    /// Where the clones and predictions.jsonl go; the same command resumes there
    #[arg(long, value_name = "FOLDER", requires = "instances")]
    out: Option<PathBuf>,
    /// Draw this many instances
    #[arg(long, value_name = "N", requires = "instances", value_parser = clap::value_parser!(u32).range(1..))]
    sample: Option<u32>,
    /// Decides which are drawn
    #[arg(long, value_name = "N", default_value_t = 0, requires = "sample")]
    seed: u64,
    /// Work on this many side by side
    #[arg(long, value_name = "N", default_value_t = 1, requires = "instances", value_parser = clap::value_parser!(u8).range(1..=64))]
    jobs: u8,
    /// The address or path that each repository is fetched from
    #[arg(long, default_value = "https://github.com/{owner}/{name}.git", requires = "instances")]
    source: String,
    /// Runs before the check and the tests
    #[arg(long, value_name = "COMMAND", requires = "instances")]
    setup: Option<String>,
    /// The check that the loop runs on its patches
    #[arg(long, value_name = "COMMAND", requires = "instances")]
    check: Option<String>,
    /// Grade each patch with this command, in which {tests} are the files of the test patch
    #[arg(long, value_name = "COMMAND", requires = "instances")]
    test: Option<String>,
}

impl Benchmark {
    pub fn run(&self, file: &Path, ids: &[String], list: bool, options: &Options) -> Result<Exit> {
        let instances = self.choose(Instance::read_all(file)?, ids)?;
        if list {
            adl_runner::write_stdout(
                &instances.iter().map(|it| it.id.clone() + "\n").collect::<String>(),
            )?;
            return Ok(Exit::Fine);
        }
        let config = Config::open(&Repo::here())?;
        self.check_needs(&instances, &config, options)?;
        let out = std::path::absolute(self.out.as_ref().context("give --out FOLDER")?)?;
        fs::create_dir_all(&out).with_context(|| format!("cannot make {}", out.display()))?;
        let lock = File::create(out.join(".lock"))?;
        ensure!(lock.try_lock().is_ok(), "another `adl eval` is working in {}", out.display());

        let (next, failures) = (AtomicUsize::new(0), AtomicUsize::new(0));
        let goes_on = || interrupt::check().is_ok() && failures.load(SeqCst) < FAILURES;
        let work = || {
            while goes_on()
                && let Some(instance) = instances.get(next.fetch_add(1, SeqCst))
            {
                match self.work_on(instance, &out, &config, options) {
                    Ok(prediction) => {
                        failures.store(0, SeqCst);
                        crate::tell(summary::line(&prediction));
                    }
                    Err(error) => {
                        failures.fetch_add(1, SeqCst);
                        crate::tell(adl_secrets::redact(&format!("{}: {error:#}", instance.id)));
                    }
                }
            }
        };
        std::thread::scope(|scope| (0..self.jobs).for_each(|_| drop(scope.spawn(work))));

        let saved = instances.iter().map(|instance| saved(&out.join(&instance.id)));
        let predictions: Vec<Prediction> =
            saved.filter_map(Result::transpose).collect::<Result<_>>()?;
        let lines = predictions.iter().map(|it| Ok(serde_json::to_string(it)? + "\n"));
        files::save(&out.join("predictions.jsonl"), &lines.collect::<Result<String>>()?, options)?;
        interrupt::check()?;
        let is_done = |it: &&Prediction| self.test.is_none() || it.failed_tests.is_some();
        let left = instances.len() - predictions.iter().filter(is_done).count();
        ensure!(
            left == 0,
            "{left} of {} instances are not finished, so nothing is scored; the same command resumes",
            instances.len()
        );
        let summary = Summary::of(&predictions);
        match options.json {
            true => crate::print_json(&summary)?,
            false => adl_runner::write_stdout(&summary.text())?,
        }
        Ok(Exit::Fine)
    }

    /// A larger sample with the same seed holds the smaller one, so a run can be extended.
    fn choose(&self, mut instances: Vec<Instance>, ids: &[String]) -> Result<Vec<Instance>> {
        for id in ids {
            ensure!(instances.iter().any(|it| it.id == *id), "there is no instance `{id}`");
        }
        instances.retain(|it| ids.is_empty() || ids.contains(&it.id));
        if let Some(sample) = self.sample.map(|sample| sample as usize) {
            ensure!(
                sample <= instances.len(),
                "cannot draw {sample} of {} instances",
                instances.len()
            );
            instances.sort_by_cached_key(|it| adl_text::digest([&self.seed.to_string(), &it.id]));
            instances.truncate(sample);
        }
        Ok(instances)
    }

    /// Nothing is paid before this passes.
    fn check_needs(
        &self,
        instances: &[Instance],
        config: &Config,
        options: &Options,
    ) -> Result<()> {
        ensure!(!options.dry_run, "an eval writes only in its --out folder; drop --dry-run");
        for task in [Task::Validation, Task::Generation, Task::Review, Task::Autofix] {
            provider::check_config(config, task)?;
        }
        for Instance { id, test_patch, fail_to_pass, .. } in instances {
            let has_tests = !test_patch.is_empty() && !fail_to_pass.0.is_empty();
            ensure!(
                self.test.is_none() || has_tests,
                "{id} has no test_patch and FAIL_TO_PASS to grade by"
            );
        }
        if !options.no_sandbox && (self.check.is_some() || self.test.is_some()) {
            sandbox_for(Author::ModelOrStranger)?;
        }
        Ok(())
    }

    fn work_on(
        &self,
        instance: &Instance,
        out: &Path,
        config: &Config,
        options: &Options,
    ) -> Result<Prediction> {
        let folder = out.join(&instance.id);
        let (repo, config) = (Repo::apart(folder.join("repo")), self.config_for(instance, config));
        let attempt = Attempt { instance, folder, repo, config, no_sandbox: options.no_sandbox };
        let save = |prediction: &Prediction| {
            files::replace(&attempt.folder.join(PREDICTION), &serde_json::to_string(prediction)?)
        };
        let mut prediction = match saved(&attempt.folder)? {
            Some(prediction) => prediction,
            None => attempt.run(&instance.fill(&self.source))?,
        };
        save(&prediction)?;
        if let Some(test) = self.test.as_ref().filter(|_| prediction.failed_tests.is_none()) {
            prediction.failed_tests = Some(grade::failed_tests(&attempt, test)?);
            interrupt::check()?;
            save(&prediction)?;
        }
        Ok(prediction)
    }

    /// The user's models and caps. Their rules and checks are about their own code.
    fn config_for(&self, instance: &Instance, config: &Config) -> Config {
        let filled = |command: &Option<String>| command.as_deref().map(|it| instance.fill(it));
        let checks = filled(&self.check).map_or(json!({}), |it| json!({"test": {"command": it}}));
        let evidence = json!({"checks": checks, "setup": filled(&self.setup)}).to_string();
        let names = [Models::NAME, Prices::NAME, Loop::NAME];
        let own = names.into_iter().filter_map(|name| Some((name, &**config.files().get(name)?)));
        Config::of_files(own.chain([(ReviewEvidence::NAME, &*evidence)]))
    }
}

fn saved(folder: &Path) -> Result<Option<Prediction>> {
    let file = folder.join(PREDICTION);
    let damaged = || format!("{} is damaged; delete it", file.display());
    let read = || serde_json::from_str(&files::read_text(&file)?).with_context(damaged);
    file.exists().then(read).transpose()
}
