//! Landlock for files and signals, and seccomp for the ways around it. Both bind the calling thread
//! and all that it starts.

use std::collections::BTreeMap;
use std::ffi::OsStr;
use std::os::unix::net::UnixDatagram;
use std::process::Command;

use adl_dossier::{Confinement, Protection};
use anyhow::{Result, bail, ensure};
use landlock::{
    ABI, Access, AccessFs, BitFlags, LandlockStatus, Ruleset, RulesetAttr, RulesetCreatedAttr,
    Scope, path_beneath_rules,
};
use rustix::thread::{CapabilitySet, CapabilitySets, set_capabilities};
use seccompiler::SeccompCmpArgLen::Dword;
use seccompiler::SeccompCmpOp::{Eq, MaskedEq, Ne};
use seccompiler::{BpfProgram, SeccompAction, SeccompCondition, SeccompFilter, SeccompRule};

use crate::sandbox::Policy;

/// The first Landlock that can tell a socket file outside from the command's own. Its rights are
/// asked for, and an older kernel enforces those that it knows.
const KNOWS_SOCKETS: ABI = ABI::V9;
/// The bits of a socket's type that are not flags.
const SOCKET_TYPE: u64 = 0xf;
/// On x86-64, each system call has a second number with this bit set.
const X32: i64 = 0x4000_0000;

/// Confines this process, which is about to become the program.
pub(crate) fn confined(policy: &Policy, program: &OsStr) -> Result<Command> {
    confine(policy)?;
    Ok(Command::new(program))
}

/// What this machine enforces, found by confining a thread and trying. The error says why nothing.
pub fn probe() -> Result<Confinement> {
    let trial = std::thread::spawn(|| {
        let abi = confine(&Policy::default())?;
        ensure!(std::fs::read_dir("/").is_err(), "Landlock was accepted and does not work");
        let protections = [
            (Protection::Files, true),
            (Protection::Truncation, abi >= ABI::V3),
            (Protection::Signals, abi >= ABI::V6),
            (Protection::UnixSockets, abi >= KNOWS_SOCKETS || UnixDatagram::unbound().is_err()),
            (Protection::Leftovers, true),
        ];
        let enforced = protections.into_iter().filter_map(|(one, holds)| holds.then_some(one));
        Ok(Confinement { by: format!("Landlock ABI {abi}"), enforced: enforced.collect() })
    });
    trial.join().unwrap_or_else(|_| bail!("trying Landlock failed"))
}

/// Whether a policy can forbid the network here, found by trying in a thread.
pub fn can_go_offline() -> bool {
    let trial = std::thread::spawn(|| {
        let is_refused = |error: std::io::Error| error.raw_os_error() == Some(libc::ENETDOWN);
        confine(&Policy { offline: true, ..Policy::default() }).is_ok()
            && std::net::UdpSocket::bind("127.0.0.1:0").is_err_and(is_refused)
    });
    trial.join().unwrap_or(false)
}

fn confine(policy: &Policy) -> Result<ABI> {
    let (mut rights, mut scope) =
        (AccessFs::from_all(KNOWS_SOCKETS), BitFlags::from(Scope::Signal));
    match policy.unix_sockets {
        true => rights.remove(AccessFs::ResolveUnix),
        false => scope.insert(Scope::AbstractUnixSocket),
    }
    let status = Ruleset::default()
        .handle_access(rights)?
        .scope(scope)?
        .create()?
        .add_rules(path_beneath_rules(&policy.list, AccessFs::ReadDir))?
        .add_rules(path_beneath_rules(&policy.read, AccessFs::from_read(KNOWS_SOCKETS)))?
        .add_rules(path_beneath_rules(&policy.write, rights))?
        .restrict_self()?;
    let abi = match status.landlock {
        LandlockStatus::Available { effective_abi, .. } => effective_abi,
        LandlockStatus::NotEnabled => bail!("the kernel was started without Landlock"),
        LandlockStatus::NotImplemented => bail!("the kernel or the container has no Landlock"),
    };
    // Root could else read other processes' environments. No program can win them back.
    let none = CapabilitySet::empty();
    set_capabilities(None, CapabilitySets { effective: none, permitted: none, inheritable: none })?;
    // If this fails, files are confined all the same, and the probe reports that sockets are not.
    let refused = refuse_system_calls(policy.unix_sockets || abi >= KNOWS_SOCKETS);
    if policy.offline {
        refused?;
        let is_not_unix = SeccompCondition::new(0, Dword, Ne, libc::AF_UNIX as u64)?;
        let sockets = [(libc::SYS_socket, vec![SeccompRule::new(vec![is_not_unix])?])];
        refuse(sockets.into(), libc::ENETDOWN)?;
    }
    Ok(abi)
}

/// An older Landlock lets a process connect to any socket file, such as Docker's or the session bus.
fn refuse_system_calls(may_make_unix_sockets: bool) -> Result<()> {
    let is = |index, value: u64| SeccompCondition::new(index, Dword, Eq, value);
    let family = |family: i32| SeccompRule::new(vec![is(0, family as u64)?]);
    let of_type = |kind: i32| {
        let condition = SeccompCondition::new(1, Dword, MaskedEq(SOCKET_TYPE), kind as u64)?;
        SeccompRule::new(vec![condition])
    };
    let mut sockets = BTreeMap::from([(libc::SYS_socket, vec![family(libc::AF_VSOCK)?])]);
    if !may_make_unix_sockets {
        sockets.entry(libc::SYS_socket).or_default().push(family(libc::AF_UNIX)?);
        // One of a datagram pair can still send to any address.
        let datagrams = vec![of_type(libc::SOCK_DGRAM)?, of_type(libc::SOCK_RAW)?];
        sockets.insert(libc::SYS_socketpair, datagrams);
    }
    // Hardly anything else gives this error, so a failure can be traced to the sandbox.
    refuse(sockets, libc::ESOCKTNOSUPPORT)?;
    // io_uring makes sockets without a system call, and the keyring holds the user's logins.
    let others =
        [libc::SYS_io_uring_setup, libc::SYS_keyctl, libc::SYS_add_key, libc::SYS_request_key];
    refuse(others.into_iter().map(|call| (call, Vec::new())).collect(), libc::ENOSYS)
}

fn refuse(mut calls: BTreeMap<i64, Vec<SeccompRule>>, error: i32) -> Result<()> {
    if cfg!(target_arch = "x86_64") {
        calls.extend(calls.clone().into_iter().map(|(call, rules)| (call | X32, rules)));
    }
    let (refusal, machine) = (SeccompAction::Errno(error as u32), std::env::consts::ARCH);
    let filter = SeccompFilter::new(calls, SeccompAction::Allow, refusal, machine.try_into()?)?;
    Ok(seccompiler::apply_filter(&BpfProgram::try_from(filter)?)?)
}

#[test]
fn an_older_kernel_allows_no_unix_socket_but_a_connected_pair() {
    let refused = std::thread::spawn(|| {
        refuse_system_calls(false).unwrap();
        std::os::unix::net::UnixStream::pair().unwrap();
        std::net::TcpListener::bind("127.0.0.1:0").unwrap();
        [UnixDatagram::unbound().err(), UnixDatagram::pair().err()]
            .map(|error| error?.raw_os_error())
    });
    assert_eq!(refused.join().unwrap(), [Some(libc::ESOCKTNOSUPPORT); 2]);
}
