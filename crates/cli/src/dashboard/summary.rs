//! Every figure that the dashboard shows.

use std::collections::BTreeMap;

use adl_dossier::{Decision, ReviewDecision, Spend, Stage, Standing, StopKind, Timestamp};
use adl_records::{Record, StageRun};
use serde::Serialize;

use crate::dashboard::work::Work;

const DAY: i64 = 24 * 60 * 60;
const DAYS: i64 = 30;
/// Work that took this many rounds or more shares one column.
const MANY_ROUNDS: usize = 8;

#[derive(Default, Serialize)]
pub struct Summary {
    pub generated_at: Timestamp,
    pub since: Option<Timestamp>,
    pub runs: u64,
    pub failed_runs: u64,
    pub items: usize,
    pub merged: usize,
    pub spend: Spend,
    /// Tokens of models with no price, which no cost here includes.
    pub unpriced_tokens: u64,
    /// All spend, that on unmerged work too, over the merged pull requests.
    pub spend_per_merged: Option<Spend>,
    pub median_rounds: Option<f64>,
    pub funnel: Vec<Count>,
    pub rounds_to_approval: Vec<Count>,
    pub over_budget: usize,
    pub tokens_by_day: Vec<Count>,
    pub stages: BTreeMap<Stage, Totals>,
    pub models: BTreeMap<String, Totals>,
    pub withheld: Vec<Count>,
    pub refused: Vec<Count>,
    pub handed_over: Vec<Count>,
    pub provider_errors: Vec<Count>,
    pub rules: Vec<Count>,
}

#[derive(Serialize)]
pub struct Count {
    pub name: String,
    pub count: u64,
}

/// Of a stage's runs, or of a model's calls.
#[derive(Default, Serialize)]
pub struct Totals {
    pub count: u64,
    pub failed: u64,
    pub ms: u64,
    pub spend: Spend,
}

impl Totals {
    fn add(&mut self, other: Self) {
        self.count = self.count.saturating_add(other.count);
        self.failed = self.failed.saturating_add(other.failed);
        self.ms = self.ms.saturating_add(other.ms);
        self.spend = self.spend + other.spend;
    }
}

impl Summary {
    pub(crate) fn new(records: &[Record], works: &[Work], now: Timestamp) -> Self {
        let mut rounds: Vec<_> = works.iter().filter_map(Work::rounds_to_approval).collect();
        rounds.sort_unstable();
        let breached = |work: &&Work| work.growth().iter().any(|&(_, percent)| percent > 100.0);
        let mut summary = Self {
            generated_at: now,
            since: records.iter().map(|record| record.at).min(),
            items: works.len(),
            merged: works.iter().filter(|work| work.is_merged()).count(),
            median_rounds: median(&rounds),
            funnel: funnel(works),
            rounds_to_approval: histogram(&rounds),
            over_budget: works.iter().filter(breached).count(),
            tokens_by_day: tokens_by_day(records, now),
            ..Self::default()
        };
        let mut causes = Causes::default();
        for (record, run) in runs(records) {
            summary.add(record, run);
            causes.add(run);
        }
        let (Spend { tokens, cost_usd }, merged) = (summary.spend, summary.merged as u64);
        let share = |tokens| Spend { tokens, cost_usd: cost_usd / merged as f64 };
        Self {
            spend_per_merged: tokens.checked_div(merged).map(share),
            withheld: causes.withheld.ranked(),
            refused: causes.refused.ranked(),
            handed_over: causes.handed_over.ranked(),
            provider_errors: causes.provider_errors.ranked(),
            rules: causes.rules.ranked(),
            ..summary
        }
    }

    fn add(&mut self, record: &Record, run: &StageRun) {
        let failed = run.stop.as_ref().is_some_and(|stop| stop.kind == StopKind::Error).into();
        let (ms, spend) = (crate::dashboard::timeline::milliseconds(record, run), run.spend());
        self.runs += 1;
        self.failed_runs += failed;
        self.spend = self.spend + spend;
        self.unpriced_tokens = self.unpriced_tokens.saturating_add(run.unpriced_tokens());
        self.stages.entry(run.stage).or_default().add(Totals { count: 1, failed, ms, spend });
        for calls in &run.calls {
            let (count, failed, ms) = (calls.count, calls.errors.len() as u64, calls.ms);
            let model = self.models.entry(adl_text::wording::model(&calls.provider, &calls.model));
            model.or_default().add(Totals { count, failed, ms, spend: calls.spend() });
        }
    }

    /// Whether spend is better told in money than in tokens.
    pub(crate) fn is_priced(&self) -> bool {
        self.spend.cost_usd > 0.0
    }

    /// Each list of causes, with its heading and what it counts.
    pub(crate) fn causes(&self) -> [(&'static str, &'static str, &[Count]); 5] {
        [
            ("Approval withheld", "Reviews that could not approve, by reason", &self.withheld),
            ("Refused", "Answers that a gate turned down, retries included", &self.refused),
            ("Handed to a person", "Runs that ended by asking for help", &self.handed_over),
            ("Provider errors", "Failed requests, retried ones included", &self.provider_errors),
            ("Findings", "Blocking findings, by guardrail or review axis", &self.rules),
        ]
    }
}

#[derive(Default)]
struct Causes {
    withheld: Tally,
    refused: Tally,
    handed_over: Tally,
    provider_errors: Tally,
    rules: Tally,
}

impl Causes {
    fn add(&mut self, run: &StageRun) {
        if run.decision == Some(Decision::Review(ReviewDecision::Withheld)) {
            run.reasons.iter().for_each(|reason| self.withheld.add(reason));
        }
        let refusal = run.stop.iter().filter(|stop| stop.kind == StopKind::Refused);
        let retries = run.retries.iter().map(|reason| reason.stop_code());
        retries.chain(refusal.map(|stop| stop.code)).for_each(|code| self.refused.add(code));
        if run.next == Some(Standing::Person) {
            self.handed_over.add(crate::dashboard::timeline::cause(run));
        }
        for calls in &run.calls {
            let named = calls.errors.iter().map(|error| format!("{}: {error}", calls.provider));
            named.for_each(|error| self.provider_errors.add(error));
        }
        run.findings.iter().for_each(|finding| self.rules.add(&finding.rule));
    }
}

#[derive(Default)]
struct Tally(BTreeMap<String, u64>);

impl Tally {
    fn add(&mut self, name: impl ToString) {
        *self.0.entry(name.to_string()).or_default() += 1;
    }

    fn ranked(self) -> Vec<Count> {
        let mut counts: Vec<_> =
            self.0.into_iter().map(|(name, count)| Count { name, count }).collect();
        counts.sort_by_key(|each| std::cmp::Reverse(each.count));
        counts
    }
}

pub(crate) fn runs(records: &[Record]) -> impl Iterator<Item = (&Record, &StageRun)> {
    records.iter().filter_map(|record| Some((record, record.run.as_ref()?)))
}

fn funnel(works: &[Work]) -> Vec<Count> {
    let issues: Vec<_> = works.iter().filter(|work| work.began_as_issue()).collect();
    let step = |name: &str, reached: fn(&Work) -> bool| Count {
        name: name.to_owned(),
        count: issues.iter().filter(|work| reached(work)).count() as u64,
    };
    vec![
        step("issues", |_| true),
        step("ready", |work| work.was_ready()),
        step("pull request", |work| work.pull.is_some()),
        step("approved", |work| work.rounds_to_approval().is_some()),
        step("merged", |work| work.is_merged()),
    ]
}

fn histogram(sorted_rounds: &[usize]) -> Vec<Count> {
    let Some(&most) = sorted_rounds.last() else { return Vec::new() };
    let column = |rounds| Count {
        name: format!("{rounds}{}", if rounds == MANY_ROUNDS { "+" } else { "" }),
        count: sorted_rounds.iter().filter(|&&took| took.min(MANY_ROUNDS) == rounds).count() as u64,
    };
    (0..=most.clamp(3, MANY_ROUNDS)).map(column).collect()
}

fn median(sorted: &[usize]) -> Option<f64> {
    let low = sorted.get(sorted.len().checked_sub(1)? / 2)?;
    Some((low + sorted[sorted.len() / 2]) as f64 / 2.0)
}

fn tokens_by_day(records: &[Record], now: Timestamp) -> Vec<Count> {
    let day_of = |time: Timestamp| time.as_second().div_euclid(DAY);
    let first = day_of(now) - DAYS + 1;
    let empty = |day| {
        let midnight = Timestamp::from_second(day * DAY).unwrap_or_default();
        Count { name: midnight.strftime("%Y-%m-%d").to_string(), count: 0 }
    };
    let mut days: Vec<_> = (first..first + DAYS).map(empty).collect();
    for (record, run) in runs(records) {
        let index = usize::try_from(day_of(record.at) - first).ok();
        if let Some(day) = index.and_then(|index| days.get_mut(index)) {
            day.count = day.count.saturating_add(run.spend().tokens);
        }
    }
    days
}
