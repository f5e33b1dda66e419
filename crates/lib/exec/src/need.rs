//! Whether code may run on this machine, and in which sandbox.

use adl_dossier::{Confinement, Dossier, Item, Merge, Patch};
use adl_host::{Machine, variable};
use anyhow::{Result, bail};

/// Who wrote the code that is about to run.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Author {
    User,
    ModelOrStranger,
}

impl Author {
    /// Of the candidate, or else of the branch.
    pub fn of(dossier: &Dossier) -> Result<Self> {
        let item: Item = dossier.get_or_default()?;
        let is_models_candidate = match dossier.get::<Merge>()? {
            Some(merge) => merge.used_model(),
            None => dossier.has::<Patch>(),
        };
        let is_models_branch = item.pull.as_ref().is_some_and(|pull| pull.is_the_loops());
        let is_strangers = item.is_by_stranger(&dossier.get_or_default()?);
        Ok(match is_models_candidate || is_models_branch || is_strangers {
            true => Self::ModelOrStranger,
            false => Self::User,
        })
    }
}

/// Whether a clone can be [sealed](crate::Scratch::seal) on this machine.
pub fn can_seal() -> bool {
    matches!(sandbox_for(Author::User), Ok(Some(_))) && crate::sandbox::can_go_offline()
}

/// The sandbox that this author's code gets. It is an error if it needs one and there is none.
pub fn sandbox_for(author: Author) -> Result<Option<Confinement>> {
    let is_needed = match variable("ADL_SANDBOX").map(|word| word.to_lowercase()).as_deref() {
        None | Some("on" | "1" | "true" | "yes") => {
            let has_nothing_to_lose =
                Machine::here() == Machine::HostedRunner && !adl_host::has_own_keys();
            author == Author::ModelOrStranger && !has_nothing_to_lose
        }
        Some("optional") => false,
        Some("off" | "0" | "false" | "no") => return Ok(None),
        Some(other) => bail!("ADL_SANDBOX is `{other}`; it takes on, optional or off"),
    };
    match crate::sandbox::probe() {
        Err(why) if is_needed => bail!(
            "code that a model or a stranger wrote runs only in a sandbox, and there is none here: {why:#}\n  \
             help: to let it read and change all that you can, pass --no-sandbox, or set ADL_SANDBOX=off for this machine"
        ),
        probed => Ok(probed.ok()),
    }
}
