//! One call to an instant loopback server: `llm-call` against aichat, with curl as the floor.

use std::path::PathBuf;
use std::process::Command;

use adl_fake_provider::{FakeProvider, Response};
use anyhow::{Result, ensure};
use serde_json::json;

use crate::tools;

const PROMPT: &str = "Say hello.";

/// Time one model call by llm-call, aichat and curl
#[derive(clap::Args)]
pub struct Args {
    /// Also time it inside this repository, where config is looked up with git
    repository: Option<PathBuf>,
    #[arg(long, default_value = "aichat")]
    aichat: PathBuf,
}

pub fn run(args: &Args) -> Result<()> {
    let server = FakeProvider::scripted([Response::text("Hello.")]);
    let (outside, base) = (tempfile::tempdir()?, format!("{}/v1", server.url()));
    let client =
        json!({"type": "openai-compatible", "name": "fake", "api_base": base, "api_key": "none"});
    let config =
        json!({"model": "fake:fake-model", "stream": false, "save": false, "clients": [client]});
    std::fs::write(outside.path().join("config.yaml"), config.to_string())?;
    let prompt = outside.path().join("prompt.txt");
    std::fs::write(&prompt, PROMPT)?;

    let mut ours = tools::command("llm-call")?;
    ours.args(["--prompt", "-"]).envs(server.env("openai"));
    let mut aichat = Command::new(&args.aichat);
    aichat.env("AICHAT_CONFIG_DIR", outside.path()).env("NO_PROXY", "127.0.0.1");
    let mut curl = Command::new("curl");
    let body = json!({"model": "fake-model", "messages": [{"role": "user", "content": PROMPT}]});
    curl.args([
        "--fail",
        "--noproxy",
        "*",
        "--data",
        &body.to_string(),
        &format!("{base}/chat/completions"),
    ]);

    let places =
        [("no repository", Some(outside.path())), ("in a repository", args.repository.as_deref())];
    for (place, folder) in places {
        let Some(folder) = folder else { continue };
        let [ours, aichat, curl] =
            tools::median_times([&mut ours, &mut aichat, &mut curl], &prompt, folder)?;
        let ratio = aichat.as_secs_f64() / ours.as_secs_f64();
        println!(
            "{place}: llm-call {ours:.1?}, aichat {aichat:.1?} ({ratio:.2}x), curl {curl:.1?}"
        );
    }
    ensure!(
        server.requests().iter().all(|request| request.user().contains(PROMPT)),
        "a call lost its prompt"
    );
    Ok(())
}
