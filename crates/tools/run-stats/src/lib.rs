//! `run-stats`: writes a record of each run, and draws lessons and the day's spend from them.

mod closing_events;
mod derive;
mod lessons;

use adl_dossier::{Daily, Timestamp};
use adl_host::Event;
use adl_records::{Journal, Record};
use adl_runner::{Gate, Run};
use anyhow::Result;
use clap::{Parser, Subcommand};

const DAY: i64 = 24 * 60 * 60;
/// Records from before today in which lessons are sought, so that a long journal costs no time.
const OLDER_RECORDS: usize = 1000;

/// Record each run, and draw lessons and the day's spend from the records
#[derive(Parser)]
#[command(
    name = "run-stats",
    after_help = "Example:\n  echo '{}' | run-stats lessons --jq .daily.tokens"
)]
pub struct Tool {
    #[command(subcommand)]
    job: Job,
}

#[derive(Subcommand)]
enum Job {
    /// Add `lessons` from recurring mistakes, and `daily`, the tokens spent today
    Lessons,
    /// Append a record of this run, or of the item's end, to runs.jsonl
    Record,
}

impl adl_runner::Tool for Tool {
    fn works_after_stop(&self) -> bool {
        matches!(self.job, Job::Record)
    }

    fn run(&self, run: &mut Run) -> Result<Gate> {
        match self.job {
            Job::Lessons => add_lessons(run),
            Job::Record => record(run)?,
        }
        Ok(Gate::Passed)
    }
}

fn add_lessons(run: &mut Run) {
    let now = adl_host::now();
    let midnight = now.as_second() - now.as_second().rem_euclid(DAY);
    let is_today = |record: &Record| record.at.as_second() >= midnight;
    let mut older = 0;
    let recent = Journal::of(&run.repo, None).and_then(|journal| {
        journal.newest_while(|record| {
            older += usize::from(!is_today(record));
            older <= OLDER_RECORDS
        })
    });
    let records = match recent {
        Ok(loaded) => loaded.records,
        Err(error) => {
            run.dossier.set(&Daily { problem: Some(format!("{error:#}")), ..Daily::default() });
            return Event::warn("lessons.failed", format!("no record was read: {error:#}")).emit();
        }
    };
    let today = records.iter().filter(|record| is_today(record)).flat_map(|record| &record.run);
    let tokens = today.fold(0, |sum: u64, run| sum.saturating_add(run.spend().tokens));
    let resets_at = Timestamp::from_second(midnight + DAY).unwrap_or(Timestamp::MAX);
    let is_off = adl_host::switch("ADL_LESSONS") == Some(false);
    let lessons = if is_off { Vec::new() } else { lessons::active(&records, now) };
    let signals: Vec<_> = lessons.iter().map(|lesson| &lesson.signal).collect();
    Event::info("lessons.loaded").with("signals", signals).with("tokens_today", tokens).emit();
    run.dossier.set(&lessons);
    run.dossier.set(&Daily { tokens, resets_at, problem: None });
}

fn record(run: &Run) -> Result<()> {
    let records = derive::records(&run.dossier, adl_host::now())?;
    let dry_run = adl_host::is_on("ADL_DRY_RUN");
    for record in records.iter().filter(|_| !dry_run) {
        match Journal::of(&run.repo, None).and_then(|journal| journal.append(record)) {
            Ok(added) => Event::info("recorded").with("id", &record.id).with("new", added),
            Err(error) => Event::warn("record.failed", format!("nothing was recorded: {error:#}")),
        }
        .emit();
    }
    closing_events::emit(&run.dossier, records.iter().find_map(|record| record.run.as_ref()))
}
