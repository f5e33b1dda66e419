//! Ends everything that a command started: when it exits, on a signal, and when the caller dies.

use std::os::unix::process::ExitStatusExt;
use std::process::{Command, ExitStatus};
use std::sync::mpsc;
use std::thread;
use std::time::Duration;

use anyhow::Result;
use rustix::process::{Pid, Signal, WaitOptions, getppid, kill_process_group, wait};
use signal_hook::consts::{SIGCHLD, SIGHUP, SIGINT, SIGTERM};

/// A caller that is killed sends no word, so the guard looks this often.
const LOOK_FOR_PARENT: Duration = Duration::from_millis(50);

/// The command's exit status, as a shell gives it.
pub(crate) fn watch(command: &mut Command, parent: Option<i32>) -> Result<u8> {
    let parent = parent.map_or_else(getppid, Pid::from_raw);
    let mut signals = signal_hook::iterator::Signals::new([SIGCHLD, SIGHUP, SIGINT, SIGTERM])?;
    let (sender, received) = mpsc::channel();
    thread::spawn(move || signals.forever().try_for_each(|signal| sender.send(signal)));
    // A process that leaves its group, or whose parent ends, then still descends from this one.
    #[cfg(target_os = "linux")]
    rustix::process::set_child_subreaper(Some(rustix::process::getpid()))?;

    let mut child = command.spawn()?;
    let group = Pid::from_child(&child);
    let exited = loop {
        let is_told_to_end = received.recv_timeout(LOOK_FOR_PARENT).is_ok_and(|got| got != SIGCHLD);
        let exited = collect_ended(group);
        if exited.is_some() || is_told_to_end || getppid() != parent {
            break exited;
        }
    };
    // This fails only when the group is gone, or not yet made.
    let _ = kill_process_group(group, Signal::KILL);
    let status = match exited {
        Some(status) => status,
        None => child.kill().and_then(|()| child.wait())?,
    };
    #[cfg(target_os = "linux")]
    end_descendants();
    Ok(status.code().or(status.signal().map(|signal| 128 + signal)).unwrap_or(1) as u8)
}

/// Waits for the children that have ended, adopted ones too, which would else look alive to the
/// tests that stopped them. Gives the command's status if it is among them.
fn collect_ended(command: Pid) -> Option<ExitStatus> {
    while let Ok(Some((pid, status))) = wait(WaitOptions::NOHANG) {
        if pid == command {
            return Some(ExitStatus::from_raw(status.as_raw()));
        }
    }
    None
}

/// Each child that is killed hands its own children to this process, until there are none.
#[cfg(target_os = "linux")]
fn end_descendants() {
    use rustix::process::{getpid, kill_process};

    let parent_of = |pid: Pid| {
        let stat = std::fs::read(format!("/proc/{pid}/stat")).ok()?;
        // The name in brackets may hold anything; the state and the parent follow it.
        let after_name = stat.rsplit(|&byte| byte == b')').next()?;
        Pid::from_raw(str::from_utf8(after_name).ok()?.split_whitespace().nth(1)?.parse().ok()?)
    };
    while let Ok(ended) = wait(WaitOptions::NOHANG) {
        if ended.is_some() {
            continue;
        }
        let Ok(entries) = std::fs::read_dir("/proc") else { return };
        let all = entries.filter_map(|entry| entry.ok()?.file_name().to_str()?.parse().ok());
        for pid in all.filter_map(Pid::from_raw).filter(|pid| parent_of(*pid) == Some(getpid())) {
            let _ = kill_process(pid, Signal::KILL);
        }
        thread::sleep(Duration::from_millis(1));
    }
}
