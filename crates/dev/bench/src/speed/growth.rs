//! Whether ten times the input takes more than ten times the time or the memory.

use std::path::{Path, PathBuf};
use std::time::Duration;

use adl_dossier::{Dossier, Item, Pull, Thread};
use anyhow::Result;

use super::job::{Job, medians};
use super::model::SUMMARY;
use super::project;
use super::sample::Sample;
use super::table::{self, mb, ms, verdict};
use super::thread::{LOOP_LOGIN, new_feedback, thread};
use crate::history::{self, LARGE_DIFF_BYTES};

const COLUMNS: [&str; 6] = ["", "Time", "Tenfold", "Peak memory", "Tenfold", "Linear"];
/// A tenth over ten allows for noise.
const MOST_GROWTH: u32 = 11;
const USUAL_COMMENTS: u32 = 500;
const USUAL_RECORDS: usize = 10_000;
const LONG_THREAD: u32 = 5000;

/// A command, the text that proves its work, and a script that prints that text if it does not.
const COMMANDS: [(&str, &str, Option<&str>); 7] = [
    ("adl review", SUMMARY, None),
    ("adl review 3", SUMMARY, None),
    ("adl validate 1", r#""decision":"valid""#, Some("tail -n 1 .git/adl/runs.jsonl")),
    ("adl generate 2", "answer = 42", Some("git show ai/issue-2:answer.txt")),
    ("adl fix 4", "answer = 42", Some("git show faulty:answer.txt")),
    ("adl conflicts 5", "Entry of released", Some("git show clashing:CHANGELOG-answer.md")),
    ("adl stats --records .git/adl/runs.jsonl", "Runs", None),
];
const DIFF_READERS: [(&str, &str); 3] = [
    ("diff-budget", r#""measured":true"#),
    ("guardrail-check --diff-only --profile review --exit-zero", r#""guardrails":{"#),
    ("prompt-fit review", r#""prompts":[{"#),
];
const PLANNING: &str = "marker-parse | round-plan fix";

pub fn measure(adl: &Path, sources: &[PathBuf]) -> Result<()> {
    whole_commands(adl, &sources[0])?;
    large_inputs(adl, sources)
}

fn whole_commands(adl: &Path, source: &Path) -> Result<()> {
    let samples = [Sample::of(adl, source, 1)?, Sample::of(adl, source, 10)?];
    project::fill(&samples[0], USUAL_COMMENTS, USUAL_RECORDS)?;
    project::fill(&samples[1], 10 * USUAL_COMMENTS, 10 * USUAL_RECORDS)?;
    let note = format!(
        "A diff of {} KB among {} files, {USUAL_COMMENTS} comments and {USUAL_RECORDS} records.",
        samples[0].diff()?.len() / 1000,
        samples[0].files()?
    );
    table::heading("From the usual size to ten times that", &note, &COLUMNS);
    for (line, proof, witness) in COMMANDS {
        let job = |sample| Job::new(sample, line).after(project::RESTORE).proven_by(proof, witness);
        compare(line, samples.each_ref().map(job))?;
    }
    Ok(())
}

/// Single tools, at sizes where the start of a process hides nothing.
fn large_inputs(adl: &Path, sources: &[PathBuf]) -> Result<()> {
    let (sample, tenth) = (Sample::empty(adl), history::patches(sources, LARGE_DIFF_BYTES / 10)?);
    let note = format!("{} of commits, or {LONG_THREAD} comments.", mb(tenth.len() as u64));
    table::heading("From a large size to ten times that", &note, &COLUMNS);
    let diffs = [sample.put("tenth.diff", &tenth), sample.put("large.diff", tenth.repeat(10))];
    for (line, proof) in DIFF_READERS {
        let job = Job::new(&sample, line).outside_the_repository().prints(proof);
        compare(line, diffs.clone().map(|diff| job.clone().reading(diff)))?;
    }
    compare(PLANNING, [planning(&sample, LONG_THREAD)?, planning(&sample, 10 * LONG_THREAD)?])
}

fn planning(sample: &Sample, comments: u32) -> Result<Job<'_>> {
    let mut dossier = Dossier::default();
    let pull = Pull { branch: "ai/issue-1".into(), ..Pull::default() };
    let asked_by = Some("maintainer".into());
    dossier.set(&Item { number: 2, pull: Some(pull), asked_by, ..Item::default() });
    let mut thread = Thread { logins: vec![LOOP_LOGIN.into()], comments: thread(comments)? };
    thread.comments.push(new_feedback()?);
    dossier.set(&thread);
    let input = sample.put(&format!("thread-{comments}.json"), serde_json::to_vec(&dossier)?);
    let pipe = Job::new(sample, "bash -o pipefail -c").arg(PLANNING);
    Ok(pipe.reading(input).outside_the_repository().prints(r#""plan":{"stage":"autofix""#))
}

fn compare(name: &str, [usual, tenfold]: [Job; 2]) -> Result<()> {
    let times = medians([&usual, &tenfold])?;
    let peaks = [usual.peak_bytes()?, tenfold.peak_bytes()?];
    let linear = verdict(is_linear(times, peaks)).into();
    table::row(&[
        format!("`{name}`"),
        ms(times[0]),
        ms(times[1]),
        mb(peaks[0]),
        mb(peaks[1]),
        linear,
    ]);
    Ok(())
}

fn is_linear(times: [Duration; 2], peaks: [u64; 2]) -> bool {
    times[1] <= MOST_GROWTH * times[0] && peaks[1] <= u64::from(MOST_GROWTH) * peaks[0]
}

#[test]
fn time_and_memory_can_each_miss() {
    let grows_to = |ms, peak| is_linear([10, ms].map(Duration::from_millis), [10, peak]);
    assert_eq!([grows_to(110, 110), grows_to(120, 100), grows_to(100, 120)], [true, false, false]);
}
