//! `adl stats`

use std::path::PathBuf;

use crate::dashboard::{self, Dashboard};
use adl_dossier::{Dossier, Item, ItemStatus};
use adl_host::Event;
use adl_records::{Journal, Loaded};
use anyhow::{Result, ensure};
use clap::Args;

use crate::launcher::Launcher;
use crate::{Exit, Options, files};

/// How many open pull requests of the local forge are checked for a merge, the latest first.
const WATCHED_PULLS: usize = 50;

/// Show what the loop has done and what it cost
#[derive(Args)]
#[command(after_help = "Example:\n  adl stats --days 30 --html stats.html")]
pub struct Stats {
    /// Write the dashboard as one self-contained page
    #[arg(long, value_name = "FILE")]
    html: Option<PathBuf>,
    /// Write the figures and every finding as JSON
    #[arg(long, value_name = "FILE", num_args = 0..=1, default_missing_value = "findings.json")]
    findings: Option<PathBuf>,
    /// Only this issue or pull request; prints its timeline
    #[arg(long, value_name = "N")]
    item: Option<u64>,
    /// Only the records of the last N days
    #[arg(long, value_name = "N")]
    days: Option<u32>,
    /// Read this runs.jsonl in place of the repository's
    #[arg(long, value_name = "FILE")]
    records: Option<PathBuf>,
}

impl Stats {
    pub fn run(self, options: &Options) -> Result<Exit> {
        let Loaded { mut records, unreadable } = match &self.records {
            Some(file) => {
                ensure!(file.is_file(), "{} is not a file", file.display());
                Journal::in_file(file.clone()).all()?
            }
            None => of_repository(&Launcher::open(options)?)?,
        };
        if unreadable > 0 {
            let why = "damaged, not UTF-8 or written by a newer adl";
            let message = format!("lines of the records left out as {why}: {unreadable}");
            ensure!(!records.is_empty(), message);
            Event::warn("records_unreadable", message).emit();
        }
        let now = adl_host::now();
        if let Some(days) = self.days {
            records
                .retain(|record| now.duration_since(record.at).as_hours() < 24 * i64::from(days));
        }
        if let Some(item) = self.item {
            records = dashboard::about_item(records, item);
        }
        // The process ends soon, and need not free them one by one.
        let records = &*records.leak();
        let dashboard = Dashboard::new(records, now);
        if let Some(file) = &self.html {
            files::save(file, &dashboard.html(), options)?;
        }
        if let Some(file) = &self.findings {
            files::save(file, &crate::redacted_json(&dashboard.findings())?, options)?;
        }
        if options.json {
            crate::print_json(&dashboard.summary)?;
        } else if records.is_empty() {
            crate::tell("No run is recorded here. For those on GitHub, pass --forge github.");
        } else if self.html.is_none() && self.findings.is_none() {
            let text =
                if self.item.is_some() { dashboard.timeline_text() } else { dashboard.text() };
            adl_runner::write_stdout(&text)?;
        }
        Ok(Exit::Fine)
    }
}

/// No workflow sees a merge on the local forge, so it is looked for here.
fn of_repository(launcher: &Launcher) -> Result<Loaded> {
    let journal = Journal::of(&launcher.repo, launcher.options.forge)?;
    let loaded = journal.all()?;
    let open =
        if launcher.on_github() { Vec::new() } else { dashboard::open_pulls(&loaded.records) };
    let mut any_ended = false;
    for &pull in open.iter().take(WATCHED_PULLS).rev() {
        // The tool has said why it cannot read an item, and the other figures still hold.
        any_ended |= record_if_ended(launcher, pull).unwrap_or(false);
    }
    if any_ended { journal.all() } else { Ok(loaded) }
}

fn record_if_ended(launcher: &Launcher, pull: u64) -> Result<bool> {
    let read =
        Dossier::parse(&launcher.capture("forge-call", &["read", &pull.to_string()], None)?)?;
    let has_ended = read.get_or_default::<Item>()?.status != ItemStatus::Open;
    if has_ended {
        launcher.capture("run-stats", &["record"], Some(&read))?;
    }
    Ok(has_ended)
}
