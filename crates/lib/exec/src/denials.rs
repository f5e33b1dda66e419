//! Reads from a failed command's output what the sandbox kept from it. The kernel tells only root,
//! so each path that the output names is held against the policy.

use std::collections::BTreeSet;
use std::os::unix::fs::FileTypeExt;
use std::path::{Path, PathBuf};
use std::sync::LazyLock;

use crate::sandbox::Policy;
use adl_dossier::Denial;
use regex::Regex;
use rustix::fs::{Access, access};

use crate::environment::Variables;

const MOST: usize = 5;
/// Some tools name the path a few lines above the cause.
const LINES_ABOVE: usize = 3;

fn pattern(source: &str) -> Regex {
    Regex::new(source).expect("a valid pattern")
}

static REFUSED: LazyLock<Regex> = LazyLock::new(|| {
    pattern(r"(?i-u)permission ?denied|access ?denied|EACCES|EPERM|operation not permitted")
});
static NO_SOCKET: LazyLock<Regex> =
    LazyLock::new(|| pattern(r"(?i-u)socket type not supported|ESOCKTNOSUPPORT"));
static PATH: LazyLock<Regex> = LazyLock::new(|| {
    pattern(r#"['"`‘](/[^'"`’]+)['"`’]|(?:^|[ \t(=\[]|unix://)(/[^ \t:,;'")\]]+)"#)
});

pub(crate) struct Limits<'a> {
    /// `None` when the command ran unconfined.
    pub policy: Option<&'a Policy>,
    pub variables: &'a Variables,
    pub private_home: &'a Path,
    pub users_home: &'a Path,
}

impl Limits<'_> {
    /// What the command tried and was refused.
    pub fn refused(&self, output: &str) -> Vec<Denial> {
        let Some(policy) = self.policy else { return Vec::new() };
        let lines: Vec<&str> = output.lines().collect();
        let mut found = BTreeSet::new();
        for (index, line) in lines.iter().enumerate().filter(|(_, line)| REFUSED.is_match(line)) {
            let denial = match paths(line).last() {
                Some(_) => paths(line).filter_map(|path| self.denial(policy, path)).last(),
                // Above it may be a stack trace, whose files are readable and not the cause.
                None => lines[index.saturating_sub(LINES_ABOVE)..index]
                    .iter()
                    .flat_map(|line| paths(line))
                    .filter(|path| !policy.may_read(path))
                    .filter_map(|path| self.denial(policy, path))
                    .last(),
            };
            found.extend(denial);
        }
        found.extend(
            (!policy.unix_sockets && NO_SOCKET.is_match(output)).then_some(Denial::UnixSockets),
        );
        found.into_iter().take(MOST).collect()
    }

    /// The user's variables and home files that the output names and the command did not get.
    pub fn missed(&self, output: &str) -> Vec<Denial> {
        let words: BTreeSet<&str> =
            output.split(|c: char| !c.is_ascii_alphanumeric() && c != '_').collect();
        let withheld = std::env::vars_os()
            .filter(|(name, value)| !value.is_empty() && !self.variables.contains_key(name));
        let names = withheld.filter_map(|(name, _)| name.into_string().ok());
        // The shell sets the short ones by itself.
        let names =
            names.filter(|name| name.len() > "OLDPWD".len() && adl_host::may_be_passed(name));
        let mut found: BTreeSet<Denial> =
            names.filter(|name| words.contains(name.as_str())).map(Denial::Env).collect();
        for path in output
            .lines()
            .flat_map(paths)
            .filter(|path| path.starts_with(self.private_home) && !path.exists())
        {
            let users = self.users_home.join(path.strip_prefix(self.private_home).unwrap_or(path));
            found.extend(users.exists().then(|| Denial::Read(self.as_in_config(&users))));
        }
        found.into_iter().take(MOST).collect()
    }

    /// Nothing if the policy allows the path, or if the user could not have used it either.
    fn denial(&self, policy: &Policy, path: &Path) -> Option<Denial> {
        let existing = path.ancestors().find(|above| above.exists())?;
        let real = existing.canonicalize().ok()?;
        if policy.may_write(&real) {
            return None;
        }
        let is_socket = real.metadata().is_ok_and(|about| about.file_type().is_socket());
        if existing == path && !is_socket && !policy.may_read(&real) {
            return access(&real, Access::READ_OK)
                .ok()
                .map(|()| Denial::Read(self.as_in_config(&real)));
        }
        access(&real, Access::WRITE_OK).ok()?;
        // Never advise opening all of the home folder, or of the disk, for one new entry.
        let is_too_wide = self.users_home.starts_with(&real);
        let new_entry = path.strip_prefix(existing).ok()?.iter().next().filter(|_| is_too_wide);
        Some(Denial::Write(self.as_in_config(&real.iter().chain(new_entry).collect::<PathBuf>())))
    }

    fn as_in_config(&self, path: &Path) -> String {
        match path.strip_prefix(self.users_home) {
            Ok(below) => format!("~/{}", below.display()),
            Err(_) => path.display().to_string(),
        }
    }
}

fn paths(line: &str) -> impl Iterator<Item = &Path> {
    PATH.captures_iter(line)
        .filter_map(|found| Some(Path::new(found.get(1).or(found.get(2))?.as_str())))
}

/// Says that `what` was denied these, and which line of config would allow them.
pub fn advice(what: &str, denied: &[Denial]) -> String {
    let (mut read, mut write, mut env, mut sockets) = (Vec::new(), Vec::new(), Vec::new(), false);
    for denial in denied {
        match denial {
            Denial::Read(path) => read.push(path),
            Denial::Write(path) => write.push(path),
            Denial::Env(name) => env.push(name),
            Denial::UnixSockets => sockets = true,
        }
    }
    let lists = [("read", read), ("write", write), ("env", env)].into_iter();
    let setting = |(key, values): (&str, Vec<&String>)| {
        let quoted: Vec<String> = values.iter().map(|value| format!("{value:?}")).collect();
        (!quoted.is_empty()).then(|| format!("{key}: [{}]", quoted.join(", ")))
    };
    let settings = lists.filter_map(setting).chain(sockets.then(|| "unix_sockets: true".into()));
    format!(
        "the sandbox denied {what} something that it needs. If it should have that, add to \
         review-evidence.yaml: sandbox: {{{}}}",
        settings.collect::<Vec<_>>().join(", ")
    )
}
