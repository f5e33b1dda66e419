//! Benchmarks, accuracy measurements and fuzzers: `cargo run --release -p adl-bench -- --help`.
//!
//! Each takes its repositories as paths and prints its yardstick from the same run.

mod fuzz;

use anyhow::Result;
use clap::Parser;

#[derive(Parser)]
#[command(about)]
enum Bench {
    Fuzz(fuzz::Args),
}

fn main() -> Result<()> {
    match Bench::parse() {
        Bench::Fuzz(args) => fuzz::run(&args),
    }
}
