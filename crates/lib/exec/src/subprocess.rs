//! Runs someone else's command: in its own process group, under a timeout, with bounded output.

use std::io::{self, Read, Write};
use std::os::unix::process::CommandExt;
use std::process::{Command, ExitStatus, Stdio};
use std::sync::mpsc;
use std::sync::{Arc, Mutex, MutexGuard, Once, PoisonError};
use std::thread;
use std::time::{Duration, Instant};

use rustix::process::{Pid, Signal, kill_process_group};

use crate::signals::{Afterwards, on_interrupt};

/// How long to wait for output from a process that left the group and kept the pipe.
const LAST_OUTPUT: Duration = Duration::from_millis(500);

const TIME_TO_END: Duration = Duration::from_secs(30);

/// How a command line is run, less the line itself.
pub const SHELL: [&str; 4] = ["bash", "-o", "pipefail", "-c"];

static GROUPS: Mutex<Vec<Pid>> = Mutex::new(Vec::new());

pub struct Limits {
    pub timeout: Duration,
    /// Of each stream, only the last this many bytes are kept.
    pub output_bytes: usize,
}

pub struct Finished {
    /// `None` when it timed out.
    pub status: Option<ExitStatus>,
    pub stdout: Captured,
    pub stderr: Captured,
    pub took: Duration,
}

#[derive(Default)]
pub struct Captured {
    pub bytes: Vec<u8>,
    /// The start was dropped.
    pub cut: bool,
}

impl Captured {
    pub fn text(&self) -> String {
        String::from_utf8_lossy(&self.bytes).into_owned()
    }

    /// Asking for none with `NO_COLOR` would fail the suites that test their own colours.
    pub fn without_colours(&self) -> String {
        anstream::adapter::strip_str(&self.text()).to_string()
    }
}

/// A command line as the user wrote it in config or the environment.
pub fn shell(script: &str) -> Command {
    let mut command = Command::new(SHELL[0]);
    command.args(&SHELL[1..]).arg(script);
    command
}

/// Runs `adl-sandbox` with `input` on its stdin. On a timeout it is asked to end, since it then has
/// to end all that it started.
pub fn run_guard(command: &mut Command, input: &[u8], limits: &Limits) -> io::Result<Finished> {
    supervise(command, input, limits, Kind::Guard)
}

/// Runs a program whose stdout is of use only whole. Its process group ends with it, on a timeout,
/// once the output is too long, and when this process is interrupted.
pub fn run_for_stdout(
    command: &mut Command,
    input: &[u8],
    limits: &Limits,
) -> io::Result<Finished> {
    supervise(command, input, limits, Kind::Filter)
}

#[derive(Clone, Copy, PartialEq)]
enum Kind {
    Guard,
    Filter,
}

fn supervise(
    command: &mut Command,
    input: &[u8],
    limits: &Limits,
    kind: Kind,
) -> io::Result<Finished> {
    // A guard notices by itself that this process has ended.
    let is_filter = kind == Kind::Filter;
    if is_filter {
        end_groups_on_interrupt();
    }
    let started = Instant::now();
    command.stdin(Stdio::piped()).stdout(Stdio::piped()).stderr(Stdio::piped()).process_group(0);
    let mut groups = lock(&GROUPS);
    let mut child = command.spawn()?;
    let group = Pid::from_child(&child);
    groups.extend(is_filter.then_some(group));
    drop(groups);

    let (stdin, input) = (child.stdin.take(), input.to_vec());
    // A command may well exit without reading its input.
    thread::spawn(move || stdin.map(|mut stdin| stdin.write_all(&input)));
    let ended_when_full = is_filter.then_some(group);
    let stdout = Capture::start(child.stdout.take(), limits.output_bytes, ended_when_full);
    let stderr = Capture::start(child.stderr.take(), limits.output_bytes, None);
    let (exited, exit) = mpsc::channel();
    thread::spawn(move || exited.send(child.wait()));

    let status = exit.recv_timeout(limits.timeout).ok();
    if status.is_none() && !is_filter && kill_process_group(group, Signal::TERM).is_ok() {
        let _ = exit.recv_timeout(TIME_TO_END);
    }
    // This fails only when the group is already gone.
    let _ = kill_process_group(group, Signal::KILL);
    lock(&GROUPS).retain(|other| *other != group);
    let (stdout, stderr) = (stdout.finish(), stderr.finish());
    Ok(Finished { status: status.transpose()?, stdout, stderr, took: started.elapsed() })
}

struct Capture {
    kept: Arc<Mutex<Captured>>,
    ended: mpsc::Receiver<()>,
    limit: usize,
}

impl Capture {
    fn start(
        stream: Option<impl Read + Send + 'static>,
        limit: usize,
        ended_when_full: Option<Pid>,
    ) -> Self {
        let kept = Arc::new(Mutex::new(Captured::default()));
        let (end, ended) = mpsc::channel();
        let shared = Arc::clone(&kept);
        thread::spawn(move || {
            let (mut stream, mut chunk) = (stream?, [0; 1 << 14]);
            while let Ok(length @ 1..) = stream.read(&mut chunk) {
                let mut kept = lock(&shared);
                kept.bytes.extend_from_slice(&chunk[..length]);
                if let Some(group) = ended_when_full.filter(|_| kept.bytes.len() > limit) {
                    let _ = kill_process_group(group, Signal::KILL);
                    break;
                }
                if kept.bytes.len() > limit.saturating_mul(2) {
                    keep_last(&mut kept, limit);
                }
            }
            end.send(()).ok()
        });
        Self { kept, ended, limit }
    }

    fn finish(self) -> Captured {
        let _ = self.ended.recv_timeout(LAST_OUTPUT);
        let mut kept = std::mem::take(&mut *lock(&self.kept));
        keep_last(&mut kept, self.limit);
        kept
    }
}

fn keep_last(kept: &mut Captured, limit: usize) {
    let extra = kept.bytes.len().saturating_sub(limit);
    kept.bytes.drain(..extra);
    kept.cut |= extra > 0;
}

/// Ctrl-C reaches only the terminal's own process group, so it is passed on by hand.
fn end_groups_on_interrupt() {
    static ONCE: Once = Once::new();
    ONCE.call_once(|| {
        on_interrupt(|_| {
            let groups = lock(&GROUPS);
            for group in groups.iter() {
                let _ = kill_process_group(*group, Signal::KILL);
            }
            // The list stays locked, so that no other command starts before this process ends.
            std::mem::forget(groups);
            Afterwards::End
        });
    });
}

fn lock<T>(mutex: &Mutex<T>) -> MutexGuard<'_, T> {
    mutex.lock().unwrap_or_else(PoisonError::into_inner)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn keeps_the_end_of_both_streams() {
        let limits = Limits { timeout: Duration::from_secs(60), output_bytes: 4 };
        let done =
            run_guard(&mut shell("cat; echo no >&2; exit 3"), b"0123456789", &limits).unwrap();
        assert_eq!(done.status.and_then(|status| status.code()), Some(3));
        assert_eq!((done.stdout.text().as_str(), done.stdout.cut), ("6789", true));
        assert_eq!((done.stderr.text().as_str(), done.stderr.cut), ("no\n", false));
    }

    #[test]
    fn a_timeout_has_no_status() {
        let limits = Limits { timeout: Duration::from_millis(50), output_bytes: 99 };
        assert!(
            run_for_stdout(&mut shell("sleep 600 & sleep 600"), b"", &limits)
                .unwrap()
                .status
                .is_none()
        );
    }
}
