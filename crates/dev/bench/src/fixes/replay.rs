//! One fix, as a machine's patch, through `adl run`.

use std::collections::BTreeSet;
use std::fs;
use std::path::Path;
use std::process::{Command, Output};

use adl_config::{Config, ReviewEvidence};
use adl_dossier::{Dossier, Guardrails, Next, Standing};
use adl_git::Repo;
use anyhow::{Result, ensure};
use serde::{Deserialize, Serialize};

use super::cases::{Case, Project};

const EVIDENCE: &str = "review-evidence.yaml";
const CONFIG_FOLDER: &str = ".autonomous-dev-loop";
/// A prompt is known by its checksum, so an answer is never given to another question.
const MODEL: &str = r#"prompt=$(cat)
case $ADL_STAGE in
  validation) cat "$DEMO/answers/validation.txt" ;;
  review) cat "$DEMO/answers/approval.txt" ;;
  permission)
    file=$QUESTIONS.$(cksum <<<"$prompt" | cut -d' ' -f1)
    printf '%s\n' "$prompt" > "$file.prompt"
    touch "$ASKED"
    cat "$file.answer" 2>/dev/null || echo '{"changes": []}' ;;
esac"#;

#[derive(Default, Serialize, Deserialize)]
pub struct Outcome {
    /// The maintainers' own commit passes the checks here.
    pub is_green: bool,
    pub is_approved: bool,
    pub reached_permission: bool,
    /// The code that the run stopped with, and the rules that refused the patch.
    pub why: BTreeSet<String>,
}

pub fn replay(project: &Project, case: &Case, work: &Path) -> Result<Outcome> {
    let scratch = tempfile::Builder::new().prefix("case-").tempdir_in(work)?;
    let (patch, asked) = (scratch.path().join("fix.diff"), scratch.path().join("asked"));
    fs::write(&patch, &case.patch)?;
    let evidence = project.evidence.replace("{case}", &case.id).replace("{tests}", &case.tests()?);
    let repo = at_base(project, case, &evidence, &scratch.path().join("repo"))?;
    let log = work.join(format!("logs/{}.txt", case.id));
    let keep = |output: &Output| fs::write(&log, [&output.stdout[..], &output.stderr].concat());

    let own = maintainers_run(&repo, &patch, &evidence)?;
    if !own.status.success() {
        keep(&own)?;
        return Ok(Outcome::default());
    }
    let adl = |arguments: &[&str]| -> Result<Output> {
        let mut command = crate::tools::command("adl")?;
        command.args(arguments).current_dir(repo.dir());
        command.envs([("AI_PROVIDER", "command"), ("ADL_LLM_COMMAND", MODEL)]);
        command.env("DEMO", adl_testkit::DEMO).env("ASKED", &asked);
        command.env("QUESTIONS", work.join("permission").join(&case.id));
        command.env("ADL_CLONE_DIR", scratch.path().join("clones"));
        // A fix round finds the patch applied, and has nothing to add.
        command.env("ADL_AGENT_COMMAND", format!("git apply '{}'; echo Done.", patch.display()));
        Ok(command.env("ADL_AGENT_KEEP_PATHS", &patch).output()?)
    };
    let (title, body) = case.issue.split_once('\n').unwrap_or((&case.issue, ""));
    let opened = adl(&["issue", &format!("--body={}", body.trim()), "--", title.trim()])?;
    ensure!(opened.status.success(), "{}", String::from_utf8_lossy(&opened.stderr));
    keep(&adl(&["run", "1"])?)?;

    let status: Dossier = serde_json::from_slice(&adl(&["status", "1", "--json"])?.stdout)?;
    let next: Next = status.require("adl status")?;
    let mut why = refusing_rules(&repo)?;
    why.insert(next.code.map_or("failed".into(), |code| code.to_string()));
    let is_approved = next.status == Standing::Approved;
    Ok(Outcome { is_green: true, is_approved, reached_permission: asked.exists(), why })
}

/// A repository whose one commit is the fix's base, with the checks configured.
fn at_base(project: &Project, case: &Case, evidence: &str, folder: &Path) -> Result<Repo> {
    fs::create_dir_all(folder.join(CONFIG_FOLDER))?;
    let (repo, source) = (Repo::at(folder), project.repository.canonicalize()?);
    repo.text(["init", "-q", "-b", "main"])?;
    repo.text(["config", "user.name", "maintainer"])?;
    repo.text(["config", "user.email", "maintainer@example.com"])?;
    repo.text(["fetch", "-q", "--depth=1", &source.to_string_lossy(), &case.base])?;
    repo.text(["read-tree", "-u", "--reset", "FETCH_HEAD"])?;
    fs::remove_file(folder.join(".git/shallow"))?;
    fs::write(folder.join(CONFIG_FOLDER).join(EVIDENCE), evidence)?;
    repo.text(["add", "-f", CONFIG_FOLDER])?;
    repo.text(["commit", "-qm", "Base"])?;
    Ok(repo)
}

/// Runs without `adl`, so that no fault of its own can have a case left out.
fn maintainers_run(repo: &Repo, patch: &Path, evidence: &str) -> Result<Output> {
    let config: ReviewEvidence = Config::of_files([(EVIDENCE, evidence)]).load()?;
    let checks = config.checks.values().map(|check| &check.command);
    let lines: Vec<&str> = config.setup.iter().chain(checks).map(|it| it.0.as_str()).collect();
    repo.text(["apply", &patch.to_string_lossy()])?;
    let mut bash = Command::new("bash");
    let output = bash.args(["-ec", &lines.join("\n")]).current_dir(repo.dir()).output()?;
    repo.text(["reset", "-q", "--hard"])?;
    repo.text(["clean", "-qfdx"])?;
    Ok(output)
}

fn refusing_rules(repo: &Repo) -> Result<BTreeSet<String>> {
    let mut rules = BTreeSet::new();
    for run in fs::read_dir(repo.dir().join(".git/adl/runs"))? {
        let Ok(saved) = fs::read(run?.path().join("dossier.json")) else { continue };
        let findings =
            serde_json::from_slice::<Dossier>(&saved)?.get_or_default::<Guardrails>()?.findings;
        rules.extend(findings.into_iter().filter(|it| it.blocks()).map(|it| it.rule));
    }
    Ok(rules)
}
