//! The figures of one suite. A "positive" is a case that should be rejected.

use std::collections::BTreeMap;

use adl_dossier::{Spend, Task};
use serde::{Deserialize, Serialize};
use strum::{Display, EnumIter};

use crate::evals::{Expect, Outcome, Trial};

#[derive(
    Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize, Display, EnumIter,
)]
#[serde(rename_all = "snake_case")]
pub enum Metric {
    Accuracy,
    Precision,
    Recall,
    #[strum(to_string = "False approvals")]
    FalseApprovals,
    #[strum(to_string = "Errors")]
    ErrorRate,
}

#[derive(Clone, Serialize, Deserialize)]
pub struct Scores {
    pub trials: usize,
    /// From 0 to 1, or null where there was nothing to divide by. Suites of patches have no
    /// precision or recall at all.
    pub rates: BTreeMap<Metric, Option<f64>>,
    /// Cases whose repeats did not all agree.
    pub unsteady: Vec<String>,
    pub spend: Spend,
}

impl Metric {
    pub fn higher_is_better(self) -> bool {
        !matches!(self, Self::FalseApprovals | Self::ErrorRate)
    }
}

impl Scores {
    pub fn by_task<'a>(trials: impl IntoIterator<Item = &'a Trial>) -> BTreeMap<Task, Self> {
        let mut suites: BTreeMap<Task, Vec<&Trial>> = BTreeMap::new();
        trials.into_iter().for_each(|trial| suites.entry(trial.task).or_default().push(trial));
        suites.into_iter().map(|(task, trials)| (task, Self::of(&trials))).collect()
    }

    fn of(trials: &[&Trial]) -> Self {
        type Test = fn(&Trial) -> bool;
        let rate = |among: Test, holds: Test| {
            let among: Vec<_> = trials.iter().filter(|trial| among(trial)).collect();
            let count = among.iter().filter(|trial| holds(trial)).count();
            (!among.is_empty()).then(|| count as f64 / among.len() as f64)
        };
        let could_be_wrongly_passed: Test = |trial| trial.expect != Some(Expect::Accept);
        let passed_wrongly: Test =
            |trial| matches!(trial.outcome, Outcome::Accepted | Outcome::WrongFix);
        let mut rates = BTreeMap::from([
            (Metric::Accuracy, rate(|_| true, Trial::is_correct)),
            (Metric::FalseApprovals, rate(could_be_wrongly_passed, passed_wrongly)),
            (Metric::ErrorRate, rate(|_| true, |trial| trial.outcome == Outcome::Error)),
        ]);
        if trials.iter().any(|trial| trial.expect.is_some()) {
            rates.extend([
                (
                    Metric::Precision,
                    rate(|trial| trial.outcome == Outcome::Rejected, Trial::is_correct),
                ),
                (
                    Metric::Recall,
                    rate(|trial| trial.expect == Some(Expect::Reject), Trial::is_correct),
                ),
            ]);
        }
        let cases = trials.chunk_by(|one, other| one.case == other.case);
        let unsteady =
            cases.filter(|case| case.iter().any(|trial| trial.outcome != case[0].outcome));
        Self {
            trials: trials.len(),
            rates,
            unsteady: unsteady.map(|case| case[0].case.clone()).collect(),
            spend: trials.iter().fold(Spend::default(), |sum, trial| sum + trial.spend),
        }
    }
}
