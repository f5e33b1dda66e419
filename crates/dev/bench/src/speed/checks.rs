//! What `check-run` adds to a repository's own checks, and the sandbox's part of that.

use std::path::Path;

use anyhow::Result;

use super::job::{Job, medians};
use super::sample::Sample;
use super::table::{self, ms};

pub fn measure(adl: &Path, source: &Path) -> Result<()> {
    let sample = Sample::of(adl, source, 1)?;
    sample.put("home/one-check/review-evidence.yaml", "checks: {one: {command: 'true'}}");
    let dossier = Job::new(&sample, "forge-call read --branch").output()?;
    let check = Job::new(&sample, "ADL_CONFIG_DIR=~/one-check check-run")
        .reading(sample.put("dossier.json", dossier))
        .prints(r#""status":"pass""#);
    let [on, off] = ["on", "off"].map(|mode| check.clone().with([("ADL_SANDBOX", mode)]));
    // The first run makes the clone that later ones bring up to date.
    on.time()?;
    let [on, off] = medians([&on, &off])?;

    let note = format!("`check-run` with the check `true`, among {} files.", sample.files()?);
    table::heading("A check", &note, &["Sandboxed", "`ADL_SANDBOX=off`", "The sandbox adds"]);
    table::row(&[ms(on), ms(off), ms(on.saturating_sub(off))]);
    Ok(())
}
