//! Lets a person change an item's text in the editor that git would use.

use std::fs;
use std::io::{self, IsTerminal};
use std::process::Command;

use adl_dossier::Item;
use anyhow::{Context, Result, ensure};

use crate::launcher::Launcher;

/// The first line is the title and the rest the body. Returns `forge-call edit`'s options.
pub fn edit(launcher: &Launcher, item: &Item) -> Result<Vec<String>> {
    let is_set = ["GIT_EDITOR", "VISUAL", "EDITOR"].map(adl_events::variable);
    ensure!(
        io::stdin().is_terminal() || is_set.iter().any(Option::is_some),
        "there is no terminal for an editor\n  help: pass --title, --body or --body-file"
    );
    let editor = launcher.repo.text(["var", "GIT_EDITOR"])?;
    // Kept outside the temporary folder, so that text which the forge refuses is not lost.
    fs::create_dir_all(&launcher.state_dir)?;
    let file = launcher.state_dir.join("EDIT_ITEM.md");
    fs::write(&file, format!("{}\n\n{}\n", item.title, item.body))?;
    let mut command = Command::new("sh");
    let status = command.args(["-c", &format!("{editor} \"$1\""), "sh"]).arg(&file).status()?;
    ensure!(status.success(), "the editor `{editor}` failed, so #{} is as it was", item.number);

    let text =
        fs::read_to_string(&file).with_context(|| format!("cannot read {}", file.display()))?;
    let text = text.trim_start_matches('\u{feff}').trim_start();
    let (title, body) = text.split_once('\n').unwrap_or((text, ""));
    let body = body.trim_start_matches(['\r', '\n']);
    Ok(vec![format!("--title={title}"), format!("--body={body}")])
}
