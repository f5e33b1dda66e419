//! A repository to time things in, with a home and an environment of its own and an instant model.

use std::io::Write;
use std::path::{Path, PathBuf};

use adl_git::Repo;
use adl_testkit::Testbed;
use adl_testkit::fake_provider::FakeProvider;
use anyhow::{Context, Result, ensure};

use super::model;
use crate::history;

const USUAL_DIFF_BYTES: usize = 30_000;
const CHANGELOG: &str = "CHANGELOG-answer.md";

/// Its branches are `main`; `change`, which is checked out; `faulty`, the same with a wrong answer;
/// and `clashing`, the same with changelogs that conflict with those of `released`.
pub struct Sample {
    pub bed: Testbed,
    pub model: FakeProvider,
    pub repo: Repo,
}

impl Sample {
    /// Recent commits of a real repository, in that many copies of it side by side.
    pub fn of(adl: &Path, source: &Path, copies: usize) -> Result<Self> {
        let (sample, source) = (Self::empty(adl), Repo::at(source));
        let objects = source.common_dir()?.join("objects");
        sample.bed.write(".git/objects/info/alternates", objects.as_os_str().as_encoded_bytes());
        sample.branch_out(&history::change_of(&source, USUAL_DIFF_BYTES)?, copies)?;
        Ok(sample)
    }

    pub fn empty(adl: &Path) -> Self {
        let (mut bed, model) = (Testbed::new(&adl.to_string_lossy()), model::start());
        model.env("anthropic").iter().for_each(|(name, value)| bed.set(name, value));
        Self { repo: Repo::at(bed.repo()), bed, model }
    }

    pub fn shell(&self, script: &str) -> Result<String> {
        let ran = self.bed.run(&format!("set -e; {script}"));
        ensure!(ran.status == 0, "`{script}` failed:\n{:.2000}{:.2000}", ran.stdout, ran.stderr);
        Ok(ran.stdout)
    }

    /// Writes a file that commands know as `../NAME`.
    pub fn put(&self, name: &str, content: impl AsRef<[u8]>) -> PathBuf {
        self.bed.write(&format!("../{name}"), content);
        self.bed.root().join(name)
    }

    pub fn diff(&self) -> Result<Vec<u8>> {
        self.repo.diff("main", "change")
    }

    pub fn files(&self) -> Result<usize> {
        Ok(self.repo.tree("change")?.len())
    }

    fn branch_out(&self, [base, head]: &[String; 2], copies: usize) -> Result<()> {
        let folders: Vec<_> = (1..copies).map(|copy| format!("copy-{copy}")).collect();
        let changelogs = |import: &mut Vec<u8>, entry: &str| {
            let nested = folders.iter().map(|folder| format!("{folder}/{CHANGELOG}"));
            let mut paths = nested.chain([CHANGELOG.into()]);
            paths.try_for_each(|path| file(import, &path, format!("- First\n{entry}").as_bytes()))
        };
        let (mut objects, changed) = (self.repo.objects()?, self.repo.changed_paths(base, head)?);
        let mut import = Vec::new();
        for (branch, parent, side) in [("main", &**base, base), ("change", "refs/heads/main", head)]
        {
            let tree = objects.read(format!("{side}^{{tree}}"))?.context("a commit is missing")?.id;
            import.extend(commit(branch, parent));
            // The source's own config could name checks, and none of its code is to be run.
            writeln!(import, "M 040000 {tree} \"\"\nD {}", adl_config::directory_in_repository())?;
            for (copy, folder) in (1..).zip(&folders) {
                writeln!(import, "M 040000 {tree} {folder}")?;
                for path in &changed {
                    // Each copy differs, or a tool could read one blob for all of them.
                    if let Some(mut blob) = objects.read(format!("{side}:{path}"))? {
                        blob.bytes.extend(b"\n".repeat(copy));
                        file(&mut import, &format!("{folder}/{path}"), &blob.bytes)?;
                    }
                }
            }
            file(&mut import, "answer.txt", b"answer = 40\n")?;
            changelogs(&mut import, "")?;
        }
        import.extend(commit("faulty", "refs/heads/change"));
        file(&mut import, "answer.txt", b"answer = 41\n")?;
        for (branch, parent) in [("clashing", "refs/heads/change"), ("released", "refs/heads/main")]
        {
            import.extend(commit(branch, parent));
            changelogs(&mut import, &format!("- Entry of {branch}\n"))?;
        }
        adl_git::run(&mut self.repo.command(["fast-import", "--quiet", "--force"]), &import)?;
        // Git reads a file again while it is no older than the index, as a user's files are.
        self.shell(
            "git checkout -qf change; git ls-files -z | xargs -0 touch -cht 202001010000
             git update-index -q --refresh",
        )?;
        Ok(())
    }
}

fn commit(branch: &str, parent: &str) -> Vec<u8> {
    let committer = "committer bench <bench@example.com> 1800000000 +0000";
    format!("commit refs/heads/{branch}\n{committer}\ndata 6\nChange\nfrom {parent}\n").into()
}

fn file(import: &mut Vec<u8>, path: &str, content: &[u8]) -> std::io::Result<()> {
    writeln!(import, "M 100644 inline {path}\ndata {}", content.len())?;
    import.write_all(content)
}
