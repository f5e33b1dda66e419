//! A seeded mutation fuzzer. A target is a module with a [`Target`], and a line in [`TARGETS`].

mod conflicts;
mod diff;
mod edit_blocks;
mod json_reply;
mod markers;
mod mutate;
mod review;
mod syntax;

use std::cell::RefCell;
use std::time::{Duration, Instant};

use anyhow::Result;
use bstr::ByteSlice;
use clap::builder::PossibleValuesParser;

#[rustfmt::skip]
const TARGETS: &[Target] = &[
    syntax::TARGET,
    json_reply::TARGET,
    conflicts::TARGET,
    diff::TARGET,
    edit_blocks::TARGET,
    markers::TARGET,
    review::TARGET,
];

/// How many inputs are kept for further mutation.
const CORPUS: usize = 2000;

struct Target {
    name: &'static str,
    /// Valid inputs to start from.
    seeds: &'static [&'static str],
    /// Pieces of the format, inserted at random.
    tokens: &'static [&'static str],
    /// Panics when an invariant is broken. Returns whether the input was accepted.
    check: fn(&[u8]) -> bool,
}

/// Feed a parser mutated input; stop at the first panic or broken invariant
#[derive(clap::Args)]
pub struct Args {
    #[arg(value_parser = PossibleValuesParser::new(TARGETS.iter().map(|target| target.name)))]
    target: String,
    #[arg(long, default_value_t = 10)]
    seconds: u64,
    /// The same seed gives the same inputs
    #[arg(long, default_value_t = 1)]
    seed: u64,
}

thread_local! {
    static INPUT: RefCell<Vec<u8>> = const { RefCell::new(Vec::new()) };
}

pub fn run(args: &Args) -> Result<()> {
    // Release builds abort on a panic, so the hook is the only place to show the input.
    std::panic::set_hook(Box::new(|panic| {
        INPUT.with_borrow(|input| eprintln!("{panic}\ninput: b\"{}\"", input.escape_ascii()));
    }));
    let deadline = Instant::now() + Duration::from_secs(args.seconds);
    for target in TARGETS.iter().filter(|target| target.name == args.target) {
        let (tried, accepted) = fuzz(target, args.seed, |_| Instant::now() < deadline);
        println!("{}: {tried} inputs, {accepted} accepted, no failure", target.name);
    }
    Ok(())
}

/// Returns how many inputs were tried and how many accepted.
fn fuzz(target: &Target, seed: u64, go_on: impl Fn(u64) -> bool) -> (u64, u64) {
    let mut rng = fastrand::Rng::with_seed(seed);
    let mut corpus: Vec<Vec<u8>> = target.seeds.iter().map(|&seed| seed.into()).collect();
    let (mut tried, mut accepted) = (0, 0);
    while go_on(tried) {
        // Half of the inputs start from a seed, so that the corpus cannot drift away for good.
        let parents = if rng.bool() { target.seeds.len() } else { corpus.len() };
        let mut input = corpus[rng.usize(..parents)].clone();
        for _ in 0..rng.usize(1..=4) {
            let donor = &corpus[rng.usize(..corpus.len())];
            mutate::once(&mut input, donor, target.tokens, &mut rng);
        }
        INPUT.with_borrow_mut(|last| last.clone_from(&input));
        tried += 1;
        if (target.check)(&input) {
            accepted += 1;
            if corpus.len() == CORPUS {
                corpus.swap_remove(rng.usize(target.seeds.len()..CORPUS));
            }
            corpus.push(input);
        }
    }
    (tried, accepted)
}

/// With a BOM and CRLF, which must change nothing. `None` for input that has either already.
fn saved_on_windows(input: &[u8]) -> Option<Vec<u8>> {
    let is_plain = !input.contains(&b'\r') && !input.contains_str("\u{feff}");
    is_plain.then(|| ["\u{feff}".into(), input.replace("\n", "\r\n")].concat())
}

#[test]
fn every_target_accepts_its_seeds_and_survives_a_short_run() {
    for target in TARGETS {
        for seed in target.seeds {
            assert!((target.check)(seed.as_bytes()), "{} refuses {seed:?}", target.name);
        }
        let (_, accepted) = fuzz(target, 1, |tried| tried < 2000);
        assert!(accepted > 0, "no mutation gets past {}", target.name);
    }
}
