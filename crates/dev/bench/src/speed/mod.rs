//! Times every tool and every `adl` command as a whole process, and says which targets are met.

mod growth;
mod job;
mod journal;
mod model;
mod project;
mod rivals;
mod rows;
mod sample;
mod table;
mod targets;
mod thread;
mod tiny;

use std::path::PathBuf;
use std::time::{Duration, Instant};

use anyhow::{Result, ensure};

use crate::tools;

/// Slow rows stop taking turns after this long, once they have had the fewest runs.
const PATIENCE: Duration = Duration::from_millis(1500);
const FEWEST_RUNS: u16 = 3;

/// Time every tool and every adl command beside its yardstick, and print Markdown tables
#[derive(clap::Args)]
#[command(after_help = "It needs node, curl and GNU time. The repositories are only read.")]
pub struct Args {
    /// Real history to draw inputs from. The first, of about 500 files, is the usual size. With
    /// none, only a one-line change is timed
    repositories: Vec<PathBuf>,
    /// Only the rows whose name, or whose table's title, holds this text; may be repeated
    #[arg(long, value_name = "TEXT")]
    only: Vec<String>,
    /// Time the binaries in this folder [default: those beside adl-bench]
    #[arg(long, value_name = "FOLDER")]
    binaries: Option<PathBuf>,
    /// The yardstick for llm-call
    #[arg(long, value_name = "PATH")]
    aichat: Option<PathBuf>,
    /// The program in its virtual environment: a yardstick for the time and tokens of a review
    #[arg(long, value_name = "PATH")]
    pr_agent: Option<PathBuf>,
    /// The most runs of which a median is taken
    #[arg(long, default_value_t = 21, value_parser = clap::value_parser!(u16).range(1..))]
    runs: u16,
    /// Multiply the usual size by this
    #[arg(long, default_value_t = 1, value_parser = clap::value_parser!(u16).range(1..))]
    scale: u16,
}

pub fn run(args: &Args) -> Result<()> {
    if cfg!(debug_assertions) {
        println!("This adl-bench is a debug build, so its bare parse and its model are slow.");
    }
    let mut rows = tiny::measure(args)?;
    if !args.repositories.is_empty() {
        rows += targets::measure(args)? + rivals::measure(args)? + growth::measure(args)?;
    }
    ensure!(rows > 0, "no row's name holds {:?}", args.only.join("\" or \""));
    Ok(())
}

impl Args {
    fn adl(&self) -> Result<PathBuf> {
        let Some(folder) = &self.binaries else { return tools::path("adl") };
        let adl = std::path::absolute(folder.join("adl"))?;
        ensure!(adl.is_file(), "there is no adl in {}", folder.display());
        Ok(adl)
    }

    fn wants(&self, title: &str, row: &str) -> bool {
        self.only.is_empty()
            || self.only.iter().any(|text| title.contains(text) || row.contains(text))
    }

    /// The contenders take turns, so that a busy machine slows all alike.
    fn medians<const N: usize>(
        &self,
        contenders: [&dyn Fn() -> Result<Duration>; N],
    ) -> Result<[Duration; N]> {
        let (mut times, started) = ([const { Vec::new() }; N], Instant::now());
        for run in 0..self.runs {
            if run >= FEWEST_RUNS && run % 2 == 1 && started.elapsed() > PATIENCE {
                break;
            }
            for (contender, times) in contenders.iter().zip(&mut times) {
                times.push(contender()?);
            }
        }
        Ok(times.map(|mut times| {
            times.sort();
            times[times.len() / 2]
        }))
    }
}
