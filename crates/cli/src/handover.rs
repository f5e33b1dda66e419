//! Carries a dossier from one job to the next.
//!
//! What is uploaded has its secrets redacted, and a gate must not judge redacted code. So the
//! diffs do not travel: the receiver works them out again from git.

use std::io::{self, IsTerminal};
use std::path::Path;

use adl_dossier::{Dossier, Item, Patch, Range, Section, Stop, StopCode, StopKind};
use anyhow::{Context, Result, bail, ensure};

use crate::launcher::Launcher;

pub fn send(launcher: &Launcher, mut dossier: Dossier) -> Result<()> {
    dossier.take_raw("diff");
    if let Some(patch) = dossier.get::<Patch>()? {
        let text = String::from_utf8_lossy(&patch.diff.0);
        // Nothing can be redacted inside a bundle.
        if !adl_secrets::holds_key(&text) {
            let bundled = through_patch_build(launcher, &dossier, &["--bundle"]);
            keep_failure(&mut dossier, bundled.map(Some))?;
        }
    }
    crate::print_json(&dossier)
}

pub fn receive(launcher: &Launcher) -> Result<Dossier> {
    ensure!(!io::stdin().is_terminal(), "this phase reads the last one's dossier on stdin");
    let bytes = adl_runner::read_file(Path::new("/dev/stdin"))?;
    ensure!(!bytes.is_empty(), "the last phase left no dossier, so it has failed");
    let mut dossier = Dossier::parse(&bytes)?;
    let restored = restore(launcher, &mut dossier);
    keep_failure(&mut dossier, restored)?;
    Ok(dossier)
}

fn restore(launcher: &Launcher, dossier: &mut Dossier) -> Result<Option<Patch>> {
    let Some(range) = dossier.get::<Range>()? else { return Ok(None) };
    if launcher.on_github() {
        let mut request = Dossier::default();
        copy::<Item>(dossier, &mut request);
        copy::<Range>(dossier, &mut request);
        succeeded(&launcher.capture("forge-call", &["fetch"], Some(&request))?)?;
    }
    if let (Some(_), Some(base)) = (dossier.get_or_default::<Item>()?.pull, &range.base) {
        dossier.set_diff(launcher.repo.diff(base, &range.head)?);
    }
    if dossier.get::<Patch>()?.is_none_or(|patch| patch.bundle.is_none()) {
        return Ok(None);
    }
    let file = launcher.write_temporary("received.json", serde_json::to_vec(dossier)?)?;
    through_patch_build(launcher, dossier, &["--adopt", &file.to_string_lossy()]).map(Some)
}

/// The tool sees no `stop` or `again`, which would make it do nothing.
fn through_patch_build(launcher: &Launcher, dossier: &Dossier, args: &[&str]) -> Result<Patch> {
    let mut request = Dossier::default();
    copy::<Range>(dossier, &mut request);
    copy::<Patch>(dossier, &mut request);
    let answer = succeeded(&launcher.capture("patch-build", args, Some(&request))?)?;
    answer.get()?.context("patch-build dropped the candidate")
}

fn copy<T: Section>(from: &Dossier, to: &mut Dossier) {
    if let Some(json) = from.raw(T::KEY) {
        to.set_raw(T::KEY, json.to_owned());
    }
}

fn succeeded(output: &[u8]) -> Result<Dossier> {
    let dossier = Dossier::parse(output)?;
    match dossier.get::<Stop>()? {
        Some(stop) => bail!(stop.reason),
        None => Ok(dossier),
    }
}

/// A failure here must still reach the thread, so it becomes the dossier's `stop`.
fn keep_failure(dossier: &mut Dossier, result: Result<Option<Patch>>) -> Result<()> {
    match result {
        Ok(Some(patch)) => dossier.set(&patch),
        Err(error) if !dossier.has::<Stop>() => {
            dossier.remove::<adl_dossier::Again>();
            dossier.set(&Stop::new(StopKind::Error, StopCode::Failed, format!("{error:#}")));
        }
        _ => {}
    }
    Ok(())
}
