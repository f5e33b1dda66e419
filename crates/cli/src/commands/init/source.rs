//! Where the callers that `adl init` writes find the reusable workflows.

use std::str::FromStr;

const HOME: &str = env!("CARGO_PKG_REPOSITORY");
/// Stands in Cargo.toml until the project has a home. No GitHub account can have this name.
pub const NO_OWNER: &str = "_OWNER_";
pub const HOW_TO_NAME_SOURCE: &str = "push adl itself to a GitHub repository, and name that copy \
    with `adl init --update --source OWNER/NAME@COMMIT`";
/// How this repository's own callers name them.
const LOCAL: &str = "uses: ./.github/workflows/";

#[derive(Clone)]
pub struct Source {
    repository: String,
    pin: String,
}

impl Default for Source {
    fn default() -> Self {
        let repository = HOME.splitn(4, '/').last().unwrap_or_default().to_owned();
        Self { repository, pin: concat!("v", env!("CARGO_PKG_VERSION")).into() }
    }
}

impl FromStr for Source {
    type Err = &'static str;

    fn from_str(text: &str) -> Result<Self, Self::Err> {
        let default = Self::default();
        let (repository, pin) = text.trim().split_once('@').unwrap_or((text.trim(), &default.pin));
        let is_word = |word: &str| {
            !word.is_empty() && word.chars().all(|c| c.is_ascii_alphanumeric() || "._-".contains(c))
        };
        let is_named =
            repository.split_once('/').is_some_and(|(o, name)| is_word(o) && is_word(name));
        let is_commit = pin.len() == 40 && pin.bytes().all(|digit| digit.is_ascii_hexdigit());
        let is_release = pin.strip_prefix('v').is_some_and(|version| {
            is_word(version) && version.starts_with(|c: char| c.is_ascii_digit())
        });
        match (is_named, is_commit || is_release) {
            (true, true) => Ok(Self { repository: repository.into(), pin: pin.into() }),
            (false, _) => Err("expected OWNER/NAME, or OWNER/NAME@PIN"),
            (_, false) => {
                Err("pin a release such as v1.2.3 or a whole commit id; a branch can move")
            }
        }
    }
}

impl Source {
    pub fn is_known(&self) -> bool {
        !self.repository.starts_with(NO_OWNER)
    }

    pub fn pin_in(&self, caller: &str) -> String {
        let Self { repository, pin } = self;
        let pinned = |line: &str| match line.split_once(LOCAL) {
            Some((indent, body)) => {
                format!("{indent}uses: {repository}/.github/workflows/{body}@{pin}\n")
            }
            None => format!("{line}\n"),
        };
        caller.lines().map(pinned).collect()
    }
}

pub fn differ_only_in_source(one: &str, other: &str) -> bool {
    let is_kept = |line: &&str| !line.trim_start().starts_with("uses:");
    one.lines().filter(is_kept).eq(other.lines().filter(is_kept))
}
