//! `adl config`

use adl_config::Setting;
use anyhow::Result;

use crate::launcher::Launcher;
use crate::{Exit, Options};

/// Longer settings push their own origin to the right, not everyone's.
const WIDEST_COLUMN: usize = 56;

pub fn print(options: &Options) -> Result<Exit> {
    let settings = Launcher::open(options)?.config.settings()?;
    if options.json {
        return crate::print_json(&settings).map(|()| Exit::Fine);
    }
    let files = settings.chunk_by(|one, other| one.file == other.file);
    let text = files.map(table).collect::<Vec<_>>().join("\n");
    adl_runner::write_stdout(&adl_text::escape::terminal(&adl_secrets::redact(&text)))?;
    Ok(Exit::Fine)
}

fn table(settings: &[Setting]) -> String {
    let assignment = |setting: &Setting| format!("{}: {}", setting.key, setting.value);
    let widths = settings.iter().map(|setting| assignment(setting).chars().count());
    let width = widths.filter(|&width| width <= WIDEST_COLUMN).max().unwrap_or(0);
    let row = |setting: &Setting| format!("  {:width$}  # {}\n", assignment(setting), setting.from);
    let file = settings.first().map_or("", |setting| setting.file);
    format!("{file}\n{}", settings.iter().map(row).collect::<String>())
}
