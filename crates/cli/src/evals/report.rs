//! The results of one eval: saved, printed, and held to thresholds and to a baseline.

use std::collections::{BTreeMap, BTreeSet};

use adl_dossier::Task;
use adl_text::wording::table;
use anyhow::{Result, ensure};
use serde::{Deserialize, Serialize};
use strum::IntoEnumIterator;

use crate::cost::spend;
use crate::evals::{Metric, Scores, Trial};

const FORMAT: u32 = 1;
/// So that 0.7 is met by 7 in 10, however the division rounds.
const ROUNDING: f64 = 1e-9;

#[derive(Serialize, Deserialize)]
pub struct Results {
    format: u32,
    /// The replies were saved ones, so the scores say nothing new of a model.
    #[serde(default)]
    pub replayed: bool,
    /// What `models.yaml` and the environment set when the replies were made.
    #[serde(default)]
    pub settings: BTreeMap<String, String>,
    #[serde(default)]
    scores: BTreeMap<Task, Scores>,
    /// A case's repeats are next to each other.
    pub trials: Vec<Trial>,
}

impl Results {
    pub fn new(trials: Vec<Trial>, settings: BTreeMap<String, String>, replayed: bool) -> Self {
        Self { format: FORMAT, replayed, settings, scores: Scores::by_task(&trials), trials }
    }

    pub fn check(&self) -> Result<()> {
        ensure!(self.format <= FORMAT, "a newer adl wrote it; upgrade adl");
        ensure!(!self.trials.is_empty(), "it has no trials");
        Ok(())
    }

    pub fn text(&self) -> String {
        let wrong = self.trials.iter().filter(|trial| !trial.is_correct()).map(|trial| {
            let note = adl_text::escape::clip(&trial.note, 100).into_owned();
            vec![format!("  {}", trial.case), trial.outcome.to_string(), note]
        });
        let unsteady = self.scores.values().flat_map(|scores| &scores.unsteady);
        let rows = self.scores.iter().map(|(task, scores)| {
            let cell = |metric| percent(scores.rates.get(&metric).copied().flatten());
            row(suite(*task).as_str(), scores.trials, cell, spend(scores.spend))
        });
        let source = if self.replayed { "Replayed from saved replies of" } else { "Answered by" };
        section("Not right", table(wrong))
            + &section("Repeats disagreed", table(unsteady.map(|case| vec![format!("  {case}")])))
            + &format!("{source} {}\n", self.models())
            + &table([header()].into_iter().chain(rows))
    }

    /// The change in each figure, on the cases that both runs have.
    pub fn comparison(&self, baseline: &Self) -> String {
        let (now, then) = (self.shared_with(baseline), baseline.shared_with(self));
        let rows = now.iter().filter_map(|(task, now)| {
            let then = then.get(task)?;
            let cell = |metric| match change(metric, now, then) {
                Some(change) => format!("{:+.0}", 100.0 * change),
                None => percent(None),
            };
            Some(row(suite(*task).as_str(), now.trials, cell, format!("was {}", spend(then.spend))))
        });
        let (now, then) = (self.shares_correct(), baseline.shares_correct());
        let worse = now.iter().filter(|(case, now)| then.get(*case).is_some_and(|then| then > now));
        let settings = self.settings.iter().filter_map(|(key, now)| {
            let then = baseline.settings.get(key).filter(|then| *then != now)?;
            Some(vec![format!("  {key}"), format!("{then} -> {now}")])
        });
        format!("\nPoints gained or lost against {}, on the cases in both\n", baseline.models())
            + &table([header()].into_iter().chain(rows))
            + "\n"
            + &section("Worse than before", table(worse.map(|(case, _)| vec![format!("  {case}")])))
            + &section("Settings that differ", table(settings))
    }

    /// Each suite that misses a threshold. A figure that could not be measured misses it.
    pub fn misses(&self, metric: Metric, limit: f64) -> Vec<String> {
        let rates =
            self.scores.iter().filter_map(|(task, it)| Some((task, *it.rates.get(&metric)?)));
        let rates: Vec<_> = rates.collect();
        if rates.is_empty() {
            return vec![format!("{metric}: none of these suites measures it")];
        }
        let (sign, word) = if metric.higher_is_better() { (1.0, "more") } else { (-1.0, "less") };
        let missed = rates
            .into_iter()
            .filter(|(_, rate)| rate.is_none_or(|rate| sign * (limit - rate) > ROUNDING));
        let wanted = percent(Some(limit));
        missed
            .map(|(task, rate)| {
                format!(
                    "{metric} of {}: {}; it has to be {wanted} or {word}",
                    suite(*task).as_str(),
                    percent(rate)
                )
            })
            .collect()
    }

    /// Each figure that is worse than the baseline's by more than `most`.
    pub fn drops(&self, baseline: &Self, most: f64) -> Vec<String> {
        let (now, then) = (self.shared_with(baseline), baseline.shared_with(self));
        if now.is_empty() {
            return vec!["the baseline has none of these cases".to_owned()];
        }
        let pairs = now.iter().flat_map(|suite| Metric::iter().map(move |metric| (suite, metric)));
        let drop = |((task, now), metric): ((&Task, &Scores), Metric)| {
            let change = change(metric, now, then.get(task)?)?;
            let loss = if metric.higher_is_better() { -change } else { change };
            let said =
                format!("{metric} of {}: {:.0} points worse", suite(*task).as_str(), 100.0 * loss);
            (loss > most + ROUNDING).then_some(said)
        };
        pairs.filter_map(drop).collect()
    }

    fn shared_with(&self, other: &Self) -> BTreeMap<Task, Scores> {
        let theirs = other.shares_correct();
        Scores::by_task(self.trials.iter().filter(|trial| theirs.contains_key(trial.case.as_str())))
    }

    fn shares_correct(&self) -> BTreeMap<&str, f64> {
        let cases = self.trials.chunk_by(|one, other| one.case == other.case);
        let correct = |case: &[Trial]| case.iter().filter(|trial| trial.is_correct()).count();
        cases
            .map(|case| (case[0].case.as_str(), correct(case) as f64 / case.len() as f64))
            .collect()
    }

    fn models(&self) -> String {
        let replies = self.trials.iter().flat_map(|trial| &trial.replies);
        let names: BTreeSet<_> =
            replies.map(|it| adl_text::wording::model(&it.provider, &it.model)).collect();
        if names.is_empty() { "no model".to_owned() } else { Vec::from_iter(names).join(", ") }
    }
}

fn change(metric: Metric, now: &Scores, then: &Scores) -> Option<f64> {
    Some((*now.rates.get(&metric)?)? - (*then.rates.get(&metric)?)?)
}

fn header() -> Vec<String> {
    row("Suite", "Trials", |metric| metric.to_string(), "Spent".to_owned())
}

fn row(
    suite: &str,
    trials: impl ToString,
    cell: impl Fn(Metric) -> String,
    spent: String,
) -> Vec<String> {
    [suite.to_owned(), trials.to_string()]
        .into_iter()
        .chain(Metric::iter().map(cell))
        .chain([spent])
        .collect()
}

fn percent(rate: Option<f64>) -> String {
    rate.map_or("–".to_owned(), |rate| format!("{:.0}%", 100.0 * rate))
}

fn section(heading: &str, lines: String) -> String {
    if lines.is_empty() { lines } else { format!("{heading}\n{lines}\n") }
}

/// A stage's main task goes by the stage's command.
fn suite(task: Task) -> String {
    if task.is_extra() { task.to_string() } else { task.stage().command().to_owned() }
}
