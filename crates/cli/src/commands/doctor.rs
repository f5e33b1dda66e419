//! `adl doctor`: tries what the loop will need, and says how to mend each thing that is missing.

use std::collections::BTreeSet;
use std::fs;
use std::io::Write;
use std::process::Stdio;

use adl_config::{ConfigFile, Models, ReviewEvidence};
use adl_dossier::{
    CheckResult, Dossier, Evidence, Prompt, Protection, Range, Stop, Task, TestStatus,
};
use adl_exec::{Author, sandbox_for};
use adl_host::Event;
use adl_text::escape;
use anstyle::AnsiColor;
use anyhow::{Context, Result, bail};
use serde::{Deserialize, Serialize};

use crate::launcher::Launcher;
use crate::{Exit, Options, provider};

/// The first that can merge without a work tree.
const OLDEST_GIT: (u32, u32) = (2, 38);
const OUTPUT_SHOWN: usize = 600;

/// One thing that was looked at. `forge-call probe` reports in this form too.
#[derive(Default, Serialize, Deserialize)]
#[serde(default)]
struct Probe {
    name: String,
    /// `None` when it could not be found out, or is a matter of choice.
    ok: Option<bool>,
    detail: String,
    fix: Option<String>,
}

impl Probe {
    fn fine(name: &str, detail: impl Into<String>) -> Self {
        Self { name: name.into(), ok: Some(true), detail: detail.into(), fix: None }
    }

    fn note(name: &str, detail: impl Into<String>, fix: &str) -> Self {
        Self { ok: None, fix: Some(fix.into()), ..Self::fine(name, detail) }
    }

    fn fault(name: &str, detail: impl Into<String>, fix: &str) -> Self {
        Self { ok: Some(false), ..Self::note(name, detail, fix) }
    }

    fn print(&self) {
        let (mark, colour) = match self.ok {
            Some(true) => ("ok  ", AnsiColor::Green),
            Some(false) => ("FAIL", AnsiColor::Red),
            None => ("note", AnsiColor::Yellow),
        };
        let fix = self.fix.as_ref().filter(|fix| !fix.is_empty() && self.ok != Some(true));
        let fix = fix.map(|fix| format!("\nfix: {fix}")).unwrap_or_default();
        let text =
            format!("{}: {}{fix}", self.name, self.detail.trim()).replace('\n', "\n        ");
        let (style, text) = (colour.on_default(), escape::terminal(&adl_secrets::redact(&text)));
        // With nobody reading, the exit status still tells.
        let _ = writeln!(anstream::stdout(), "{style}{mark}{style:#}  {text}");
    }
}

type Examination = fn(&Launcher) -> Result<Vec<Probe>>;

pub fn run(options: &Options) -> Result<Exit> {
    let mut all = Vec::new();
    let mut report = |name: &str, probes: Result<Vec<Probe>>| {
        let probes =
            probes.unwrap_or_else(|error| vec![Probe::fault(name, format!("{error:#}"), "")]);
        if !options.json {
            probes.iter().for_each(Probe::print);
        }
        all.extend(probes);
    };
    report("git", git());
    match Launcher::open(options) {
        Err(error) => report("config", Err(error)),
        Ok(launcher) => {
            let examinations: [(&str, Examination); 5] = [
                ("config", config),
                ("model", models),
                ("github", github),
                ("sandbox", sandbox),
                ("checks", checks),
            ];
            for (name, examine) in examinations {
                report(name, examine(&launcher));
            }
        }
    }
    if options.json {
        crate::print_json(&all)?;
    }
    Ok(if all.iter().any(|probe| probe.ok == Some(false)) { Exit::No } else { Exit::Fine })
}

fn git() -> Result<Vec<Probe>> {
    let said = adl_git::Repo::here().text(["version"])?;
    let mut numbers = said.split([' ', '.']).filter_map(|word| word.parse::<u32>().ok());
    let version = said.trim_start_matches("git version ");
    let (major, minor) = OLDEST_GIT;
    Ok(vec![match numbers.next().zip(numbers.next()) >= Some(OLDEST_GIT) {
        true => Probe::fine("git", version),
        false => Probe::fault("git", version, &format!("install git {major}.{minor} or later")),
    }])
}

fn config(launcher: &Launcher) -> Result<Vec<Probe>> {
    let names: Vec<&str> = launcher.config.files().keys().map(String::as_str).collect();
    let detail = if names.is_empty() { "the defaults".into() } else { names.join(", ") };
    Ok(vec![Probe::fine("config", detail)])
}

/// Only a real request shows that a key and a model's name work, so each model gets a tiny one.
fn models(launcher: &Launcher) -> Result<Vec<Probe>> {
    let (config, mut seen, mut probes) =
        (launcher.config.load::<Models>()?, BTreeSet::new(), Vec::new());
    for task in Task::all() {
        let model = config.route(task)?.primary;
        let name = provider::name(&model);
        let missing = model.missing_variable();
        if !seen.insert(missing.map_or(name.clone(), String::from)) {
            continue;
        }
        probes.push(match missing {
            // The workflows have keys of their own.
            Some(variable) if !callers(launcher).is_empty() => Probe::note(
                "model",
                format!("{variable} is not set on this machine"),
                provider::HOW_TO_SET_UP,
            ),
            Some(variable) => {
                Probe::fault("model", format!("{variable} is not set"), provider::HOW_TO_SET_UP)
            }
            None if launcher.options.dry_run => {
                Probe::note("model", format!("{name} was not tried"), "drop --dry-run")
            }
            None => {
                let mut request = Dossier::default();
                let user = "Reply with the one word: ready".into();
                request.set(&vec![Prompt { task: Some(task), user, ..Prompt::default() }]);
                match ask(launcher, &["llm-call", "--deadline", "60"], &request) {
                    Ok(_) => Probe::fine("model", format!("{name} answers")),
                    Err(error) => Probe::fault(
                        "model",
                        format!("{name}: {error}"),
                        "check the key, the model's name and the endpoint",
                    ),
                }
            }
        });
    }
    Ok(probes)
}

fn github(launcher: &Launcher) -> Result<Vec<Probe>> {
    #[derive(Deserialize)]
    struct Probed {
        probe: Vec<Probe>,
    }
    let callers = callers(launcher);
    if callers.is_empty() && !launcher.on_github() {
        return Ok(vec![Probe::note(
            "github",
            "no adl workflow is set up",
            "for GitHub, run `adl init`",
        )]);
    }
    if callers.iter().any(|text| text.contains(super::init::NO_OWNER)) {
        let fix = super::init::HOW_TO_NAME_SOURCE;
        return Ok(vec![Probe::fault("github", "the workflows do not name adl's repository", fix)]);
    }
    let answer = ask(launcher, &["forge-call", "probe", "--forge", "github"], &Dossier::default())?;
    Ok(serde_json::from_value::<Probed>(serde_json::to_value(answer)?)?.probe)
}

fn callers(launcher: &Launcher) -> Vec<String> {
    let files = fs::read_dir(launcher.repo.dir().join(".github/workflows")).into_iter().flatten();
    let own =
        files.flatten().filter(|file| file.file_name().as_encoded_bytes().starts_with(b"adl-"));
    own.filter_map(|file| fs::read_to_string(file.path()).ok()).collect()
}

fn sandbox(launcher: &Launcher) -> Result<Vec<Probe>> {
    let confinement = match launcher.options.no_sandbox {
        true => Ok(None),
        false => sandbox_for(Author::ModelOrStranger),
    };
    let confinement = match confinement {
        Ok(Some(confinement)) => confinement,
        Ok(None) => {
            let detail = "none is used, so checks and agents can read and change all that you can";
            return Ok(vec![Probe::note(
                "sandbox",
                detail,
                "unset ADL_SANDBOX, or drop --no-sandbox",
            )]);
        }
        Err(error) if crate::sandbox::runs_code(launcher)? => return Err(error),
        Err(error) => return Ok(vec![Probe::note("sandbox", format!("{error:#}"), "")]),
    };
    let protections = [
        (Protection::Files, "reading or changing your files"),
        (Protection::Truncation, "emptying them"),
        (Protection::Signals, "signalling your programs"),
        (Protection::UnixSockets, "reaching your services through Unix sockets"),
        (Protection::Leftovers, "leaving a process behind"),
    ];
    let opens_sockets = launcher.config.load::<ReviewEvidence>()?.sandbox.unix_sockets;
    let (mut stopped, mut open) = (Vec::new(), vec!["the network, local ports included"]);
    for (protection, words) in protections {
        let is_opened = protection == Protection::UnixSockets && opens_sockets;
        let holds = confinement.enforced.contains(&protection) && !is_opened;
        if holds { &mut stopped } else { &mut open }.push(words);
    }
    let detail = format!(
        "{}\nstops: {}\ndoes not stop: {}",
        confinement.by,
        stopped.join("; "),
        open.join("; ")
    );
    Ok(vec![Probe::fine("sandbox", detail)])
}

fn checks(launcher: &Launcher) -> Result<Vec<Probe>> {
    let Some(branch) = launcher.repo.default_branch()? else {
        let fix = "make a first commit, or name the branch in ADL_DEFAULT_BRANCH";
        return Ok(vec![Probe::fault("checks", "there is no default branch", fix)]);
    };
    let checks = launcher.config.load::<ReviewEvidence>()?.checks;
    if checks.is_empty() {
        let file = format!("{}/{}", adl_config::directory_in_repository(), ReviewEvidence::NAME);
        let (detail, name) = ("none is configured, so changes go untested", &branch.name);
        let fix = match launcher.repo.dir().join(&file).exists() {
            true => format!("list them in {file}, and commit it on {name}"),
            false => format!("run `adl init --local`, and commit its file on {name}"),
        };
        return Ok(vec![Probe::note("checks", detail, &fix)]);
    }
    if !launcher.options.json {
        let names = checks.keys().map(String::as_str).collect::<Vec<_>>().join(", ");
        crate::tell(format!("...   running the checks on a clone of {}: {names}", branch.name));
    }
    let mut request = Dossier::default();
    request.set(&Range { base: None, head: branch.commit.clone(), base_tip: branch.commit });
    let evidence: Evidence =
        ask(launcher, &["check-run", "--fresh"], &request)?.require("check-run")?;
    let fix = "install what it needs, or mend it or its command in review-evidence.yaml; \
        while it is red nothing is approved";
    let probe = |check: &adl_dossier::CheckRun| {
        let name = format!("check {}", check.name);
        match check.result {
            CheckResult::Pass => {
                let known =
                    check.tests.as_ref().map_or("only its exit code is known".into(), |it| {
                        let tests =
                            adl_text::wording::counted((it.passed + it.skipped) as u64, "test");
                        format!("it reports {tests}, {} of them skipped", it.skipped)
                    });
                Probe::fine(
                    &name,
                    format!("`{}` passes on {}; {known}", check.command, branch.name),
                )
            }
            result => {
                let output = escape::tail(&check.output(), OUTPUT_SHOWN).into_owned();
                Probe::fault(
                    &name,
                    format!("`{}` on {}: {result}\n{output}", check.command, branch.name),
                    fix,
                )
            }
        }
    };
    let mut probes: Vec<Probe> = evidence.checks.iter().map(probe).collect();
    if evidence.status == TestStatus::Unverified && !evidence.problem.is_empty() {
        probes.push(Probe::fault("checks", evidence.problem, ""));
    }
    Ok(probes)
}

/// Runs a tool quietly; what it would have said of a failure is the error.
fn ask(launcher: &Launcher, call: &[&str], request: &Dossier) -> Result<Dossier> {
    let mut command = launcher.command(call[0]);
    command.args(&call[1..]).stdin(launcher.as_input(request)?).stderr(Stdio::piped());
    // A fallback that answers would hide a key that does not work.
    command.env("ADL_LOG", "json").env("AI_PROVIDER_FALLBACK", "none");
    let output = command.output().with_context(|| format!("cannot start {}", call[0]))?;
    let Ok(answer) = Dossier::parse(&output.stdout) else {
        let mut lines = output.stderr.rsplit(|&byte| byte == b'\n');
        let event = lines.find_map(|line| serde_json::from_slice::<Event>(line).ok());
        bail!(event.map_or(format!("{} died", call[0]), |event| event.text("message").into()));
    };
    match answer.get::<Stop>()? {
        Some(stop) => bail!(stop.reason),
        None => Ok(answer),
    }
}
