//! The figures of a run on real issues.

use adl_dossier::Spend;
use adl_text::wording::{counted, table};
use serde::Serialize;

use super::attempt::Prediction;
use crate::cost::spend;

#[derive(Serialize)]
pub struct Summary {
    instances: usize,
    with_patch: usize,
    approved: usize,
    /// These two are absent unless every patch was graded.
    solved: Option<usize>,
    approved_but_wrong: Option<Vec<String>>,
    median_calls: usize,
    median: Spend,
    total: Spend,
}

impl Summary {
    pub fn of(all: &[Prediction]) -> Self {
        let count = |holds: fn(&Prediction) -> bool| all.iter().filter(|it| holds(it)).count();
        let is_graded = all.iter().all(|it| it.is_solved().is_some());
        let wrong = all.iter().filter(|it| it.approved && it.is_solved() == Some(false));
        Self {
            instances: all.len(),
            with_patch: count(|it| !it.model_patch.is_empty()),
            approved: count(|it| it.approved),
            solved: is_graded.then(|| count(|it| it.is_solved() == Some(true))),
            approved_but_wrong: is_graded.then(|| wrong.map(|it| it.instance_id.clone()).collect()),
            median_calls: median(all.iter().map(|it| it.calls), Ord::cmp),
            median: Spend {
                tokens: median(all.iter().map(|it| it.spend.tokens), Ord::cmp),
                cost_usd: median(all.iter().map(|it| it.spend.cost_usd), f64::total_cmp),
            },
            total: all.iter().fold(Spend::default(), |sum, it| sum + it.spend),
        }
    }

    pub fn text(&self) -> String {
        let share = |count: usize| {
            format!("{count} ({:.0}%)", 100.0 * count as f64 / self.instances as f64)
        };
        let wrong = self.approved_but_wrong.as_ref();
        let rows = [
            ("Instances", Some(self.instances.to_string())),
            ("With a patch", Some(share(self.with_patch))),
            ("Approved", Some(share(self.approved))),
            ("Solved", Some(self.solved.map_or("not graded".to_owned(), share))),
            (
                "Approved but wrong",
                wrong.map(|ids| format!("{} {}", share(ids.len()), ids.join(" "))),
            ),
            ("Median", Some(cost(self.median_calls, self.median))),
            ("In all", Some(spend(self.total))),
        ];
        table(rows.into_iter().filter_map(|(name, value)| Some(vec![name.to_owned(), value?])))
    }
}

pub fn line(prediction: &Prediction) -> String {
    let Prediction { instance_id, approved, calls, .. } = prediction;
    let approved = if *approved { "approved" } else { "not approved" };
    let solved =
        prediction.is_solved().map_or("", |is| if is { ", solved" } else { ", not solved" });
    format!("{instance_id}: {approved}{solved}; {}", cost(*calls, prediction.spend))
}

fn cost(calls: usize, spent: Spend) -> String {
    format!("{}, {}", counted(calls as u64, "call"), spend(spent))
}

/// The higher of two in the middle.
fn median<T: Copy + Default>(
    values: impl Iterator<Item = T>,
    order: fn(&T, &T) -> std::cmp::Ordering,
) -> T {
    let mut values: Vec<T> = values.collect();
    values.sort_by(order);
    values.get(values.len() / 2).copied().unwrap_or_default()
}
