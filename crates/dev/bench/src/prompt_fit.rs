//! How many real commits a review sees whole, and whether the token estimate errs on the high side.

use std::process::Command;

use adl_dossier::{Class, Coverage, Dossier, Growth, Prompt};
use adl_git::Repo;
use adl_tokens::Tokenizer;
use anyhow::{Context, Result};
use serde_json::{Value, json};

use crate::{history, tools};

/// Fit real commits into the default Groq budget, split and unsplit
#[derive(clap::Args)]
pub struct Args {
    #[command(flatten)]
    history: history::History,
    /// Compare the estimate with this llama.cpp server's own count of each prompt (key `test`)
    #[arg(long, value_name = "URL")]
    llama_server: Option<String>,
}

pub fn run(args: &Args) -> Result<()> {
    let (mut estimates, mut by_length) = (Vec::new(), Vec::new());
    for path in &args.history.repositories {
        let repo = Repo::at(path);
        let (mut commits, mut whole_unsplit, mut whole_split, mut tokens) = (0, 0, 0, 0);
        for commit in history::commits(&repo, args.history.commits)? {
            let diff = repo.bytes(["diff-tree", "-r", "-p", "-M", &commit])?;
            if diff.is_empty() {
                continue;
            }
            let measured = adl_git::run(tools::command("diff-budget")?.current_dir(path), &diff)?;
            let (prompts, is_whole) = fit(&measured, &[])?;
            commits += 1;
            whole_split += usize::from(is_whole);
            whole_unsplit += usize::from(fit(&measured, &["--max-parts", "1"])?.1);
            tokens += prompts.iter().map(|prompt| prompt.tokens).sum::<u64>();
            if let Some((url, prompt)) = args.llama_server.as_ref().zip(prompts.first()) {
                let real = count_by_server(url, &prompt.user)? as f64;
                estimates.push(Tokenizer::Estimate.count(&prompt.user) as f64 / real);
                by_length.push(prompt.user.chars().count() as f64 / 4.0 / real);
            }
        }
        println!(
            "{}: {commits} commits, {whole_split} shown whole ({whole_unsplit} in one prompt), {} tokens a review",
            path.display(),
            tokens / commits.max(1)
        );
    }
    for (name, mut ratios) in [("estimate", estimates), ("characters / 4", by_length)] {
        ratios.sort_by(f64::total_cmp);
        if let Some(lowest) = ratios.first() {
            let (under, median) =
                (ratios.partition_point(|&ratio| ratio < 1.0), ratios[ratios.len() / 2]);
            println!(
                "{name}: too low on {under} of {} prompts; lowest {lowest:.2}x, median {median:.2}x",
                ratios.len()
            );
        }
    }
    Ok(())
}

/// The prompts, and whether they hold every file that is neither generated nor binary.
fn fit(measured: &[u8], flags: &[&str]) -> Result<(Vec<Prompt>, bool)> {
    let mut command = tools::command("prompt-fit")?;
    command
        .arg("review")
        .args(flags)
        .env("AI_PROVIDER_REVIEW", "groq")
        .env("AI_PROVIDER_FALLBACK", "none");
    let dossier = Dossier::parse(&adl_git::run(&mut command, measured)?)?;
    let (growth, coverage): (Growth, Coverage) =
        (dossier.get_or_default()?, dossier.require("prompt-fit")?);
    let mut showable =
        growth.files.iter().filter(|file| file.class != Class::Generated && !file.binary);
    Ok((dossier.require("prompt-fit")?, showable.all(|file| coverage.shown.contains(&file.path))))
}

fn count_by_server(url: &str, text: &str) -> Result<usize> {
    let mut curl = Command::new("curl");
    curl.args(["--fail", "--silent", "--oauth2-bearer", "test", "--json", "@-"]);
    let request = json!({"content": text}).to_string();
    let reply = adl_git::run(curl.arg(format!("{url}/tokenize")), request.as_bytes())?;
    let reply: Value = serde_json::from_slice(&reply)?;
    Ok(reply["tokens"].as_array().context("the server sent no tokens")?.len())
}
