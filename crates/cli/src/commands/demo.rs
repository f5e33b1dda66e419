//! `adl demo`: the whole loop on a small sample with a real bug.

use std::os::unix::process::ExitStatusExt;
use std::process::Command;

use adl_config::{Config, Models};
use adl_dossier::Task;
use anyhow::{Context, Result, ensure};
use clap::Args;
use signal_hook::consts::SIGPIPE;

use crate::embedded::{self, Files, embed};
use crate::launcher::{Launcher, NO_BASH, path_with_siblings};
use crate::{Exit, Options, tell};

const DEMO: Files = embed!("demo":
    "demo.sh", "model.sh", "issue.md",
    "sample/version.sh", "sample/test.sh", "sample/.autonomous-dev-loop/review-evidence.yaml",
    "answers/validation.txt", "answers/generation.txt", "answers/overreach.txt",
    "answers/retreat.txt", "answers/review.txt", "answers/autofix.txt", "answers/approval.txt",
);

/// Variables that would point the demo at the user's own repository, forge or agent.
const NOT_INHERITED: [&str; 12] = [
    "ADL_AGENT_COMMAND",
    "ADL_CONFIG_DIR",
    "ADL_CONFIG_PATH",
    "ADL_DEFAULT_BRANCH",
    "ADL_STATE_DIR",
    "CI",
    adl_host::CI_MARKER,
    "GIT_COMMON_DIR",
    "GIT_DIR",
    "GIT_INDEX_FILE",
    "GIT_OBJECT_DIRECTORY",
    "GIT_WORK_TREE",
];

/// Run the whole loop on a small sample repository, in a temporary folder
#[derive(Args)]
#[command(after_help = "Example:\n  adl demo --scripted")]
pub struct Demo {
    /// Use the scripted answers even though a provider is set up
    #[arg(long)]
    scripted: bool,
}

impl Demo {
    pub fn run(self, options: &Options) -> Result<Exit> {
        ensure!(!options.dry_run, "the demo writes only in a folder of its own; drop --dry-run");
        let folder = embedded::temporary_folder("adl-demo-")?.keep();
        embedded::unpack(DEMO, &folder)?;
        let sample = folder.join("sample");
        let mut demo = Command::new("bash");
        demo.arg("../demo.sh").current_dir(&sample);
        for name in NOT_INHERITED {
            demo.env_remove(name);
        }
        demo.env("PATH", path_with_siblings()?).env("ADL_FORGE", "local");
        demo.env("ADL_CLONE_DIR", folder.join("clones"));

        if options.no_sandbox {
            demo.env("ADL_SANDBOX", "off");
        }

        match self.chosen_model()? {
            Some(model) => {
                tell(format!("This run asks {model}. With --scripted it asks no model."))
            }
            None => {
                tell(
                    "No model is asked: the answers are scripted, model-written ones that the \
                     `command` provider replays.\nEvery gate, commit and test is real.",
                );
                let names = std::env::vars_os().map(|(name, _)| name);
                for name in names.filter(|name| name.as_encoded_bytes().starts_with(b"AI_PROVIDER"))
                {
                    demo.env_remove(name);
                }
                demo.env("AI_PROVIDER", "command").env("ADL_LLM_COMMAND", "bash ../model.sh");
                if !options.no_sandbox {
                    demo.env("ADL_SANDBOX", "optional");
                }
            }
        }
        let status = demo.status().context(NO_BASH)?;
        if status.signal() == Some(SIGPIPE) {
            return Ok(Exit::Failed);
        }
        let exit = Launcher::exit_of("the demo", Ok(status))?;
        tell(format!("\nTo look around:\n  cd {}\n  adl show 1", sample.display()));
        Ok(exit)
    }

    fn chosen_model(&self) -> Result<Option<String>> {
        if self.scripted {
            return Ok(None);
        }
        let model = Config::default().load::<Models>()?.route(Task::Generation)?.primary;
        Ok(model.missing_variable().is_none().then(|| crate::provider::name(&model)))
    }
}
