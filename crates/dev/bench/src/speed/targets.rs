//! The rows that have a target of their own, each in turns with its yardstick.

use std::path::Path;
use std::time::{Duration, Instant};

use adl_git::Repo;
use adl_syntax::Language;
use anyhow::{Context, Result};
use rayon::prelude::*;
use serde_json::json;

use super::Args;
use super::growth::{LONG_THREAD, PLANNING, planning};
use super::job::Job;
use super::journal::journal;
use super::model::SUMMARY;
use super::sample::{Sample, bytes_of};
use super::table::{Table, mb, ms, verdict};
use crate::history::{self, LARGE_DIFF_BYTES};

const TITLE: &str = "Against a yardstick";
const LARGE_REPOSITORY: usize = 20_000;
const MANY_RECORDS: usize = 100_000;
const GUARDED_COMMITS: usize = 200;

#[derive(Clone, Copy)]
enum Target {
    TimesAsFast(f64),
    TimesAsLong(f64),
    None,
}

struct Races<'a> {
    args: &'a Args,
    table: Table,
}

/// Adds the rows of that name.
type Race<On> = fn(&mut Races, &str, &On) -> Result<()>;

pub fn measure(args: &Args) -> Result<usize> {
    let columns = ["", "Input", "Time", "Peak memory", "Yardstick", "Result", "Target"];
    let note = "Medians of whole processes, with a model on the loopback that answers at once.";
    let mut races = Races { args, table: Table::new(TITLE, note, &columns) };
    let tiny = Sample::tiny(&args.adl()?)?;
    let once: [(&str, Race<Sample>); 4] = [
        ("llm-call", one_call),
        ("diff-budget", large_diff),
        (PLANNING, long_thread),
        ("adl stats", dashboard),
    ];
    for (name, race) in once.into_iter().filter(|(name, _)| args.wants(TITLE, name)) {
        race(&mut races, name, &tiny)?;
    }
    let for_each_repository: [(&str, Race<Path>); 3] =
        [("guardrail-check", guardrails), ("adl review", review), ("repo-context review", context)];
    for (name, race) in for_each_repository.into_iter().filter(|(name, _)| args.wants(TITLE, name))
    {
        args.repositories.iter().try_for_each(|source| race(&mut races, name, source))?;
    }
    Ok(races.table.rows)
}

impl Races<'_> {
    fn against(
        &mut self,
        (name, input, ours): (&str, &str, &Job),
        (yardstick, theirs): (&str, &dyn Fn() -> Result<Duration>),
        target: Target,
    ) -> Result<()> {
        let peak = ours.peak_bytes()?;
        let [ours, theirs] = self.args.medians([&|| ours.time(), theirs])?;
        let longer = ours.div_duration_f64(theirs);
        let (result, target) = match target {
            Target::TimesAsFast(least) => (
                format!("{:.2} times as fast", 1.0 / longer),
                format!("{least}: {}", verdict(1.0 / longer >= least)),
            ),
            Target::TimesAsLong(most) => (
                format!("{longer:.2} times as long"),
                format!("{most}: {}", verdict(longer <= most)),
            ),
            Target::None => (format!("{longer:.2} times as long"), String::new()),
        };
        let yardstick = format!("{yardstick}, {}", ms(theirs));
        self.table.row(&[
            format!("`{name}`"),
            input.into(),
            ms(ours),
            mb(peak),
            yardstick,
            result,
            target,
        ]);
        Ok(())
    }

    fn within(&mut self, (name, input, ours): (&str, &str, &Job), most: Duration) -> Result<()> {
        let peak = ours.peak_bytes()?;
        let [ours] = self.args.medians([&|| ours.time()])?;
        let (target, none) = (format!("{}: {}", ms(most), verdict(ours < most)), String::new);
        self.table.row(&[
            format!("`{name}`"),
            input.into(),
            ms(ours),
            mb(peak),
            none(),
            none(),
            target,
        ]);
        Ok(())
    }
}

fn in_both_places<'a>(job: &Job<'a>) -> [(&'static str, Job<'a>); 2] {
    [("no repository", job.clone().outside_the_repository()), ("in a repository", job.clone())]
}

fn one_call(races: &mut Races, name: &str, sample: &Sample) -> Result<()> {
    let (prompt, base) = (sample.put("prompt.txt", "Say hello."), sample.model.url() + "/v1");
    let client = json!({"type": "openai-compatible", "name": "fake", "api_base": base});
    let config = json!({"model": "fake:fake-model", "stream": false, "clients": [client]});
    sample.put("aichat/config.yaml", config.to_string());
    let body =
        json!({"model": "fake-model", "messages": [{"role": "user", "content": "Say hello."}]});

    let job = |line| Job::new(sample, line).reading(prompt.clone()).prints(SUMMARY);
    let curl =
        job("curl --silent --fail --data").arg(body.to_string()).arg(base + "/chat/completions");
    for (place, ours) in
        in_both_places(&job("llm-call --prompt -").with(sample.model.env("openai")))
    {
        let input = format!("one call, {place}");
        if let Some(program) = &races.args.aichat {
            let aichat = job("AICHAT_CONFIG_DIR=../aichat aichat").of_program(program)?;
            races.against(
                (name, &input, &ours),
                ("aichat", &|| aichat.time()),
                Target::TimesAsFast(2.0),
            )?;
        }
        races.against((name, &input, &ours), ("curl", &|| curl.time()), Target::None)?;
    }
    Ok(())
}

fn large_diff(races: &mut Races, name: &str, sample: &Sample) -> Result<()> {
    let diff = history::patches(&races.args.repositories, LARGE_DIFF_BYTES)?;
    let files = adl_diff::parse(&diff)?;
    let last = files.iter().rfind(|file| file.path().is_ascii()).context("there is no commit")?;
    let file = sample.put("large.diff", &diff);
    let job = |line| Job::new(sample, line).reading(file.clone()).prints(last.path());
    let git = job("git apply --numstat").outside_the_repository();
    for (place, ours) in in_both_places(&job("diff-budget --only")) {
        let input = format!("{} of commits, {} files, {place}", mb(diff.len() as u64), files.len());
        let yardstick = "`git apply --numstat`";
        races.against(
            (name, &input, &ours),
            (yardstick, &|| git.time()),
            Target::TimesAsFast(2.0),
        )?;
    }
    Ok(())
}

fn long_thread(races: &mut Races, name: &str, sample: &Sample) -> Result<()> {
    let input = format!("{LONG_THREAD} comments");
    races.within((name, &input, &planning(sample, LONG_THREAD)?), Duration::from_millis(50))
}

fn dashboard(races: &mut Races, name: &str, sample: &Sample) -> Result<()> {
    let (records, page) =
        (sample.put("runs.jsonl", journal(MANY_RECORDS)?), sample.put("page", ""));
    let job = Job::new(sample, "adl stats --html ../page --records").arg(records);
    job.time()?;
    let bytes = bytes_of(&page)?;
    let size = format!("a page of {} (2 MB: {})", mb(bytes), verdict(bytes < 2_000_000));
    let job = job.proven_by("</html>", Some("tail -c 20 ../page; rm ../page"));
    races.within((name, &format!("{MANY_RECORDS} records to {size}"), &job), Duration::from_secs(1))
}

/// Against tree-sitter alone, on all cores, with the files already in memory.
fn guardrails(races: &mut Races, name: &str, source: &Path) -> Result<()> {
    let repo = Repo::at(source);
    let commits = history::source_commits(&repo, GUARDED_COMMITS)?;
    let diff = repo.diff(commits.last().context("no commit touches a source file")?, "HEAD")?;
    let (files, mut objects, mut sources) = (adl_diff::parse(&diff)?, repo.objects()?, Vec::new());
    for file in files.iter().filter(|file| history::language_of(file.path()).is_some()) {
        for blob in [file.old_blob, file.new_blob].into_iter().flatten() {
            sources.extend(Language::of(file.path()).zip(objects.read(blob)?));
        }
    }
    let bare_parse = || {
        let started = Instant::now();
        sources.par_iter().with_max_len(1).for_each(|(language, source)| {
            std::hint::black_box(adl_syntax::bare_parse(*language, &source.bytes));
        });
        Ok(started.elapsed())
    };
    let sample = Sample::of(&races.args.adl()?, source, 1)?;
    sample.repo.bytes(["update-ref", "HEAD", &repo.text(["rev-parse", "HEAD"])?])?;
    let ours = Job::new(&sample, "guardrail-check --only --exit-zero");
    let ours = ours.reading(sample.put("input.diff", &diff)).prints(r#""passed": "#);
    let input = format!("{}: {} commits, {} files", title(source), commits.len(), files.len());
    // The yardstick runs in this process, and unoptimised it is too easy to beat.
    let target = if cfg!(debug_assertions) { Target::None } else { Target::TimesAsLong(1.5) };
    races.against((name, &input, &ours), ("the bare parse", &bare_parse), target)
}

fn review(races: &mut Races, name: &str, source: &Path) -> Result<()> {
    let sample = Sample::of(&races.args.adl()?, source, 1)?;
    let ours = Job::new(&sample, "adl review --base main").prints(SUMMARY);
    let node = Job::new(&sample, "node -e 0");
    let input =
        format!("{}: {} KB, {} files", title(source), sample.diff()?.len() / 1000, sample.files()?);
    races.against((name, &input, &ours), ("`node -e 0`", &|| node.time()), Target::TimesAsLong(3.0))
}

fn context(races: &mut Races, name: &str, source: &Path) -> Result<()> {
    let sample = Sample::of(&races.args.adl()?, source, 1)?;
    let diff = sample.put("input.diff", sample.diff()?);
    sample.pad_to(LARGE_REPOSITORY)?;
    let ours = Job::new(&sample, name).reading(diff).prints(r#""context":{"#);
    let grep = Job::new(&sample, "git grep -l -F return HEAD").prints("HEAD:padding-1/");
    let input = format!("{}: {} files, in copies", title(source), sample.files()?);
    races.against((name, &input, &ours), ("`git grep`", &|| grep.time()), Target::TimesAsLong(3.0))
}

pub fn title(source: &Path) -> String {
    source.file_name().unwrap_or(source.as_os_str()).display().to_string()
}
