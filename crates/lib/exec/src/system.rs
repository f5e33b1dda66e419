//! The parts of the operating system that every command may use.

use std::fs;
use std::os::unix::fs::MetadataExt;
use std::path::{Path, PathBuf};

use crate::sandbox::Policy;

const READ: [&str; 28] = [
    "/bin",
    "/etc",
    // Often a link to a file that the network's manager keeps.
    "/etc/resolv.conf",
    "/gnu/store",
    "/home/linuxbrew/.linuxbrew",
    "/lib",
    "/lib32",
    "/lib64",
    "/nix/store",
    "/opt",
    "/proc",
    "/run/current-system",
    "/sbin",
    "/snap",
    "/sys",
    "/usr",
    "/var/cache/fontconfig",
    "/var/lib/ca-certificates",
    "/var/lib/gems",
    // macOS.
    "/Applications",
    "/Library/Apple",
    "/Library/Developer",
    "/Library/Frameworks",
    "/Library/Java",
    "/System/Library",
    "/System/Volumes/Preboot",
    "/var/db/timezone",
    "/var/select",
];

/// Pseudo-terminals and shared memory can only be granted whole.
const WRITE: [&str; 9] = [
    "/dev/full",
    "/dev/null",
    "/dev/ptmx",
    "/dev/pts",
    "/dev/random",
    "/dev/shm",
    "/dev/tty",
    "/dev/urandom",
    "/dev/zero",
];

/// The system, less the `private` paths: a repository may well lie in `/usr/src` or `/opt`.
pub(crate) fn policy(private: &[PathBuf]) -> Policy {
    let existing = |path: &str| fs::canonicalize(path).ok();
    let mut policy =
        Policy { write: WRITE.into_iter().filter_map(existing).collect(), ..<_>::default() };
    let mut hidden = private.to_vec();
    if rustix::process::geteuid().is_root() {
        hidden.extend(existing("/etc").iter().flat_map(|etc| only_for_root(etc, 2)));
    }
    for path in READ.into_iter().filter_map(existing) {
        if !policy.may_read(&path) {
            allow_all_but(&mut policy, path, &hidden);
        }
    }
    policy
}

/// Such as `/etc/shadow` and the host's keys, which root owns and so needs no privilege to read.
fn only_for_root(folder: &Path, depth: u32) -> Vec<PathBuf> {
    let mut found = Vec::new();
    for entry in fs::read_dir(folder).into_iter().flatten().flatten() {
        match entry.metadata() {
            Ok(about) if about.mode() & 0o004 == 0 => found.push(entry.path()),
            Ok(about) if about.is_dir() && depth > 1 => {
                found.extend(only_for_root(&entry.path(), depth - 1));
            }
            _ => {}
        }
    }
    found
}

/// A policy can only allow, so a folder that holds something hidden is allowed entry by entry.
fn allow_all_but(policy: &mut Policy, path: PathBuf, hidden: &[PathBuf]) {
    if !hidden.iter().any(|hidden| hidden.starts_with(&path)) {
        policy.read.push(path);
    } else if !hidden.contains(&path) {
        let entries = fs::read_dir(&path).into_iter().flatten().flatten();
        // A rule on a link would allow its target.
        for entry in entries.filter(|entry| entry.file_type().is_ok_and(|kind| !kind.is_symlink()))
        {
            allow_all_but(policy, entry.path(), hidden);
        }
        policy.list.push(path);
    }
}

#[test]
fn a_private_folder_inside_a_system_folder_stays_hidden() {
    let system = tempfile::tempdir().unwrap();
    let [tool, project, link] =
        ["lib/tool", "src/project", "src/link"].map(|name| system.path().join(name));
    [&tool, &project].into_iter().try_for_each(fs::create_dir_all).unwrap();
    std::os::unix::fs::symlink(&project, &link).unwrap();
    let mut policy = Policy::default();
    allow_all_but(&mut policy, system.path().into(), std::slice::from_ref(&project));
    assert!(policy.may_read(&tool) && !policy.may_read(&project) && !policy.may_read(&link));
}
