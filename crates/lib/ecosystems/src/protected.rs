//! The paths that a machine's patch may not touch: a floor that nothing lowers, and the repository's own list.

use adl_text::paths::folders_above;
use serde::{Deserialize, Serialize};

use crate::conventions::{
    is_agent_instructions, is_lock_file, is_manifest, is_package_manager_settings,
};
use crate::patterns::matches_path;

/// The floor in words, for prompts and help.
pub const FLOOR_SUMMARY: &str = "`.git/`, `.github/`, `.autonomous-dev-loop/`, dependency manifests, lock files and \
    package-manager settings, CODEOWNERS, `.gitattributes`, `.gitmodules` and agent instruction files";

/// The floor plus a list; the default is the floor alone. It reads from, and writes as, the list.
#[derive(Clone, Debug, Default, Deserialize, Serialize)]
#[serde(transparent)]
pub struct Protected {
    entries: Vec<Entry>,
    /// Part of the floor, for a repository that keeps its config somewhere else.
    #[serde(skip)]
    config_folder: Option<String>,
}

impl Protected {
    pub fn is_protected(&self, path: &str) -> bool {
        self.reason(path).is_some()
    }

    /// What makes `path` protected, worded to follow "it is".
    pub fn reason(&self, path: &str) -> Option<String> {
        self.floor_reason(path).map(str::to_owned).or_else(|| {
            let path = normalize(path);
            // A folder that is listed without its slash is protected all the same.
            let places =
                || folders_above(&path).filter(|folder| !folder.is_empty()).chain([&*path]);
            let entry = self.entries().find(|entry| {
                let entry = entry.to_lowercase();
                places().any(|place| matches_path(&entry, place))
            })?;
            Some(format!("listed in protected-paths.yaml as {entry}"))
        })
    }

    /// The repository's own entries, as written.
    pub fn entries(&self) -> impl Iterator<Item = &str> {
        self.entries.iter().map(|entry| entry.0.as_str())
    }

    pub fn with_config_folder(self, folder: &str) -> Self {
        Self { config_folder: Some(format!("{}/", normalize(folder))), ..self }
    }

    /// Whether no config can lift the protection of `path`.
    pub fn is_floor(&self, path: &str) -> bool {
        self.floor_reason(path).is_some()
    }

    fn floor_reason(&self, path: &str) -> Option<&'static str> {
        let path = normalize(path);
        let is_any = |entries: &[&str]| entries.iter().any(|entry| matches_path(entry, &path));
        let config_folder = self.config_folder.as_deref();
        let is_config = is_any(&[".autonomous-dev-loop/", "config/protected-paths.yaml"])
            || is_any(config_folder.as_slice());
        let reasons = [
            (is_any(&[".git/", ".gitattributes", ".gitmodules"]), "git's own data or settings"),
            (is_any(&[".github/", "codeowners"]), "a workflow or repository setting"),
            (is_config, "this loop's configuration"),
            (is_manifest(&path), "a dependency manifest"),
            (is_package_manager_settings(&path), "a package manager's settings"),
            (is_lock_file(&path), "a lock file"),
            (is_agent_instructions(&path), "instructions for coding agents"),
        ];
        reasons.into_iter().find(|(applies, _)| *applies).map(|(_, reason)| reason)
    }
}

/// What makes a path unsafe to write on some system, worded to follow "the path".
pub fn unsafe_reason(path: &str) -> Option<&'static str> {
    let has_drive = matches!(path.as_bytes(), [letter, b':', ..] if letter.is_ascii_alphabetic());
    // macOS ignores invisible characters in a name, and Windows has short names and streams.
    let is_git = |part: &str| {
        matches!(
            part.replace(|c: char| !c.is_ascii() && !c.is_alphanumeric(), "").split(':').next(),
            Some(".git" | "git~1")
        )
    };
    if path.starts_with(['/', '\\']) || has_drive {
        Some("is absolute")
    } else if path.split(['/', '\\']).any(|part| part == "..") {
        Some("climbs out of its folder with `..`")
    } else if normalize(path).split('/').any(is_git) {
        Some("enters git's own folder")
    } else if path.contains(char::is_control) {
        Some("holds a control character")
    } else {
        None
    }
}

/// The one spelling of the many that name the same file on Windows or macOS.
fn normalize(path: &str) -> String {
    let parts = path
        .split(['/', '\\'])
        .map(|part| part.trim_end_matches(['.', ' ']))
        .filter(|part| !part.is_empty());
    parts.collect::<Vec<_>>().join("/").to_lowercase()
}

/// `dir/` is a folder from the root, `a/b.json` one path from the root, and `name` a file name at any depth,
/// in which one `*` may stand.
#[derive(Clone, Debug, Deserialize, Serialize)]
#[serde(try_from = "String")]
struct Entry(String);

impl TryFrom<String> for Entry {
    type Error = String;

    fn try_from(entry: String) -> Result<Self, String> {
        let mut parts = entry.strip_suffix('/').unwrap_or(&entry).split('/');
        let problem = if entry.contains('\\')
            || parts.any(|part| part.trim_end_matches(['.', ' ']).is_empty())
        {
            "must be a path from the repository's root, with `/` between its parts and no `.` or `..`"
        } else if entry.starts_with('!') {
            "cannot lift a protection"
        } else if entry.contains('?')
            || entry.matches('*').count() > usize::from(!entry.contains('/'))
        {
            "may hold only one `*`, and only in a bare file name"
        } else {
            return Ok(Self(entry));
        };
        Err(format!(
            "{entry:?} {problem}; write `dir/`, `dir/file` or a file name such as \"*.gen.cs\""
        ))
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn listing(entries: &[&str]) -> Result<Protected, String> {
        let entries =
            entries.iter().map(|&entry| entry.to_owned().try_into()).collect::<Result<_, _>>()?;
        Ok(Protected { entries, config_folder: None })
    }

    #[test]
    fn the_floor_holds_however_a_path_is_spelled() {
        let floor = Protected::default();
        for path in [
            ".GitHub/workflows/a.yml",
            "./.github",
            ".github./a",
            ".github\\a",
            "a/Cargo.toml",
            "a/Cargo.lock",
            "docs/CODEOWNERS",
            "a/AGENTS.md",
            "requirements-dev.txt",
            "dev_requirements.txt",
            "api/requirements/base.txt",
            "App.csproj",
        ] {
            assert!(floor.is_protected(path), "{path}");
        }
        for path in [
            ".githubx/a",
            "a/.github/b",
            "src/package.json.ts",
            "requirements.md",
            "requirements/login.md",
            ".gitignore",
        ] {
            assert!(!floor.is_protected(path), "{path}");
        }
    }

    #[test]
    fn each_form_of_entry_matches_what_it_says() {
        let list = listing(&["Infra/", "a/b.json", "*.gen.cs", "Makefile"]).unwrap();
        for path in ["infra/x/y", "A/b.json", "x/y.gen.cs", "x/makefile"] {
            assert!(list.is_protected(path), "{path}");
        }
        for path in ["x/infra/y", "infrared", "x/a/b.json", "gen.cs"] {
            assert!(!list.is_protected(path), "{path}");
        }
    }

    #[test]
    fn a_folder_needs_no_slash() {
        let list = listing(&["infra", "db/migrations"]).unwrap();
        assert!(list.is_protected("infra/a.tf") && list.is_protected("db/migrations/1/up.sql"));
        assert!(!list.is_protected("infrared/a") && !list.is_protected("x/db/migrations/a"));
    }

    #[test]
    fn an_entry_that_could_never_match_is_refused() {
        for entry in ["", "/a", "./a", "../a", "a//b", "a/*.js", "**", "a\\b", "!package.json"] {
            assert!(listing(&[entry]).is_err(), "{entry}");
        }
    }
}
