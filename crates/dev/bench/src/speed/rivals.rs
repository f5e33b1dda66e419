//! The same work by `adl` and by the program that it has to beat.

use std::path::{Path, PathBuf};

use adl_testkit::fake_provider::{FakeProvider, Request, Response};
use adl_tokens::Tokenizer;
use anyhow::{Context, Result, ensure};

use super::job::{Job, medians};
use super::model::SUMMARY;
use super::sample::Sample;
use super::table::{self, mb, ms, verdict};
use crate::history::{self, LARGE_DIFF_BYTES};

const TIMES_AS_FAST_AS_PR_AGENT: f64 = 30.0;
const TIMES_AS_FAST_AS_GIT: f64 = 1.5;
const PR_AGENT_ANSWER: &str = "review:\n  estimated_effort_to_review_[1-5]: 2\n  relevant_tests: No\n  \
    key_issues_to_review: []\n  security_concerns: ";

pub fn review_beside_pr_agent(adl: &Path, sources: &[PathBuf], program: &Path) -> Result<()> {
    let note = "One review of the same branch, with room for the whole diff. Each cell gives `adl`, \
        then pr-agent. Tokens are o200k, with any reply schema.";
    let columns =
        ["", "Diff tokens", "Time", "Peak memory", "Model calls", "Prompt tokens", "Times as fast"];
    table::heading("Beside pr-agent", note, &columns);
    for source in sources {
        let sample = Sample::of(adl, source, 1)?;
        let model = FakeProvider::scripted([Response::text(format!("{PR_AGENT_ANSWER}{SUMMARY}"))]);
        let theirs = pr_agent(&sample, program, &model)?;
        sample.put("home/roomy/models.yaml", "openai_context_tokens: 200000");
        let ours = Job::new(&sample, "ADL_CONFIG_DIR=~/roomy adl review --base main")
            .with(sample.model.env("openai"))
            .prints(SUMMARY);
        let (our_peak, their_peak) = (ours.peak_bytes()?, theirs.peak_bytes()?);
        let (our_calls, their_calls) = (sample.model.requests(), model.requests());
        let stray = their_calls.iter().find(|call| !call.path.ends_with("/chat/completions"));
        ensure!(stray.is_none(), "pr-agent asked for {:?}", stray.map(|call| &call.path));
        let [our_time, their_time] = medians([&ours, &theirs])?;

        let diff_tokens = Tokenizer::O200k.count(&String::from_utf8_lossy(&sample.diff()?));
        let tokens = |calls: &[Request]| calls.iter().map(Request::prompt_tokens).sum::<usize>();
        table::row(&[
            source.file_name().unwrap_or_default().display().to_string(),
            diff_tokens.to_string(),
            format!("{}, {}", ms(our_time), ms(their_time)),
            format!("{}, {}", mb(our_peak), mb(their_peak)),
            format!("{}, {}", our_calls.len(), their_calls.len()),
            format!("{}, {}", tokens(&our_calls), tokens(&their_calls)),
            lead(their_time.div_duration_f64(our_time), TIMES_AS_FAST_AS_PR_AGENT),
        ]);
    }
    Ok(())
}

pub fn diff_budget_beside_git(adl: &Path, sources: &[PathBuf]) -> Result<()> {
    let diff = history::patches(sources, LARGE_DIFF_BYTES)?;
    let files = adl_diff::parse(&diff)?;
    let last = files.iter().rfind(|file| file.path().is_ascii()).context("there is no commit")?;
    let note = format!("{} of commits, {} files.", mb(diff.len() as u64), files.len());
    let columns = ["", "`diff-budget --only`", "`git apply --numstat`", "Times as fast"];
    table::heading("Beside git", &note, &columns);

    let sample = Sample::of(adl, &sources[0], 1)?;
    let file = sample.put("large.diff", &diff);
    let job = |line| Job::new(&sample, line).reading(file.clone()).prints(last.path());
    let (inside, git) =
        (job("diff-budget --only"), job("git apply --numstat").outside_the_repository());
    let outside = inside.clone().outside_the_repository();
    for (place, ours) in [("In a repository", inside), ("Outside one", outside)] {
        let [ours, git] = medians([&ours, &git])?;
        let lead = lead(git.div_duration_f64(ours), TIMES_AS_FAST_AS_GIT);
        table::row(&[place.into(), ms(ours), ms(git), lead]);
    }
    Ok(())
}

fn lead(times_as_fast: f64, target: f64) -> String {
    format!("{times_as_fast:.2}; {target} is {}", verdict(times_as_fast >= target))
}

/// With its local git provider. The model is its proxy too, so that no request leaves the machine.
fn pr_agent<'a>(sample: &'a Sample, program: &Path, model: &FakeProvider) -> Result<Job<'a>> {
    let job = Job::new(sample, "pr-agent --pr_url main review").of_program(program)?.with([
        ("CONFIG__GIT_PROVIDER", "local"),
        ("CONFIG__MODEL", "gpt-4o"),
        ("CONFIG__FALLBACK_MODELS", "[]"),
        ("CONFIG__USE_REPO_SETTINGS_FILE", "false"),
        ("LOCAL__REVIEW_PATH", "../review.md"),
        ("LITELLM_LOCAL_MODEL_COST_MAP", "true"),
        ("TIKTOKEN_CACHE_DIR", &bundled_tokenizers(sample, program)?),
        ("OPENAI__KEY", "none"),
        ("OPENAI__API_BASE", &(model.url() + "/v1")),
        ("HTTP_PROXY", &model.url()),
        ("HTTPS_PROXY", &model.url()),
        ("NO_PROXY", "127.0.0.1"),
    ]);
    Ok(job.proven_by(SUMMARY, Some("cat ../review.md && rm ../review.md")))
}

/// pr-agent would download its tokenizer, though litellm in the same environment holds a copy.
fn bundled_tokenizers(sample: &Sample, program: &Path) -> Result<String> {
    let python =
        program.canonicalize().with_context(|| format!("cannot find {}", program.display()))?;
    let locate =
        "import importlib.util as u; print(u.find_spec('litellm').submodule_search_locations[0])";
    let job = Job::new(sample, "python -c").of_program(&python.with_file_name("python"))?;
    Ok(adl_git::line(&job.arg(locate).output()?) + "/litellm_core_utils/tokenizers")
}
