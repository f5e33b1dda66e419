//! The command line.

use clap::{Parser, ValueEnum};

/// Check a diff against the guardrails: protected paths, lost code and tests, broken syntax,
/// invented imports, secrets and more
#[derive(Parser)]
#[command(
    name = "guardrail-check",
    after_help = "Example:\n  git diff main | guardrail-check --allow parseLegacy --jq '.guardrails.findings'"
)]
pub struct Tool {
    /// Whose change this is
    #[arg(long, value_enum, ignore_case = true, default_value_t = Profile::Write)]
    pub(crate) profile: Profile,
    /// What a person asked for; a function that it names may change its signature
    #[arg(long, value_name = "TEXT", allow_hyphen_values = true)]
    pub(crate) intent: Vec<String>,
    /// Allow what would be refused of this file, folder, function or test, or `N files`
    #[arg(long, value_name = "NAME", allow_hyphen_values = true)]
    pub(crate) allow: Vec<String>,
    /// Do not end the pass: add `refusal` for the `permission` task, and be run again after it
    #[arg(long)]
    pub(crate) ask: bool,
    /// Use no repository, and report what that leaves unchecked as skipped
    #[arg(long)]
    pub(crate) diff_only: bool,
}

#[derive(Clone, Copy, PartialEq, Eq, ValueEnum)]
pub(crate) enum Profile {
    /// A machine's patch: every rule refuses
    Write,
    /// Anyone's pull request: what cannot be right blocks, and the rest warns
    Review,
}
