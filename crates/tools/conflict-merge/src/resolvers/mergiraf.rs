//! Asks mergiraf, a merger that knows syntax trees. It is under the GPL, so it is only ever run.

use std::fs;
use std::process::Command;
use std::time::Duration;

use adl_exec::subprocess::Limits;

use crate::hunks::Sides;

const LIMITS: Limits = Limits { timeout: Duration::from_secs(30), output_bytes: 16 << 20 };

/// Its merge, when it is installed and leaves no conflict.
pub fn merge(path: &str, versions: &Sides) -> Option<String> {
    let folder = tempfile::tempdir().ok()?;
    let mut command = Command::new("mergiraf");
    command.env_clear().envs(std::env::var_os("PATH").map(|path| ("PATH", path)));
    // It keeps a copy of every merge under the home folder.
    command.current_dir(&folder).env("HOME", folder.path()).env("XDG_DATA_HOME", folder.path());
    command.arg("merge").arg(format!("--path-name={path}"));
    for (name, text) in
        [("base", &versions.base), ("ours", &versions.ours), ("theirs", &versions.theirs)]
    {
        fs::write(folder.path().join(name), text).ok()?;
        command.arg(name);
    }
    let finished = adl_exec::subprocess::run_for_stdout(&mut command, b"", &LIMITS).ok()?;
    (finished.status?.success() && !finished.stdout.cut)
        .then(|| String::from_utf8(finished.stdout.bytes).ok())?
}
