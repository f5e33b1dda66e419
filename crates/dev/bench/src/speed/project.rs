//! Gives a sample items on its forge, long threads and run records.

use std::fs;

use anyhow::Result;
use serde_json::Value;

use super::sample::Sample;
use super::thread::thread;

const ITEMS: usize = 5;
const OPEN_ITEMS: &str = "
    for issue in 1 2; do adl issue 'The answer is wrong' --body 'answer.txt should say 42.'; done
    adl pr change; adl pr faulty; adl pr clashing --base released";
const FIRST_STAGES: &str = "adl validate 2; adl review 4 || [ $? = 1 ]";
const SAVE: &str = "cp -R .git/adl/forge .git/adl/runs.jsonl ..
    git for-each-ref --format='update %(refname) %(objectname)' refs/heads > ../refs
    printf 'delete refs/heads/ai/issue-%s\n' 1 2 >> ../refs";
/// Undoes whatever was posted, pushed or recorded.
pub const RESTORE: &str = "rm -rf .git/adl/forge; cp -R ../forge ../runs.jsonl .git/adl
    git update-ref --stdin < ../refs";
const RECORDS_AN_ITEM: usize = 6;

/// Items 1 and 2 are issues, the second validated. 3 is the pull request of `change`, 4 that of
/// `faulty`, which has a finding to fix, and 5 that of `clashing`.
pub fn fill(sample: &Sample, comments: u32, records: usize) -> Result<()> {
    sample.shell(OPEN_ITEMS)?;
    let state = sample.repo.dir().join(".git/adl");
    let thread = serde_json::to_value(thread(comments)?)?;
    for item in 1..=ITEMS {
        let file = state.join(format!("forge/{item}.json"));
        let mut record: Value = serde_json::from_slice(&fs::read(&file)?)?;
        record["comments"] = thread.clone();
        fs::write(file, record.to_string())?;
    }
    sample.shell(FIRST_STAGES)?;
    let journal = state.join("runs.jsonl");
    fs::write(&journal, repeated(&fs::read_to_string(&journal)?, records)?)?;
    sample.shell(SAVE).map(drop)
}

/// That many copies of the journal's records, as runs on other items.
fn repeated(journal: &str, records: usize) -> Result<String> {
    let mut text = String::new();
    for (copy, line) in journal.lines().cycle().take(records).enumerate() {
        let mut record: Value = serde_json::from_str(line)?;
        record["id"] = format!("copy-{copy}").into();
        record["item"] = (ITEMS + 1 + copy / RECORDS_AN_ITEM).into();
        text += &format!("{record}\n");
    }
    Ok(text + journal)
}
