//! Runs a subcommand.

use std::path::Path;

use adl_config::{Label, Labels};
use adl_dossier::{ForgeKind, Item, Range, StopCode};
use adl_runner::Run;
use adl_secrets::redact;
use anyhow::{Context, Result, ensure};

use crate::event::Event;
use crate::forge::{Forge, MOST_CHARS, NewPull, Probe, Reading};
use crate::local::Actor;
use crate::{Body, Command, Tool, apply, branch, github, sweep, would};

const MOST_TITLE_CHARS: usize = 256;

pub fn execute(tool: &Tool, run: &mut Run) -> Result<()> {
    let connect = |run: &Run| tool.connect(run, Actor::Person);
    // Makes one change that has no result to print.
    let change = |run: &mut Run, what: String, step: &dyn Fn(&mut dyn Forge) -> Result<()>| {
        run.print(String::new());
        if tool.is_dry_run() {
            would(&what);
            return Ok(());
        }
        step(&mut *connect(run)?)
    };
    match &tool.command {
        Command::Read { number: Some(number), .. } => {
            let reading = connect(run)?.read(*number)?;
            record(run, reading)
        }
        Command::Read { changes, .. } if changes.branch => {
            record(run, branch::read(&run.repo, changes)?)
        }
        Command::Read { event, .. } => read_event(tool, run, event.as_deref()),
        Command::Reread => crate::latest::reread(tool, run),
        Command::Resume => crate::kept::resume(tool, run),
        Command::Fetch => {
            match (adl_host::chosen_forge(tool.forge)?, run.dossier.get::<Range>()?) {
                (ForgeKind::Github, Some(range)) => github::fetch(&run.repo, &range),
                _ => Ok(()),
            }
        }
        Command::Probe => probe(tool, run),
        Command::Open { title, body, branch, base } => {
            open(tool, run, title, body, branch.as_deref(), base.as_deref())
        }
        Command::Edit { number, title, body } => {
            let (title, body) =
                (title.as_deref().map(checked_title).transpose()?, checked_body(run, body)?);
            change(run, format!("edit #{number}"), &|forge| {
                forge.edit(*number, title.as_deref(), body.as_deref())
            })
        }
        Command::Comment { number, text, body_file } => {
            let text = checked_text(run, text.as_deref(), body_file.as_deref())?;
            let text = text.filter(|text| !text.is_empty()).context("the comment is empty")?;
            change(run, format!("comment on #{number}"), &|forge| forge.comment(*number, &text))
        }
        Command::Label { number, add, remove } => {
            ensure!(add.iter().all(|label| !label.trim().is_empty()), "a label needs a name");
            change(run, format!("label #{number}"), &|forge| forge.label(*number, add, remove))
        }
        Command::Close { number } => {
            change(run, format!("close #{number}"), &|forge| forge.close(*number))
        }
        Command::List { pulls } => {
            let items = connect(run)?.list(*pulls)?;
            run.print(serde_json::to_string(&items)? + "\n");
            Ok(())
        }
        Command::Apply { dispatch } => apply::apply(tool, run, *dispatch),
        Command::Sweep { stage } => sweep::sweep(tool, run, *stage),
        Command::Labels { update } => {
            let labels: Labels = run.load()?;
            let changes =
                connect(run)?.define_labels(&every(&labels), *update, tool.is_dry_run())?;
            let prefix = if tool.is_dry_run() { "would " } else { "" };
            run.print(changes.iter().map(|line| format!("{prefix}{line}\n")).collect());
            Ok(())
        }
    }
}

fn probe(tool: &Tool, run: &mut Run) -> Result<()> {
    let labels: Labels = run.load()?;
    let probes =
        tool.connect(run, Actor::Person).and_then(|mut forge| forge.probe(&every(&labels)));
    let probes = probes.unwrap_or_else(|error| {
        let text = redact(&format!("{error:#}")).into_owned();
        let (detail, fix) = text.split_once("\n  help: ").unwrap_or((&text, "check the network"));
        vec![Probe::new("token", Some(false), detail, fix)]
    });
    run.print(format!("{}\n", serde_json::json!({"probe": probes})));
    Ok(())
}

fn open(
    tool: &Tool,
    run: &mut Run,
    title: &str,
    body: &Body,
    branch: Option<&str>,
    base: Option<&str>,
) -> Result<()> {
    let (title, body) = (&checked_title(title)?, &checked_body(run, body)?.unwrap_or_default());
    if tool.is_dry_run() {
        run.print(String::new());
        would(&format!("open \"{title}\""));
        return Ok(());
    }
    let mut forge = tool.connect(run, Actor::Person)?;
    let number = match branch {
        Some(branch) => {
            let base = &base.map_or_else(|| forge.default_branch(), |base| Ok(base.into()))?;
            forge.open_pull(&NewPull { issue: None, branch, base, title, body })?
        }
        None => forge.open_issue(title, body)?,
    };
    run.dossier.set(&forge.item(number)?);
    Ok(())
}

fn every(labels: &Labels) -> Vec<&Label> {
    labels.all().into_iter().map(|(_, label)| label).collect()
}

fn read_event(tool: &Tool, run: &mut Run, file: Option<&Path>) -> Result<()> {
    let from_actions = adl_host::workflow_event_file();
    let file = file.or(from_actions.as_deref().map(Path::new));
    let event =
        Event::read(file.context("name what to read: a number, --branch or --event FILE")?)?;
    let Some(number) = event.number()? else {
        run.dossier.set(&Item::default());
        run.skip(StopCode::NothingToDo, "the event is about no issue or pull request");
        return Ok(());
    };
    let reading = tool.connect(run, Actor::Person)?.read(number)?;
    record(run, reading)?;
    if let Some(bot) = event.bot() {
        run.skip(StopCode::NothingToDo, format!("{bot} is a bot, and what bots do starts no work"));
    }
    Ok(())
}

fn record(run: &mut Run, Reading { item, thread, range }: Reading) -> Result<()> {
    run.dossier.set(&item);
    run.dossier.set(&thread);
    run.dossier.set(&range);
    if let (Some(_), Some(base)) = (&item.pull, &range.base) {
        run.dossier.set_diff(run.repo.diff(base, &range.head)?);
    }
    Ok(())
}

fn checked_body(run: &mut Run, body: &Body) -> Result<Option<String>> {
    checked_text(run, body.body.as_deref(), body.body_file.as_deref())
}

fn checked_text(run: &mut Run, text: Option<&str>, file: Option<&Path>) -> Result<Option<String>> {
    let text = match (text, file) {
        (_, Some(file)) => adl_text::decode(file.display(), run.bytes_of(file)?)?,
        (Some(text), None) => text.to_owned(),
        (None, None) => return Ok(None),
    };
    let text = redact(text.replace("\r\n", "\n").trim_end()).into_owned();
    ensure!(text.chars().count() <= MOST_CHARS, "the text is over {MOST_CHARS} characters; cut it");
    Ok(Some(text))
}

fn checked_title(title: &str) -> Result<String> {
    let title = title.split_whitespace().collect::<Vec<_>>().join(" ");
    let fits = (1..=MOST_TITLE_CHARS).contains(&title.chars().count());
    ensure!(fits, "a title needs 1 to {MOST_TITLE_CHARS} characters; put the rest in the body");
    Ok(redact(&title).into_owned())
}
