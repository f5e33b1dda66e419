//! Whose words give permission, and what they name. `docs/permissions.md` has the rules.

mod names;
mod texts;
mod visible;

use adl_dossier::{Dossier, Malformed, Permission, Plan, Rulings, State, TrustedText};

pub use names::{allow_command, command_names, covers_path, file_count, files, shell_word};
pub use texts::{comments, holds_quote, new_suggestions, trusted_texts};
pub use visible::visible;

/// Every permission that a new patch has: from `Allow:` lines in `texts`, from `/adl allow`, and
/// from the `permission` task.
pub fn given(dossier: &Dossier, texts: &[TrustedText]) -> Result<Vec<Permission>, Malformed> {
    let mut given = Vec::new();
    for TrustedText { source, text } in texts {
        let source = format!("an Allow line in {source}");
        given.extend(names::allowed(text).iter().map(|name| Permission::new(name, &source)));
    }
    given.extend(dossier.get_or_default::<State>()?.allowed);
    given.extend(dossier.get_or_default::<Plan>()?.kept.into_iter().flat_map(|kept| kept.granted));
    given.extend(dossier.get_or_default::<Rulings>()?.granted);
    Ok(given)
}

/// The source of what a person allowed with a command.
pub fn by_command(login: &str) -> String {
    format!("the command /adl allow by {login}")
}
