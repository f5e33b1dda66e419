//! Lets a person change an item's text in the editor that git would use.

use std::fs;
use std::io::{self, IsTerminal};
use std::path::Path;
use std::process::Command;

use adl_dossier::Item;
use anyhow::{Result, ensure};

use crate::files;
use crate::launcher::Launcher;

/// Has the title, on the first line, and the body edited in `file`, and returns them.
pub fn edit(launcher: &Launcher, item: &Item, file: &Path) -> Result<(String, String)> {
    let is_set = ["GIT_EDITOR", "VISUAL", "EDITOR"].map(adl_host::variable);
    ensure!(
        io::stdin().is_terminal() || is_set.iter().any(Option::is_some),
        "there is no terminal for an editor\n  help: pass --title, --body or --body-file"
    );
    let editor = launcher.repo.text(["var", "GIT_EDITOR"])?;
    // A file that is still there holds an edit that was refused or cut short.
    if file.exists() {
        crate::tell(format!(
            "Resuming the edit in {}; delete that file to start afresh.",
            file.display()
        ));
    } else {
        fs::create_dir_all(&launcher.state_dir)?;
        files::replace(file, &format!("{}\n\n{}\n", item.title, item.body))?;
    }
    let mut command = Command::new("sh");
    let status = command.args(["-c", &format!("{editor} \"$1\""), "sh"]).arg(file).status()?;
    ensure!(status.success(), "the editor `{editor}` failed, so #{} is as it was", item.number);

    let text = files::read_text(file)?;
    let (title, body) = text.trim_start().split_once('\n').unwrap_or((&text, ""));
    Ok((title.into(), body.trim_start_matches(['\r', '\n']).into()))
}
