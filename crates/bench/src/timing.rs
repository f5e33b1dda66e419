//! Times one command against another.

use std::fs::File;
use std::path::Path;
use std::process::{Command, Stdio};
use std::time::{Duration, Instant};

use anyhow::{Result, ensure};

const RUNS: usize = 21;

/// The commands take turns, so that a busy machine slows both alike.
pub fn median_times(
    mut commands: [&mut Command; 2],
    input: &Path,
    folder: &Path,
) -> Result<[Duration; 2]> {
    let mut times = [const { Vec::new() }; 2];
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
