//! Benchmarks, accuracy measurements and fuzzers: `cargo run --release -p adl-bench -- --help`.
//!
//! Each takes its repositories as paths and prints its yardstick from the same run.

mod diff_budget;
mod edits;
mod fuzz;
mod guardrails;
mod history;
mod llm_call;
mod merges;
mod prompt_fit;
mod ranking;
mod review;
mod rounds;
mod startup;
mod stats;
mod tools;

use anyhow::Result;
use clap::Parser;

#[derive(Parser)]
#[command(about)]
enum Bench {
    DiffBudget(diff_budget::Args),
    Edits(edits::Args),
    Fuzz(fuzz::Args),
    LlmCall(llm_call::Args),
    PromptFit(prompt_fit::Args),
    Merges(merges::Args),
    Rounds(rounds::Args),
    Startup(startup::Args),
    Stats(stats::Args),
    Ranking(ranking::Args),
    Review(review::Args),
    Guardrails(guardrails::Args),
}

fn main() -> Result<()> {
    match Bench::parse() {
        Bench::DiffBudget(args) => diff_budget::run(&args),
        Bench::Edits(args) => edits::run(&args),
        Bench::Fuzz(args) => fuzz::run(&args),
        Bench::LlmCall(args) => llm_call::run(&args),
        Bench::PromptFit(args) => prompt_fit::run(&args),
        Bench::Merges(args) => merges::run(&args),
        Bench::Rounds(args) => rounds::run(&args),
        Bench::Startup(args) => startup::run(&args),
        Bench::Stats(args) => stats::run(&args),
        Bench::Ranking(args) => ranking::run(&args),
        Bench::Review(args) => review::run(&args),
        Bench::Guardrails(args) => guardrails::run(&args),
    }
}
