//! Runs the binaries that were built beside this one.

use std::fs::File;
use std::path::Path;
use std::process::{Command, Stdio};
use std::time::{Duration, Instant};

use anyhow::{Result, ensure};

const RUNS: usize = 21;

pub fn command(name: &str) -> Result<Command> {
    let path = std::env::current_exe()?.with_file_name(name);
    ensure!(path.exists(), "{} is missing; build it with the same profile", path.display());
    Ok(Command::new(path))
}

/// The commands take turns, so that a busy machine slows both alike.
pub fn median_times<const N: usize>(
    mut commands: [&mut Command; N],
    input: &Path,
    folder: &Path,
) -> Result<[Duration; N]> {
    let mut times = [const { Vec::new() }; N];
    for _ in 0..RUNS {
        for (command, times) in commands.iter_mut().zip(&mut times) {
            command
                .current_dir(folder)
                .stdin(File::open(input)?)
                .stdout(Stdio::null())
                .stderr(Stdio::null());
            let started = Instant::now();
            ensure!(command.status()?.success(), "{command:?} failed");
            times.push(started.elapsed());
        }
    }
    Ok(times.map(|mut times| *times.select_nth_unstable(RUNS / 2).1))
}
