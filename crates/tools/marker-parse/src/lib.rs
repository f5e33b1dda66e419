//! `marker-parse`: folds a thread's markers, labels and commands into state.

mod rest;

use adl_config::Loop;
use adl_dossier::{Command, Item, Thread, Verb};
use adl_runner::{Gate, Input, Run, unreadable};
use anyhow::{Context, Result};
use clap::Parser;

/// Fold a thread's markers, labels and commands into the loop's state
#[derive(Parser)]
#[command(name = "marker-parse", after_help = EXAMPLE)]
pub struct Tool {
    /// A login whose markers are trusted, beside the forge's own and those in loop.yaml
    #[arg(long, value_name = "LOGIN")]
    bot: Vec<String>,
}

const EXAMPLE: &str = "Example:\n  \
    gh api --paginate repos/OWNER/REPO/issues/7/comments | marker-parse --bot 'github-actions[bot]'";

impl adl_runner::Tool for Tool {
    fn input(&self) -> Input {
        Input::DossierOrList
    }

    fn run(&self, run: &mut Run) -> Result<Gate> {
        let mut thread = match run.text.take() {
            Some(list) => {
                Thread { logins: Vec::new(), comments: rest::comments(&list).map_err(unreadable)? }
            }
            None => run.dossier.require("forge-call read")?,
        };
        let known = thread.logins.len();
        thread.logins.extend(self.bot.iter().cloned().chain(run.load::<Loop>()?.logins));
        if thread.logins.is_empty() && !thread.comments.is_empty() {
            return Err(unreadable(
                "no login is trusted with markers; name the loop's with --bot LOGIN",
            ));
        }
        let item: Item = run.dossier.get_or_default()?;
        let range = run.dossier.get_or_default()?;
        let (markers, mut state) = adl_loop::state::fold(&item, &range, &thread, &run.load()?);
        let pressed = button(&item)?.filter(|command| {
            !markers.iter().any(|marker| marker.fields.get("id") == Some(&command.id))
        });
        state.commands.extend(pressed);
        if thread.logins.len() > known && run.dossier.has::<Thread>() {
            run.dossier.set(&thread);
        }
        run.dossier.set(&markers);
        run.dossier.set(&state);
        Ok(Gate::Passed)
    }
}

/// A workflow's button gives a command without a comment.
fn button(item: &Item) -> Result<Option<Command>> {
    let Some(verb) = adl_host::variable("ADL_ASKED_TO").filter(|_| item.asked_by.is_some()) else {
        return Ok(None);
    };
    let verb: Verb = verb.parse().with_context(|| format!("ADL_ASKED_TO={verb} is no command"))?;
    let id = format!("run:{}", adl_host::run_id().unwrap_or_default());
    Ok(Some(Command { verb, id, from_round: 0, allow: None }))
}
