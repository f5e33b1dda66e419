//! RSpec: a file that it is told to require writes an event for each example.

use anyhow::Result;

use super::folder::{Folder, quoted};

pub(super) fn arm(folder: &Folder) -> Result<String> {
    let hook = folder.write("rspec.rb", include_str!("hooks/rspec.rb"))?;
    let option = format!("--require {}", quoted(&hook.to_string_lossy()));
    // `~/.rspec` comes before the project's own files, but `--options` sets it aside.
    folder.prepend_in_home(".rspec", &option)?;
    Ok(format!("export SPEC_OPTS=\"${{SPEC_OPTS-}} \"{}\n", quoted(&option)))
}
