//! The same review by `adl` and by pr-agent: time, memory, model calls and prompt tokens.

use std::path::Path;

use adl_testkit::fake_provider::{FakeProvider, Request, Response};
use adl_tokens::Tokenizer;
use anyhow::{Context, Result, ensure};

use super::Args;
use super::job::Job;
use super::model::SUMMARY;
use super::sample::Sample;
use super::table::{Table, mb, ms};
use super::targets::title;

const TITLE: &str = "Beside pr-agent";
const NOTE: &str = "One review of the same branch, with room for the whole diff. Tokens are o200k, \
    with any reply schema.";
const PR_AGENT_ANSWER: &str = "review:\n  estimated_effort_to_review_[1-5]: 2\n  relevant_tests: No\n  \
    key_issues_to_review: []\n  security_concerns: ";

pub fn measure(args: &Args) -> Result<usize> {
    let Some(program) = args.pr_agent.as_ref().filter(|_| args.wants(TITLE, "adl review")) else {
        return Ok(0);
    };
    let columns = ["", "Input", "Time", "Peak memory", "Model calls", "Prompt tokens"];
    let mut table = Table::new(TITLE, NOTE, &columns);
    for source in &args.repositories {
        let sample = Sample::of(&args.adl()?, source, 1)?;
        let model = FakeProvider::scripted([Response::text(format!("{PR_AGENT_ANSWER}{SUMMARY}"))]);
        let theirs = pr_agent(&sample, program, &model)?;
        let ours = Job::new(&sample, "adl review --base main").prints(SUMMARY);
        // Counted in pr-agent's wire shape, and timed in the one whose answers cost the server nothing.
        sample.put("home/roomy/models.yaml", "openai_context_tokens: 200000");
        let counted = Job::new(&sample, "ADL_CONFIG_DIR=~/roomy adl review --base main");
        counted.with(sample.model.env("openai")).prints(SUMMARY).time()?;
        let our_calls = sample.model.requests();
        let (our_peak, their_peak) = (ours.peak_bytes()?, theirs.peak_bytes()?);
        let their_calls = model.requests();
        let stray = their_calls.iter().find(|call| !call.path.ends_with("/chat/completions"));
        ensure!(stray.is_none(), "pr-agent asked for {:?}", stray.map(|call| &call.path));
        let [our_time, their_time] = args.medians([&|| ours.time(), &|| theirs.time()])?;

        let diff_tokens = Tokenizer::O200k.count(&String::from_utf8_lossy(&sample.diff()?));
        for (name, time, peak, calls) in [
            ("`adl review`", our_time, our_peak, our_calls),
            ("`pr-agent review`", their_time, their_peak, their_calls),
        ] {
            let input = format!("{}: a diff of {diff_tokens} tokens", title(source));
            let tokens = calls.iter().map(Request::prompt_tokens).sum::<usize>().to_string();
            table.row(&[name.into(), input, ms(time), mb(peak), calls.len().to_string(), tokens]);
        }
    }
    Ok(table.rows)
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
