//! The whole loop on one instance, in a clone that knows nothing of what came after its commit.

use std::collections::BTreeSet;
use std::fs::{self, File};
use std::path::PathBuf;
use std::process::{Command, Stdio};

use adl_config::Config;
use adl_dossier::{Dossier, Entry, Next, Spend, Standing, branch_of};
use adl_git::Repo;
use anyhow::{Context, Result, bail, ensure};
use serde::{Deserialize, Serialize};

use super::instance::Instance;
use crate::commands::eval::rig::keep_provider_folder;
use crate::{files, interrupt};

const ISSUE: u64 = 1;
/// As much history as files are ranked by.
const DEPTH: &str = "--depth=400";

/// One line of SWE-bench's predictions, which are the first three fields.
#[derive(Serialize, Deserialize)]
pub struct Prediction {
    pub instance_id: String,
    pub model_name_or_path: String,
    pub model_patch: String,
    pub approved: bool,
    /// Why the loop ended, if not with an approval.
    pub reason: String,
    pub calls: usize,
    #[serde(flatten)]
    pub spend: Spend,
    /// The benchmark's tests that did not pass. Absent until they have been run.
    pub failed_tests: Option<Vec<String>>,
}

impl Prediction {
    pub fn is_solved(&self) -> Option<bool> {
        self.failed_tests.as_ref().map(Vec::is_empty)
    }
}

pub struct Attempt<'a> {
    pub instance: &'a Instance,
    pub folder: PathBuf,
    pub repo: Repo,
    pub config: Config,
    pub no_sandbox: bool,
}

impl Attempt<'_> {
    /// Goes on from wherever an earlier attempt stopped.
    pub fn run(&self, source: &str) -> Result<Prediction> {
        let (config, ready) = (self.folder.join("config"), self.folder.join("ready"));
        if config.exists() {
            fs::remove_dir_all(&config)?;
        }
        self.config.export(&config)?;
        if !ready.exists() {
            self.fetch(source)?;
            self.open_issue()?;
            fs::write(ready, "")?;
        }
        let last = self.adl(&["run", &ISSUE.to_string(), "--accept-criteria", "--json"])?;
        let next: Next = Dossier::parse(&last)?.require("adl run")?;
        ensure!(matches!(next.status, Standing::Approved | Standing::Person), "{}", next.reason);

        let ledger = self.ledger()?;
        let calls = ledger.iter().filter_map(|entry| match entry {
            Entry::Call(call) => Some(adl_text::wording::model(&call.provider, &call.model)),
            _ => None,
        });
        let calls: Vec<String> = calls.collect();
        let models: BTreeSet<&str> = calls.iter().map(String::as_str).collect();
        // The harness makes a folder of this name.
        let name = ["adl"].into_iter().chain(models).collect::<Vec<_>>().join("+");
        let patch = self.head()?.map(|head| self.repo.diff(&self.instance.base_commit, &head));
        Ok(Prediction {
            instance_id: self.instance.id.clone(),
            model_name_or_path: name.replace([' ', '/'], "_"),
            model_patch: String::from_utf8_lossy(&patch.transpose()?.unwrap_or_default()).into(),
            approved: next.status == Standing::Approved,
            reason: next.reason,
            calls: calls.len(),
            spend: Spend::of(&ledger),
            failed_tests: None,
        })
    }

    /// The loop's last commit, if it made one.
    pub fn head(&self) -> Result<Option<String>> {
        Ok(self.repo.branch(&branch_of(ISSUE))?.map(|branch| branch.commit))
    }

    /// A fetch of one commit brings only what leads to it, and leaves no remote to ask for more.
    fn fetch(&self, source: &str) -> Result<()> {
        let (dir, commit) = (self.repo.dir(), &*self.instance.base_commit);
        if dir.exists() {
            fs::remove_dir_all(dir)?;
        }
        fs::create_dir_all(dir)?;
        self.repo.bytes(["init", "--quiet", "--template=", "--initial-branch=main"])?;
        let source = fs::canonicalize(source).unwrap_or_else(|_| source.into());
        let fetch = ["fetch", "--quiet", "--no-tags", "--no-write-fetch-head", DEPTH, "--"];
        let fetched = adl_git::run(self.repo.command(fetch).arg(&source).arg(commit), b"");
        fetched.with_context(|| format!("cannot fetch {commit} from {}", source.display()))?;
        self.repo.bytes(["reset", "--quiet", "--hard", commit]).map(drop)
    }

    fn open_issue(&self) -> Result<()> {
        let text = self.instance.problem_statement.trim_start();
        let (title, body) = text.split_once('\n').unwrap_or((text, ""));
        fs::write(self.folder.join("issue.md"), body)?;
        self.adl(&["issue", "--body-file=../issue.md", "--", title.trim()]).map(drop)
    }

    /// What `adl` prints in the clone, unless it fails.
    fn adl(&self, args: &[&str]) -> Result<Vec<u8>> {
        let log = self.folder.join("log.txt");
        let mut command = Command::new(std::env::current_exe()?);
        self.repo.confine(&mut command);
        command
            .args(["--forge", "local"])
            .args(self.no_sandbox.then_some("--no-sandbox"))
            .args(args);
        command.current_dir(self.repo.dir()).stdin(Stdio::null()).stdout(Stdio::piped());
        command.stderr(File::options().create(true).append(true).open(&log)?);
        command
            .env("ADL_CONFIG_DIR", self.folder.join("config"))
            .env("ADL_STATE_DIR", self.state());
        command.env("ADL_DEFAULT_BRANCH", "main").env("AI_PROVIDER_FALLBACK", "none");
        command.env_remove(adl_host::CI_MARKER).env("ADL_INSTANCE", &self.instance.id);
        keep_provider_folder(&mut command)?;
        let (child, _watch) = interrupt::spawn(&mut command)?;
        let output = child.wait_with_output()?;
        interrupt::check()?;
        match output.status.code() {
            Some(0 | 1) => Ok(output.stdout),
            _ => bail!("`adl {}` failed; {} says why", args[0], log.display()),
        }
    }

    fn state(&self) -> PathBuf {
        self.folder.join("state")
    }

    /// Of every stage that has run, in this attempt or an earlier one.
    fn ledger(&self) -> Result<Vec<Entry>> {
        let mut ledger = Vec::new();
        for run in fs::read_dir(self.state().join("runs"))? {
            let file = run?.path().join(files::DOSSIER);
            if file.exists() {
                ledger.extend(files::read_dossier(&file)?.get_or_default::<Vec<Entry>>()?);
            }
        }
        Ok(ledger)
    }
}
