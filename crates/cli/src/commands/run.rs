//! `adl run`: follows `next` from stage to stage.

use std::time::Instant;

use adl_dossier::{
    Again, AgainReason, Dossier, Entry, Guardrails, Item, Next, Plan, Spend, Stage, Standing,
    State, Stop, StopKind, Verdict,
};
use anstyle::Style;
use anyhow::{Result, bail};
use clap::Args;

use super::items::{self, Number};
use crate::cost::tokens_and_time;
use crate::launcher::Launcher;
use crate::stage_run::{StageRun, exit_of};
use crate::{Exit, Options, provider, sandbox};

/// A stage that is skipped moves no counter, so no cap would end a row of them.
const MOST_SKIPS_IN_A_ROW: u32 = 4;

/// Work on an item until it is approved or a person is needed
#[derive(Args)]
#[command(after_help = "Example:\n  adl run 1 --accept-criteria\n\n\
    Exit status: 0 approved, 1 a person or time is needed, 2 something failed.")]
pub struct Run {
    #[command(flatten)]
    item: Number,
    /// If the issue lacks acceptance criteria, add those that the model suggests and go on
    #[arg(long)]
    accept_criteria: bool,
}

struct Loop<'a> {
    launcher: &'a Launcher,
    may_accept_criteria: bool,
    skips: u32,
    spend: Spend,
}

impl Run {
    pub fn run(self, options: &Options) -> Result<Exit> {
        let launcher = Launcher::open(options)?;
        let may_accept_criteria = self.accept_criteria && !options.dry_run;
        let (started, spend) = (Instant::now(), Spend::default());
        let mut work = Loop { launcher: &launcher, may_accept_criteria, skips: 0, spend };
        let exit = work.follow(self.item.number);
        if work.spend.tokens > 0 {
            let money = Some(work.spend.cost_usd).filter(|&usd| usd > 0.0);
            let money = money.map(|usd| format!(", ${usd:.4}")).unwrap_or_default();
            let cost = tokens_and_time(work.spend.tokens, started.elapsed());
            crate::tell(format!("In all: {cost}{money}"));
        }
        exit
    }
}

impl Loop<'_> {
    fn follow(&mut self, number: u64) -> Result<Exit> {
        let mut last = items::read(self.launcher, number)?;
        let mut format = "status";
        loop {
            let next: Next = last.require("round-close")?;
            let stage = match (next.status, next.stage) {
                (Standing::Run, Some(stage)) => stage,
                (Standing::Person, _) if self.accept_criteria(&last)? => {
                    (last, format) = (items::read(self.launcher, next.item)?, "status");
                    continue;
                }
                (status, _) => {
                    if format == "status" || self.launcher.options.json {
                        self.launcher.render(format, &last)?;
                    }
                    return Ok(if status == Standing::Approved { Exit::Fine } else { Exit::No });
                }
            };
            (last, format) = (self.run_stage(stage, next.item)?, "text");
            let exit = exit_of(&last)?;
            // A dry run changes nothing, so the next stage would have nothing to start from.
            if exit == Exit::Failed || self.launcher.options.dry_run {
                if self.launcher.options.json {
                    crate::print_json(&last)?;
                }
                return Ok(exit);
            }
        }
    }

    fn run_stage(&mut self, stage: Stage, item: u64) -> Result<Dossier> {
        provider::check(self.launcher, stage)?;
        // A valid issue goes on to generation, so that is what has to be possible.
        sandbox::check(
            self.launcher,
            if stage == Stage::Validation { Stage::Generation } else { stage },
        )?;
        let label = format!("{} #{item}", stage.command());
        let started = Instant::now();
        let run = StageRun::new(self.launcher, stage.command(), &label).of_stage(stage);
        let dossier = run.run_on(item)?;

        let spend = Spend::of(&dossier.get_or_default::<Vec<Entry>>()?);
        self.spend = self.spend + spend;
        let heading = match dossier.get_or_default::<Plan>()? {
            plan if !plan.commands.is_empty() => format!("commands on #{item}"),
            Plan { stage: Stage::Autofix, round: round @ 1.., .. } => {
                format!("{label}, round {round}")
            }
            _ => label.clone(),
        };
        let (bold, dim) = (Style::new().bold(), Style::new().dimmed());
        let cost = tokens_and_time(0, started.elapsed());
        crate::show(&format!("{bold}== {heading}{bold:#}  {dim}{cost}{dim:#}\n"));
        self.tell_of(&dossier)?;
        run.point_to_dossier(&dossier)?;

        let stop = dossier.get::<Stop>()?.filter(|stop| stop.kind == StopKind::Skipped);
        self.skips = if stop.is_some() { self.skips + 1 } else { 0 };
        match stop {
            Some(stop) if self.skips >= MOST_SKIPS_IN_A_ROW => {
                bail!("{label} is due, yet it keeps being skipped: {}", stop.reason)
            }
            _ => Ok(dossier),
        }
    }

    /// While the loop goes on by itself, there is nothing for the user to type next.
    fn tell_of(&self, dossier: &Dossier) -> Result<()> {
        if self.launcher.options.json {
            return Ok(());
        }
        tell_of_earlier_passes(dossier)?;
        let mut told = dossier.clone();
        let goes_on = told.get::<Next>()?.is_some_and(|next| next.status == Standing::Run)
            && exit_of(dossier)? != Exit::Failed
            && !self.launcher.options.dry_run;
        if goes_on || self.may_accept_criteria && !suggested_criteria(dossier)?.is_empty() {
            told.remove::<Next>();
        }
        self.launcher.render("text", &told)?;
        crate::tell("");
        Ok(())
    }

    /// Says whether it changed the issue.
    fn accept_criteria(&mut self, dossier: &Dossier) -> Result<bool> {
        let criteria = suggested_criteria(dossier)?;
        if !self.may_accept_criteria || criteria.is_empty() {
            return Ok(false);
        }
        self.may_accept_criteria = false;
        // Read afresh, so that an edit made while the model was thinking is kept.
        let number = dossier.get_or_default::<Item>()?.number;
        let item: Item = items::read(self.launcher, number)?.require("forge-call")?;
        let line = |text: &String| format!("- [ ] {}\n", adl_text::escape::markdown_line(text));
        let lines = criteria.iter().map(line).filter(|line| !item.body.contains(line.trim_end()));
        let list: String = lines.collect();
        if list.is_empty() {
            return Ok(false);
        }
        let body = format!("{}\n\n## Acceptance criteria\n\n{list}", item.body);
        if items::rewrite(self.launcher, number, None, body.trim_start())? != Exit::Fine {
            return Err(crate::Reported.into());
        }
        crate::tell(format!("Added to #{number} as its acceptance criteria:\n{list}"));
        Ok(true)
    }
}

fn tell_of_earlier_passes(dossier: &Dossier) -> Result<()> {
    for (number, pass) in (1..).zip(dossier.get_or_default::<Vec<Dossier>>()?) {
        let Some(Again { reason, .. }) = pass.get()? else { continue };
        let why = match reason {
            AgainReason::MoreFiles => continue,
            AgainReason::BrokenReply => "could not be read",
            AgainReason::MissedEdit => "held an edit that does not fit",
            AgainReason::Guardrail => "was refused by a guardrail",
            AgainReason::RedChecks => "failed the checks",
        };
        crate::tell(format!("Answer {number} {why}, so the model was asked again."));
        for finding in
            pass.get_or_default::<Guardrails>()?.findings.iter().filter(|found| found.blocks())
        {
            let line = format!("  {}: {} ({})", finding.place(), finding.message, finding.rule);
            crate::tell(adl_secrets::redact(&line));
        }
    }
    Ok(())
}

/// For an issue that was found wanting: by this run, or else by the last one.
fn suggested_criteria(dossier: &Dossier) -> Result<Vec<String>> {
    if dossier.get_or_default::<Item>()?.pull.is_some() {
        return Ok(Vec::new());
    }
    let criteria = match dossier.get::<Verdict>()? {
        Some(verdict) => verdict.validation.filter(|_| !verdict.passed).map(|own| own.suggested_ac),
        None => {
            let past = dossier.get_or_default::<State>()?.validation;
            past.filter(|past| !past.valid).map(|past| past.criteria)
        }
    };
    Ok(criteria.unwrap_or_default())
}
