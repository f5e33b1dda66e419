//! Ctrl-C and its kin end the running script first, so that `adl` can tidy up after it.

use std::fmt;
use std::io::{self, IsTerminal};
use std::os::unix::process::CommandExt;
use std::process::{Child, Command};
use std::sync::atomic::{AtomicI32, Ordering::SeqCst};
use std::sync::{Mutex, MutexGuard, Once, PoisonError};

use adl_exec::signals::{Afterwards, on_interrupt};
use rustix::process::{Pid, Signal, kill_process, kill_process_group};

static CAUGHT: AtomicI32 = AtomicI32::new(0);
static RUNNING: Mutex<Vec<Pid>> = Mutex::new(Vec::new());

#[derive(Debug)]
pub struct Interrupted(i32);

impl Interrupted {
    pub fn status(&self) -> u8 {
        128 + self.0 as u8
    }
}

impl fmt::Display for Interrupted {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str("interrupted; your files are untouched, and the same command resumes")
    }
}

impl std::error::Error for Interrupted {}

/// Stops passing signals on to a script when it is dropped.
pub struct Watch(Pid);

impl Drop for Watch {
    fn drop(&mut self) {
        running().retain(|script| *script != self.0);
    }
}

pub fn spawn(script: &mut Command) -> io::Result<(Child, Watch)> {
    static LISTEN: Once = Once::new();
    LISTEN.call_once(|| on_interrupt(end_script));
    // A terminal signals its whole group by itself, and git may need it to ask for a passphrase.
    if !io::stderr().is_terminal() {
        script.process_group(0);
    }
    let child = script.spawn()?;
    let script = Pid::from_child(&child);
    running().push(script);
    Ok((child, Watch(script)))
}

pub fn check() -> Result<(), Interrupted> {
    match CAUGHT.load(SeqCst) {
        0 => Ok(()),
        signal => Err(Interrupted(signal)),
    }
}

fn running() -> MutexGuard<'static, Vec<Pid>> {
    RUNNING.lock().unwrap_or_else(PoisonError::into_inner)
}

/// A second signal ends `adl` too, without tidying up.
fn end_script(signal: i32) -> Afterwards {
    let is_first = CAUGHT.swap(signal, SeqCst) == 0;
    for &script in running().iter() {
        // Both fail only when the script has ended already.
        let _ = kill_process_group(script, Signal::TERM)
            .or_else(|_| kill_process(script, Signal::TERM));
    }
    if is_first { Afterwards::GoOn } else { Afterwards::End }
}
