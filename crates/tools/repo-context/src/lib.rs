//! `repo-context`: finds the files, callers, documents and dependencies worth showing to a model.
//! Everything is read from git objects, never from the work tree.

mod dependencies;
mod instructions;
mod note;
mod patch;
mod review;

use adl_dossier::{Context, Task};
use adl_host::Event;
use adl_runner::{Gate, Input, Run};
use adl_source as tree;
use anyhow::Result;
use clap::Parser;

/// Find the files, callers, documents and dependencies worth showing to a model
#[derive(Parser)]
#[command(
    name = "repo-context",
    after_help = "Examples:\n  \
        git diff main | repo-context review --jq '.context.notes[].text'\n  \
        echo '{\"item\": {\"title\": \"Totals are rounded twice\"}}' | repo-context generation"
)]
pub struct Tool {
    /// generation, autofix or review; other stages need no context
    task: Task,
}

impl adl_runner::Tool for Tool {
    fn input(&self) -> Input {
        Input::DossierOrDiff
    }

    fn run(&self, run: &mut Run) -> Result<Gate> {
        // A later turn of a conversation gets what it asks for from `repo-lookup`.
        if run.dossier.has::<Context>() && run.dossier.asked_again()?.is_some() {
            return Ok(Gate::Passed);
        }
        let head = run.dossier.head()?;
        let context: Context = match self.task {
            Task::Generation => instructed(run, patch::for_issue(run, &head)?)?,
            Task::Autofix => instructed(run, patch::for_findings(run, &head)?)?,
            Task::Review => review::context(run, &head)?,
            Task::Validation | Task::Audit | Task::Conflicts | Task::Permission => {
                return Ok(Gate::Passed);
            }
        };
        for problem in &context.problems {
            Event::warn("search_failed", problem).emit();
        }
        run.dossier.set(&context);
        Ok(Gate::Passed)
    }
}

fn instructed(run: &Run, context: Context) -> Result<Context> {
    let paths: Vec<&str> = context.files.iter().map(|file| &*file.path).collect();
    Ok(Context { instructions: instructions::near(&run.repo, &paths)?, ..context })
}
