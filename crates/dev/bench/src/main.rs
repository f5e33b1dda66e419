//! Benchmarks, accuracy measurements and fuzzers: `cargo run --release --example adl-bench -- --help`.
//!
//! Each takes its repositories as paths and prints its yardstick from the same run.

mod coverage;
mod diff_budget;
mod edits;
mod first_prompt;
mod fixes;
mod fuzz;
mod guardrails;
mod history;
mod merges;
mod prompt_fit;
mod ranking;
mod share;
mod speed;
mod tools;

use anyhow::Result;
use clap::Parser;

#[derive(Parser)]
#[command(about)]
enum Bench {
    Coverage(coverage::Args),
    /// Compare diff-budget with `git apply --numstat`, file by file, on real commits and on 20 MB of them
    DiffBudget(history::History),
    /// Rebuild real commits from search/replace blocks, and count their tokens against whole files.
    /// The candidates are added to the repositories as loose objects
    Edits(history::History),
    FirstPrompt(first_prompt::Args),
    Fixes(fixes::Args),
    Fuzz(fuzz::Args),
    PromptFit(prompt_fit::Args),
    Merges(merges::Args),
    Speed(speed::Args),
    Ranking(ranking::Args),
    Guardrails(guardrails::Args),
}

fn main() -> Result<()> {
    match Bench::parse() {
        Bench::Coverage(args) => coverage::run(&args),
        Bench::DiffBudget(args) => diff_budget::run(&args),
        Bench::Edits(args) => edits::run(&args),
        Bench::FirstPrompt(args) => first_prompt::run(&args),
        Bench::Fixes(args) => fixes::run(&args),
        Bench::Fuzz(args) => fuzz::run(&args),
        Bench::PromptFit(args) => prompt_fit::run(&args),
        Bench::Merges(args) => merges::run(&args),
        Bench::Speed(args) => speed::run(&args),
        Bench::Ranking(args) => ranking::run(&args),
        Bench::Guardrails(args) => guardrails::run(&args),
    }
}
