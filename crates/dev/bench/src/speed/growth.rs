//! Whether ten times the input takes more than ten times the time or the memory.

use std::time::Duration;

use adl_dossier::{Dossier, Item, Pull, Thread};
use anyhow::{Result, ensure};

use super::job::Job;
use super::project::Project;
use super::rows::Row;
use super::sample::Sample;
use super::table::{Table, mb, ms, verdict};
use super::thread::{LOOP_LOGIN, new_feedback, thread};
use super::{Args, rows};
use crate::history::{self, LARGE_DIFF_BYTES};

const USUAL: &str = "At ten times the usual size";
const LARGE: &str = "At ten times a large size";
const COLUMNS: [&str; 8] =
    ["", "Time", "Tenfold", "Peak memory", "Tenfold", "Tenfold input", "Growth", "Memory bound"];
const TARGETS: &str = "Growth is met when time and memory rise at most 11 times, which allows a tenth \
    for noise. The memory bound is 4 times the input plus 100 MB, for the largest single process.";
const USUAL_COMMENTS: u32 = 500;
const USUAL_RECORDS: usize = 10_000;
pub const LONG_THREAD: u32 = 5000;

#[derive(Clone, Copy)]
struct Cost {
    time: Duration,
    peak: u64,
    input: u64,
}

pub fn measure(args: &Args) -> Result<usize> {
    Ok(large_inputs(args)? + every_row(args)?)
}

fn every_row(args: &Args) -> Result<usize> {
    let mut rows = rows::all();
    rows.retain(|row| args.wants(USUAL, &row.name));
    if rows.is_empty() {
        return Ok(0);
    }
    let project = |times: usize| {
        let sample = Sample::of(&args.adl()?, &args.repositories[0], times)?;
        Project::new(sample, USUAL_COMMENTS * times as u32, USUAL_RECORDS * times)
    };
    let (usual, tenfold) = (project(args.scale.into())?, project(10 * usize::from(args.scale))?);
    let note = format!(
        "From {} to {}, in copies of the repository. {TARGETS}",
        usual.description, tenfold.description
    );
    let mut table = Table::new(USUAL, &note, &COLUMNS);
    let measure = |row: &Row| {
        let jobs = [usual.job(row)?, tenfold.job(row)?];
        let times = args.medians([&|| usual.afresh(|| jobs[0].time()), &|| {
            tenfold.afresh(|| jobs[1].time())
        }])?;
        let cost = |project: &Project, size: usize| {
            let own = if row.reads_records { project.journal_bytes } else { project.item_bytes };
            let input = jobs[size].stdin_bytes()?.unwrap_or(own);
            let peak = project.afresh(|| jobs[size].peak_bytes())?;
            anyhow::Ok(Cost { time: times[size], peak, input })
        };
        anyhow::Ok(cells(&row.name, cost(&usual, 0)?, cost(&tenfold, 1)?))
    };
    // A large scale takes some inputs past a tool's stated limit, and the other rows still tell.
    for row in &rows {
        match measure(row) {
            Ok(cells) => table.row(&cells),
            Err(error) => eprintln!("{error:#}"),
        }
    }
    let failed = rows.len() - table.rows;
    ensure!(failed == 0, "rows that did not do their job: {failed}");
    Ok(table.rows)
}

/// The tools that take a bare diff or a whole thread, at sizes where 100 MB no longer hides much.
fn large_inputs(args: &Args) -> Result<usize> {
    let mut diff_readers = vec![
        ("diff-budget", r#""measured":true"#),
        ("guardrail-check --diff-only --profile review --exit-zero", r#""guardrails":{"#),
        ("prompt-fit review", r#""prompts":[{"#),
    ];
    diff_readers.retain(|(line, _)| args.wants(LARGE, line));
    let note = format!(
        "From {} of commits to ten copies of them, and from {LONG_THREAD} comments to ten times as many.",
        mb(LARGE_DIFF_BYTES as u64 / 10)
    );
    let (mut table, sample) = (Table::new(LARGE, &note, &COLUMNS), Sample::tiny(&args.adl()?)?);
    let mut compare = |name: &str, jobs: [Job; 2]| {
        let times = args.medians([&|| jobs[0].time(), &|| jobs[1].time()])?;
        let cost = |size: usize| {
            let input = jobs[size].stdin_bytes()?.unwrap_or_default();
            anyhow::Ok(Cost { time: times[size], peak: jobs[size].peak_bytes()?, input })
        };
        table.row(&cells(name, cost(0)?, cost(1)?));
        anyhow::Ok(())
    };
    if !diff_readers.is_empty() {
        let tenth = history::patches(&args.repositories, LARGE_DIFF_BYTES / 10)?;
        let diffs = [sample.put("tenth.diff", &tenth), sample.put("large.diff", tenth.repeat(10))];
        for (line, proof) in diff_readers {
            let job = Job::new(&sample, line).outside_the_repository().prints(proof);
            compare(line, diffs.clone().map(|diff| job.clone().reading(diff)))?;
        }
    }
    if args.wants(LARGE, PLANNING) {
        compare(PLANNING, [planning(&sample, LONG_THREAD)?, planning(&sample, 10 * LONG_THREAD)?])?;
    }
    Ok(table.rows)
}

pub const PLANNING: &str = "marker-parse | round-plan fix";

pub fn planning(sample: &Sample, comments: u32) -> Result<Job<'_>> {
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

fn cells(name: &str, usual: Cost, tenfold: Cost) -> [String; 8] {
    let slower = tenfold.time.div_duration_f64(usual.time);
    let is_linear = slower <= 11.0 && tenfold.peak <= 11 * usual.peak;
    let is_bounded = |cost: Cost| cost.peak <= 4 * cost.input + 100_000_000;
    [
        format!("`{name}`"),
        ms(usual.time),
        ms(tenfold.time),
        mb(usual.peak),
        mb(tenfold.peak),
        mb(tenfold.input),
        format!("{slower:.1} times: {}", verdict(is_linear)),
        verdict(is_bounded(usual) && is_bounded(tenfold)),
    ]
}

#[test]
fn time_memory_and_the_bound_can_each_miss() {
    let cost = |ms, mb: u64| Cost {
        time: Duration::from_millis(ms),
        peak: mb * 1_000_000,
        input: 10_000_000,
    };
    let verdicts = |tenfold| cells("tool", cost(10, 10), tenfold)[6..].join(", ");
    assert_eq!(verdicts(cost(100, 100)), "10.0 times: met, met");
    assert_eq!(verdicts(cost(120, 100)), "12.0 times: **missed**, met");
    assert_eq!(verdicts(cost(100, 140)), "10.0 times: **missed**, met");
    assert_eq!(verdicts(cost(100, 141)), "10.0 times: **missed**, **missed**");
}
