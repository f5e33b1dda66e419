//! An issue and its pull request, followed through their records as one piece of work.

use std::collections::HashMap;

use adl_dossier::{
    Decision, ItemStatus, ReviewDecision, Spend, Stage, Standing, ValidationDecision,
};
use adl_records::{Grown, Record, StageRun};

#[derive(Default)]
pub struct Work<'a> {
    pub number: u64,
    pub title: &'a str,
    pub pull: Option<u64>,
    pub closed: Option<ItemStatus>,
    pub spend: Spend,
    /// Oldest first.
    pub records: Vec<&'a Record>,
}

/// The most recently active first. Runs on no item belong to no work.
pub fn group(records: &[Record]) -> Vec<Work<'_>> {
    let (mut works, mut places) = (Vec::<Work>::new(), HashMap::new());
    for record in records.iter().filter(|record| record.item != 0) {
        let number = record.work();
        let place = *places.entry(number).or_insert_with(|| {
            works.push(Work { number, ..Work::default() });
            works.len() - 1
        });
        works[place].add(record);
    }
    // People also close items that the loop never touched.
    works.retain(|work| work.runs().next().is_some());
    works.sort_by_cached_key(|work| std::cmp::Reverse(work.records.last().map(|last| last.at)));
    works
}

impl<'a> Work<'a> {
    fn add(&mut self, record: &'a Record) {
        self.records.push(record);
        if self.title.is_empty() || (record.item == self.number && !record.title.is_empty()) {
            self.title = &record.title;
        }
        // The issue closes just after its pull request is merged.
        if !self.is_merged() {
            self.closed = record.closed;
        }
        if let Some(run) = &record.run {
            let on_pull = !matches!(run.stage, Stage::Validation | Stage::Generation);
            self.pull = run.opened.or(on_pull.then_some(record.item)).or(self.pull);
            self.spend = self.spend + run.spend();
        }
    }

    pub fn runs(&self) -> impl DoubleEndedIterator<Item = &'a StageRun> + '_ {
        self.records.iter().filter_map(|record| record.run.as_ref())
    }

    pub fn is_merged(&self) -> bool {
        self.closed == Some(ItemStatus::Merged)
    }

    pub fn began_as_issue(&self) -> bool {
        self.runs().any(|run| matches!(run.stage, Stage::Validation | Stage::Generation))
    }

    pub fn was_ready(&self) -> bool {
        self.runs().any(|run| {
            run.decision == Some(Decision::Validation(ValidationDecision::Valid))
                || run.opened.is_some()
        })
    }

    /// Fix rounds before the first approval, if there was one.
    pub fn rounds_to_approval(&self) -> Option<usize> {
        let approval = self
            .runs()
            .position(|run| run.decision == Some(Decision::Review(ReviewDecision::Approve)))?;
        Some(self.runs().take(approval).filter(|run| is_round(run)).count())
    }

    /// The share of the budget in use after no fix round, after one, and so on, in percent.
    pub fn growth(&self) -> Vec<(usize, f64)> {
        let (mut points, mut rounds) = (Vec::new(), 0);
        for run in self.runs() {
            // A run measures the head that it starts from.
            if let Some(growth) = run.growth {
                points.pop_if(|(round, _)| *round == rounds);
                points.push((rounds, percent_of_budget(growth)));
            }
            rounds += usize::from(is_round(run));
        }
        points
    }

    pub fn standing(&self) -> &'static str {
        match (self.closed, self.runs().next_back().and_then(|run| run.next)) {
            (Some(ItemStatus::Merged), _) => "merged",
            (Some(_), _) => "closed",
            (_, Some(Standing::Approved)) => "approved",
            (_, Some(Standing::Person)) => "needs a person",
            (_, Some(Standing::Waiting)) => "waiting",
            _ => "in progress",
        }
    }
}

/// A fix run that a brake held back is no round.
fn is_round(run: &StageRun) -> bool {
    run.stage == Stage::Autofix && !run.calls.is_empty()
}

/// Of whichever budget is fuller.
fn percent_of_budget(Grown { grown, budget }: Grown) -> f64 {
    let share = |grown: i64, budget: i64| 100.0 * grown as f64 / budget.max(1) as f64;
    share(grown.src, budget.src).max(share(grown.test, budget.test)).max(0.0)
}
