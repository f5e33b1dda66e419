//! `report-render`: words and formats only. It decides nothing.

mod advice;
mod comments;
mod findings;
mod outputs;
mod proof;
mod prose;
mod review;
mod status;
mod story;
mod terminal;

use std::io::IsTerminal;

use adl_dossier::{Dossier, Finding, Guardrails, Stop, Verdict};
use adl_runner::{Gate, Run};
use anyhow::Result;
use clap::{Parser, ValueEnum};

/// Put the actions into words, or print the dossier in a format for people or other tools
#[derive(Parser)]
#[command(name = "report-render", after_help = EXAMPLE)]
pub struct Tool {
    /// Print this in place of the dossier
    #[arg(long)]
    format: Option<Format>,
}

const EXAMPLE: &str =
    "Example:\n  git diff | guardrail-check --exit-zero | report-render --format sarif";

#[derive(Clone, Copy, ValueEnum)]
enum Format {
    /// How the stage ended and what to do next, for a terminal
    Text,
    /// The same in Markdown, for a job summary
    #[value(alias = "markdown")]
    Summary,
    /// Where the item stands, and why
    Status,
    /// The item and its comments
    Thread,
    /// Step outputs for GitHub Actions
    Outputs,
    /// The findings as SARIF 2.1.0
    Sarif,
    /// The findings as reviewdog input
    Rdjsonl,
    /// The findings as GitHub annotations
    Github,
}

impl adl_runner::Tool for Tool {
    fn works_after_stop(&self) -> bool {
        true
    }

    fn run(&self, run: &mut Run) -> Result<Gate> {
        let Some(format) = self.format else {
            comments::fill(&mut run.dossier)?;
            return Ok(Gate::Passed);
        };
        let dossier = &run.dossier;
        let text = match format {
            Format::Text => terminal::ending(dossier)?,
            Format::Summary => story::summary(dossier)?,
            Format::Status => status::render(dossier, &run.load()?)?,
            Format::Thread => terminal::thread(dossier)?,
            Format::Outputs => outputs::render(dossier)?,
            Format::Sarif => of_findings(dossier, findings::sarif)?,
            Format::Rdjsonl => of_findings(dossier, findings::rdjsonl)?,
            Format::Github => of_findings(dossier, findings::github)?,
        };
        let text = adl_secrets::redact(&text);
        let in_colour = std::io::stdout().is_terminal() && adl_host::variable("NO_COLOR").is_none();
        run.print(if in_colour {
            text.into_owned()
        } else {
            anstream::adapter::strip_str(&text).to_string()
        });
        Ok(Gate::Passed)
    }
}

/// A review's findings, which include the guardrails'; else the guardrails' own.
fn of_findings(
    dossier: &Dossier,
    render: fn(&[Finding], &[adl_dossier::SkippedRule]) -> Result<String>,
) -> Result<String> {
    let review = dossier.get::<Verdict>()?.and_then(|verdict| verdict.review);
    // An empty report would read as a clean one.
    let guardrails: Guardrails = match (&review, dossier.get::<Stop>()?) {
        (Some(_), _) => dossier.get_or_default()?,
        (None, Some(stop)) if !dossier.has::<Guardrails>() => {
            return Err(adl_runner::unreadable(format!("nothing was checked: {}", stop.reason)));
        }
        (None, _) => dossier.require("guardrail-check")?,
    };
    let stands = |finding: &Finding| finding.proof.is_none_or(|proof| proof.substantiated());
    let findings = review
        .map_or(guardrails.findings, |review| review.findings.into_iter().filter(stands).collect());
    render(&findings, &guardrails.skipped)
}
