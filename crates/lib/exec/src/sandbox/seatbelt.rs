//! macOS: the policy as a Seatbelt profile for `sandbox-exec`.
#![cfg_attr(target_os = "linux", expect(dead_code, reason = "only the profile is tested there"))]

use std::ffi::{OsStr, OsString};
use std::process::Command;

use adl_dossier::{Confinement, Protection};
use anyhow::{Context, Result, ensure};

use crate::sandbox::Policy;

/// The services are those for users, logs, names and time zones; not the keychain.
const BASE: &str = r#"(version 1)
(deny default)
(allow process-exec process-fork sysctl-read file-read-metadata pseudo-tty)
(allow ipc-posix-sem ipc-posix-shm system-socket user-preference-read)
(allow signal process-info* (target same-sandbox))
(allow file-read-data (literal "/"))
(allow file-read* file-write* file-ioctl (regex #"^/dev/(ttys[0-9]+|fd/[0-9]+)$"))
(allow mach-lookup
  (global-name "com.apple.FSEvents")
  (global-name "com.apple.SystemConfiguration.DNSConfiguration")
  (global-name "com.apple.SystemConfiguration.configd")
  (global-name "com.apple.bsd.dirhelper")
  (global-name "com.apple.logd")
  (global-name "com.apple.system.logger")
  (global-name "com.apple.system.notification_center")
  (global-name "com.apple.system.opendirectoryd.libinfo")
  (global-name "com.apple.system.opendirectoryd.membership"))
"#;

/// The service that checks certificates fetches addresses that they name.
const NETWORK: &str = r#"(allow network-bind network-inbound (local ip "*:*"))
(allow network-outbound (remote ip "*:*") (literal "/private/var/run/mDNSResponder"))
(allow mach-lookup (global-name "com.apple.trustd.agent"))
"#;

pub(crate) fn confined(policy: &Policy, program: &OsStr) -> Result<Command> {
    let mut command = Command::new("/usr/bin/sandbox-exec");
    command.args(arguments(policy)).arg(program);
    Ok(command)
}

/// What this machine enforces, found by trying. The error says why nothing.
pub fn probe() -> Result<Confinement> {
    let policy =
        Policy { read: ["/bin", "/usr", "/System"].map(Into::into).into(), ..<_>::default() };
    let mut trial = confined(&policy, "/bin/sh".as_ref())?;
    trial.args(["-c", "! /bin/cat /private/etc/hosts"]).current_dir("/");
    let ended = trial.output().context("cannot start sandbox-exec")?;
    let said = String::from_utf8_lossy(&ended.stderr);
    ensure!(ended.status.success(), "sandbox-exec does not work here: {}", said.trim());
    let enforced = vec![
        Protection::Files,
        Protection::Truncation,
        Protection::Signals,
        Protection::UnixSockets,
    ];
    Ok(Confinement { by: "Seatbelt".into(), enforced })
}

/// The profile denies all that it does not allow, the network included.
pub fn can_go_offline() -> bool {
    probe().is_ok()
}

/// Paths are passed as parameters, so that no name can be read as part of the profile.
fn arguments(policy: &Policy) -> Vec<OsString> {
    let rules = [
        (&policy.list, "file-read-data", "literal"),
        (&policy.read, "file-read* file-map-executable", "subpath"),
        (&policy.write, "file*", "subpath"),
    ];
    let (mut profile, mut arguments) = (BASE.to_owned(), Vec::new());
    for (paths, access, extent) in rules {
        for path in paths {
            let name = format!("P{}", arguments.len());
            profile += &format!("(allow {access} ({extent} (param \"{name}\")))\n");
            let mut parameter = OsString::from(format!("-D{name}="));
            parameter.push(path);
            arguments.push(parameter);
        }
    }
    if !policy.offline {
        profile += NETWORK;
    }
    if policy.unix_sockets {
        profile += "(allow network*)\n";
    }
    arguments.extend(["-p".into(), profile.into()]);
    arguments
}

#[test]
fn a_path_is_a_parameter_and_never_part_of_the_profile() {
    let hostile = "/a \"))(allow default)";
    let policy =
        Policy { read: vec!["/usr".into()], write: vec![hostile.into()], ..<_>::default() };
    let arguments = arguments(&policy);
    assert_eq!(arguments[..3], ["-DP0=/usr", &format!("-DP1={hostile}"), "-p"]);
    let rules = "(allow file-read* file-map-executable (subpath (param \"P0\")))\n\
                 (allow file* (subpath (param \"P1\")))\n";
    assert_eq!(arguments[3], *format!("{BASE}{rules}{NETWORK}"));
}
