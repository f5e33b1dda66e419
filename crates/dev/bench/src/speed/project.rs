//! A sample with items on its forge and a journal, which can be put back after a command changed it.

use std::cell::RefCell;
use std::collections::HashMap;
use std::fs::{self, File};
use std::path::PathBuf;

use anyhow::Result;
use serde_json::Value;

use super::job::Job;
use super::journal::journal;
use super::rows::Row;
use super::sample::{Sample, bytes_of};
use super::thread::thread;
use crate::edits;

const ITEMS: usize = 5;
const OPEN_ITEMS: &str = "
    for issue in 1 2; do adl issue 'The answer is wrong' --body 'answer.txt should say 42.'; done
    adl pr change; adl pr faulty; adl pr clashing --base released";
/// Issue 2 is then ready for generation, and pull request 4 has a finding to fix.
const FIRST_STAGES: &str = "adl validate 2; adl review 4 || [ $? = 1 ]";
const SAVE: &str = "cp -R .git/adl/forge ../forge
    git for-each-ref --format='update %(refname) %(objectname)' refs/heads > ../refs
    printf 'delete refs/heads/ai/issue-%s\n' 1 2 >> ../refs";
const RESTORE: &str = "rm -rf .git/adl/forge .autonomous-dev-loop; cp -R ../forge .git/adl
    git update-ref --stdin < ../refs";

pub struct Project {
    pub sample: Sample,
    /// The diff and one item's thread.
    pub item_bytes: u64,
    pub journal_bytes: u64,
    pub description: String,
    outputs: RefCell<HashMap<String, PathBuf>>,
}

impl Project {
    pub fn new(sample: Sample, comments: u32, records: usize) -> Result<Self> {
        sample.shell(OPEN_ITEMS)?;
        let state = sample.repo.dir().join(".git/adl");
        let thread = serde_json::to_value(thread(comments)?)?;
        for item in 1..=ITEMS {
            let file = state.join(format!("forge/{item}.json"));
            let mut record: Value = serde_json::from_slice(&fs::read(&file)?)?;
            record["comments"] = thread.clone();
            fs::write(file, record.to_string())?;
        }
        fs::write(state.join("runs.jsonl"), journal(records)?)?;
        sample.shell(&format!("{FIRST_STAGES}; {SAVE}"))?;
        sample.put("edits.txt", edits::as_blocks(&sample.repo, "main", "change")?);
        sample.put("home/one-check/review-evidence.yaml", "checks: {one: {command: 'true'}}");

        let (diff_bytes, files) = (sample.diff()?.len(), sample.files()?);
        Ok(Self {
            item_bytes: diff_bytes as u64 + bytes_of(&state.join("forge/1.json"))?,
            journal_bytes: bytes_of(&state.join("runs.jsonl"))?,
            description: format!(
                "a diff of {} KB among {files} files, {comments} comments and {records} records",
                diff_bytes / 1000
            ),
            outputs: RefCell::default(),
            sample,
        })
    }

    pub fn job(&self, row: &Row) -> Result<Job<'_>> {
        let job = self.afresh(|| self.last_step(&row.pipeline))?;
        Ok(job.proven_by(row.proof, row.witness))
    }

    /// The last step of a pipeline, on what the steps before it print.
    fn last_step(&self, pipeline: &str) -> Result<Job<'_>> {
        let Some((before, step)) = pipeline.rsplit_once(" | ") else {
            return Ok(Job::new(&self.sample, pipeline));
        };
        let known = self.outputs.borrow().get(before).cloned();
        let input = match known {
            Some(input) => input,
            None => {
                let output = self.last_step(before)?.prints("{").output()?;
                let mut outputs = self.outputs.borrow_mut();
                let input = self.sample.put(&format!("input-{}", outputs.len()), output);
                outputs.entry(before.into()).or_insert(input).clone()
            }
        };
        Ok(Job::new(&self.sample, step).reading(input))
    }

    /// Undoes whatever was posted, pushed or recorded, before the work.
    pub fn afresh<T>(&self, work: impl FnOnce() -> Result<T>) -> Result<T> {
        let journal = self.sample.repo.dir().join(".git/adl/runs.jsonl");
        File::options().write(true).open(journal)?.set_len(self.journal_bytes)?;
        self.sample.shell(RESTORE)?;
        work()
    }
}
