//! The arguments that `adl` and `forge-call` both take.

use std::path::PathBuf;

use adl_dossier::ForgeKind;
use anyhow::{Result, anyhow};
use clap::{Args, ValueEnum};

/// `--forge`, else `ADL_FORGE`, else GitHub inside Actions, else the local forge.
pub fn chosen_forge(flag: Option<ForgeKind>) -> Result<ForgeKind> {
    match (flag, crate::variable("ADL_FORGE")) {
        (Some(forge), _) => Ok(forge),
        (None, Some(name)) => ForgeKind::from_str(&name, true)
            .map_err(|_| anyhow!("ADL_FORGE is `{name}`; set it to local or github")),
        (None, None) if crate::in_workflow() => Ok(ForgeKind::Github),
        (None, None) => Ok(ForgeKind::Local),
    }
}

#[derive(Args)]
#[group(multiple = false)]
pub struct Body {
    /// The text below the title
    #[arg(long, value_name = "TEXT", allow_hyphen_values = true)]
    pub body: Option<String>,
    /// Take the body from a file, or from stdin for `-`
    #[arg(long, value_name = "FILE")]
    pub body_file: Option<PathBuf>,
}

/// GitHub's numbers fit in 31 bits, and people write them with or without `#`.
pub fn number(text: &str) -> Result<u64, &'static str> {
    let parsed = text.trim().trim_start_matches('#').parse::<i32>().ok();
    let positive = parsed.and_then(|number| u64::try_from(number).ok()).filter(|&n| n > 0);
    positive.ok_or("expected the number of an issue or a pull request")
}
