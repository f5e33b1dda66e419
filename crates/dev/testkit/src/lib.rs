//! A temporary repository, home and environment in which tests run the real binaries and real git.

pub mod fake_github;
pub mod fake_provider;
mod http;
mod listener;

use std::io::Write;
use std::os::unix::fs::PermissionsExt;
use std::os::unix::process::CommandExt;
use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};

use tempfile::TempDir;

/// A testbed whose PATH starts with the binaries that cargo built for this test.
#[macro_export]
macro_rules! testbed {
    () => {
        $crate::Testbed::new(env!("CARGO_BIN_EXE_adl"))
    };
}

pub struct Testbed {
    root: TempDir,
    binaries: PathBuf,
    variables: Vec<(String, String)>,
    /// Who runs the commands, if not the test's own user.
    user: Option<u32>,
}

#[derive(Debug)]
pub struct Ran {
    pub status: i32,
    pub stdout: String,
    pub stderr: String,
}

impl Ran {
    /// It ended with this status, and one of its streams has these words.
    #[track_caller]
    pub fn assert_ends(&self, status: i32, words: &str) {
        let said = format!("{}{}", self.stdout, self.stderr);
        assert!(self.status == status && said.contains(words), "status {}:\n{said}", self.status);
    }

    pub fn json(&self) -> serde_json::Value {
        serde_json::from_str(&self.stdout).unwrap_or_else(|error| panic!("{error}: {self:#?}"))
    }
}

pub const DEMO: &str = concat!(env!("CARGO_MANIFEST_DIR"), "/../../cli/demo");
const NOBODY: u32 = 65534;

/// Fixed names and dates make commit ids repeatable.
const FIXED: [(&str, &str); 10] = [
    // The suite also runs on machines that have no sandbox.
    ("ADL_SANDBOX", "optional"),
    ("GIT_AUTHOR_NAME", "tester"),
    ("GIT_AUTHOR_EMAIL", "tester@example.com"),
    ("GIT_AUTHOR_DATE", "2027-01-01T00:00:00Z"),
    ("GIT_COMMITTER_NAME", "tester"),
    ("GIT_COMMITTER_EMAIL", "tester@example.com"),
    ("GIT_COMMITTER_DATE", "2027-01-01T00:00:00Z"),
    ("GIT_CONFIG_NOSYSTEM", "1"),
    ("LC_ALL", "C"),
    ("USER", "tester"),
];

impl Testbed {
    /// Commands run in `repo/`, an empty repository on branch `main`; `$HOME` is beside it.
    pub fn new(adl_binary: &str) -> Self {
        let temp = std::env::temp_dir().canonicalize().expect("a temporary folder");
        let root = tempfile::tempdir_in(temp).expect("a temporary folder");
        let binaries = Path::new(adl_binary).parent().expect("the binaries' folder");
        let mut bed = Self { root, binaries: binaries.into(), variables: Vec::new(), user: None };
        let inherited = std::env::var("PATH").unwrap_or_default();
        bed.set("PATH", format!("{}:{inherited}", binaries.display()));
        bed.set("HOME", bed.root().join("home").display());
        bed.set("TMPDIR", bed.root().join("tmp").display());
        bed.set("GIT_CEILING_DIRECTORIES", bed.root().display().to_string());
        // Passed on so that coverage runs count the binaries too.
        if let Ok(pattern) = std::env::var("LLVM_PROFILE_FILE") {
            bed.set("LLVM_PROFILE_FILE", pattern);
        }
        for folder in ["home", "repo", "tmp"] {
            std::fs::create_dir(bed.root().join(folder)).expect("a folder");
        }
        bed.ok("git init -q --template= -b main");
        bed
    }

    /// Runs later commands as a user with no privileges, who gets the named programs. False unless
    /// the test runs as root.
    pub fn become_ordinary_user(&mut self, programs: &[&str]) -> bool {
        if self.ok("id -u") != "0" {
            return false;
        }
        // The build folder may be closed to that user.
        let own = self.root().join("bin");
        std::fs::create_dir(&own).expect("a folder");
        for program in programs {
            let (built, copy) = (self.binaries.join(program), own.join(program));
            let copied = std::fs::hard_link(&built, &copy)
                .or_else(|_| std::fs::copy(&built, &copy).map(drop));
            copied.expect("a program");
        }
        self.set("PATH", format!("{}:/usr/local/bin:/usr/bin:/bin", own.display()));
        self.set("LLVM_PROFILE_FILE", "/dev/null");
        self.user = Some(NOBODY);
        true
    }

    /// With these files committed.
    pub fn with_files(self, files: &[(&str, impl AsRef<[u8]>)]) -> Self {
        files.iter().for_each(|(path, content)| self.write(path, content));
        self.commit();
        self
    }

    /// With the demo's scripted model, and its folder in `$DEMO`.
    pub fn with_demo_model(mut self) -> Self {
        self.set("DEMO", DEMO);
        self.set("ADL_LLM_COMMAND", format!("echo $ADL_STAGE >> ~/asked; bash '{DEMO}/model.sh'"));
        self
    }

    pub fn root(&self) -> &Path {
        self.root.path()
    }

    pub fn repo(&self) -> PathBuf {
        self.root().join("repo")
    }

    /// Sets an environment variable for every later command.
    pub fn set(&mut self, name: &str, value: impl ToString) {
        self.variables.push((name.to_owned(), value.to_string()));
    }

    /// Writes a file relative to `repo/`. One that starts with `#!` is made executable.
    pub fn write(&self, path: &str, content: impl AsRef<[u8]>) {
        let path = self.repo().join(path);
        std::fs::create_dir_all(path.parent().expect("a parent")).expect("a folder");
        std::fs::write(&path, &content).expect("a writable file");
        if content.as_ref().starts_with(b"#!") {
            std::fs::set_permissions(&path, PermissionsExt::from_mode(0o755)).expect("a mode");
        }
    }

    /// Commits the whole work tree and returns the commit's id.
    pub fn commit(&self) -> String {
        self.ok("git add -A && git commit -q --allow-empty -m change && git rev-parse HEAD")
    }

    pub fn command(&self, script: &str) -> Command {
        let mut command = Command::new("bash");
        command.args(["-o", "pipefail", "-c", script]).current_dir(self.repo());
        if let Some(user) = self.user {
            // The test itself writes as root.
            let mut chown = Command::new("chown");
            chown.args(["-hR", &format!("{user}:{user}")]).args(["home", "repo", "tmp"]);
            assert!(chown.current_dir(self.root()).status().expect("chown").success());
            command.uid(user).gid(user);
        }
        command
            .env_clear()
            .envs(FIXED)
            .envs(self.variables.iter().map(|(name, value)| (name, value)));
        command
    }

    pub fn run(&self, script: &str) -> Ran {
        self.pipe(script, b"")
    }

    pub fn pipe(&self, script: &str, stdin: impl AsRef<[u8]>) -> Ran {
        let mut command = self.command(script);
        command.stdin(Stdio::piped()).stdout(Stdio::piped()).stderr(Stdio::piped());
        let mut child = command.spawn().expect("bash");
        let (mut pipe, stdin) = (child.stdin.take().expect("a pipe"), stdin.as_ref());
        let output = std::thread::scope(|scope| {
            scope.spawn(move || pipe.write_all(stdin));
            child.wait_with_output().expect("output")
        });
        let text = |bytes: &[u8]| String::from_utf8_lossy(bytes).into_owned();
        let status = output.status.code().unwrap_or(-1);
        Ran { status, stdout: text(&output.stdout), stderr: text(&output.stderr) }
    }

    /// The trimmed stdout of a script that has to succeed.
    #[track_caller]
    pub fn ok(&self, script: &str) -> String {
        let ran = self.run(&format!("set -e; {script}"));
        assert_eq!(ran.status, 0, "{script}\n{}\n{}", ran.stdout, ran.stderr);
        ran.stdout.trim_end().to_owned()
    }
}
