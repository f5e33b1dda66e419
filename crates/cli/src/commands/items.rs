//! Opening, changing and looking at issues and pull requests.

use std::process::Stdio;

use adl_dossier::{Dossier, Item, Stop, StopKind};
use adl_host::{Body, number};
use anyhow::{Context, Result};
use clap::Args;

use crate::launcher::Launcher;
use crate::stage_run::StageRun;
use crate::{Exit, Options};

/// Open an issue and print its number
#[derive(Args)]
#[command(after_help = "Example:\n  adl issue 'Dates lose their time zone' --body-file bug.md")]
pub struct Issue {
    title: String,
    #[command(flatten)]
    body: Body,
}

/// Open a pull request for a branch of your own and print its number
#[derive(Args)]
#[command(after_help = "Example:\n  adl pr my-feature --base main")]
pub struct Pr {
    branch: String,
    /// The branch to merge into [default: the default branch]
    #[arg(long, value_name = "BRANCH")]
    base: Option<String>,
    /// [default: the subject of the branch's last commit]
    #[arg(long)]
    title: Option<String>,
    #[command(flatten)]
    body: Body,
}

/// Change an item's title, body or labels; with no option, open its text in your editor
#[derive(Args)]
#[command(after_help = "Example:\n  adl edit 1 --body-file bug.md")]
pub struct Edit {
    #[command(flatten)]
    item: Number,
    #[arg(long, allow_hyphen_values = true)]
    title: Option<String>,
    #[command(flatten)]
    body: Body,
    #[arg(long, value_name = "LABEL")]
    add_label: Vec<String>,
    #[arg(long, value_name = "LABEL")]
    remove_label: Vec<String>,
}

/// Comment on an item: feedback for the next fix, or a command such as `/adl retry`
#[derive(Args)]
#[command(after_help = "Example:\n  adl comment 1 'Keep the old signature of parse()'")]
pub struct Comment {
    #[command(flatten)]
    item: Number,
    #[arg(allow_hyphen_values = true)]
    text: String,
}

#[derive(Args)]
pub struct Number {
    /// The number of the issue or pull request
    #[arg(value_name = "N", value_parser = number)]
    pub number: u64,
}

fn body_option(body: &Body) -> Result<Option<String>> {
    Ok(match (&body.body, &body.body_file) {
        (Some(text), _) => Some(format!("--body={text}")),
        (_, Some(file)) if file.as_os_str() == "-" => Some("--body-file=-".into()),
        // Tools run at the top of the repository.
        (_, Some(file)) => Some(format!("--body-file={}", std::path::absolute(file)?.display())),
        _ => None,
    })
}

fn option(name: &str, value: &Option<String>) -> Option<String> {
    value.as_ref().map(|value| format!("--{name}={value}"))
}

/// Runs a `forge-call` that speaks to the user itself.
pub fn forge(launcher: &Launcher, args: impl IntoIterator<Item = String>) -> Result<Exit> {
    let mut command = launcher.command("forge-call");
    Launcher::exit_of("forge-call", command.args(args).stdin(Stdio::inherit()).status())
}

fn open(launcher: &Launcher, options: impl IntoIterator<Item = Option<String>>) -> Result<Exit> {
    let shown = match launcher.options {
        Options { dry_run: true, .. } => None,
        Options { json: true, .. } => Some("--jq=.item".into()),
        _ => Some("--jq=.item.number".into()),
    };
    forge(launcher, [Some("open".into()), shown].into_iter().chain(options).flatten())
}

impl Issue {
    pub fn run(self, options: &Options) -> Result<Exit> {
        open(
            &Launcher::open(options)?,
            [option("title", &Some(self.title)), body_option(&self.body)?],
        )
    }
}

impl Pr {
    pub fn run(self, options: &Options) -> Result<Exit> {
        let launcher = Launcher::open(options)?;
        let branch = launcher.repo.branch(&self.branch)?;
        let branch = branch.with_context(|| format!("there is no branch {}", self.branch))?;
        let subject = || launcher.repo.text(["log", "-1", "--format=%s", &branch.commit, "--"]);
        let title = Some(self.title.map_or_else(subject, Ok)?);
        let named = [("title", &title), ("branch", &Some(branch.name)), ("base", &self.base)];
        let named = named.map(|(name, value)| option(name, value));
        open(&launcher, named.into_iter().chain([body_option(&self.body)?]))
    }
}

impl Edit {
    pub fn run(self, options: &Options) -> Result<Exit> {
        let (launcher, number) = (Launcher::open(options)?, self.item.number);
        let text = [option("title", &self.title), body_option(&self.body)?];
        let text: Vec<String> = text.into_iter().flatten().collect();
        let added = self.add_label.iter().map(|label| format!("--add={label}"));
        let removed = self.remove_label.iter().map(|label| format!("--remove={label}"));
        let labels: Vec<String> = added.chain(removed).collect();
        if text.is_empty() && labels.is_empty() {
            return edit_by_hand(&launcher, number);
        }
        for (verb, args) in [("edit", text), ("label", labels)] {
            let start = [verb.to_owned(), number.to_string()];
            if !args.is_empty() && forge(&launcher, start.into_iter().chain(args))? != Exit::Fine {
                return Ok(Exit::Failed);
            }
        }
        Ok(Exit::Fine)
    }
}

fn edit_by_hand(launcher: &Launcher, number: u64) -> Result<Exit> {
    let item = read(launcher, number)?.require("forge-call")?;
    let file = launcher.state_dir.join(format!("edit-{number}.md"));
    let (title, body) = crate::editor::edit(launcher, &item, &file)?;
    let exit = rewrite(launcher, number, Some(title), &body)?;
    match exit {
        Exit::Fine if !launcher.options.dry_run => std::fs::remove_file(file)?,
        _ => crate::tell(format!("Your text is kept, and `adl edit {number}` opens it again.")),
    }
    Ok(exit)
}

/// The body goes by file, since it may be longer than one argument can be.
pub fn rewrite(
    launcher: &Launcher,
    number: u64,
    title: Option<String>,
    body: &str,
) -> Result<Exit> {
    let file = launcher.write_temporary("body.md", body)?;
    let args = ["edit".into(), number.to_string(), format!("--body-file={}", file.display())];
    forge(launcher, args.into_iter().chain(option("title", &title)))
}

impl Comment {
    pub fn run(self, options: &Options) -> Result<Exit> {
        let args = ["comment".into(), self.item.number.to_string(), "--".into(), self.text];
        forge(&Launcher::open(options)?, args)
    }
}

impl Number {
    pub fn show(self, options: &Options) -> Result<Exit> {
        self.print("thread", options)
    }

    pub fn status(self, options: &Options) -> Result<Exit> {
        self.print("status", options)
    }

    pub fn close(self, options: &Options) -> Result<Exit> {
        let launcher = Launcher::open(options)?;
        let closed = forge(&launcher, ["close".into(), self.number.to_string()])?;
        if closed == Exit::Fine && !options.dry_run {
            launcher.capture("run-stats", &["record"], Some(&read(&launcher, self.number)?))?;
        }
        Ok(closed)
    }

    pub fn reset(self, options: &Options) -> Result<Exit> {
        let number = self.number;
        let posted = Comment { item: self, text: "/adl reset".into() }.run(options)?;
        if posted == Exit::Fine && !options.dry_run {
            crate::tell(format!("#{number} is reset. To go on: adl run {number}"));
        }
        Ok(posted)
    }

    fn print(self, format: &str, options: &Options) -> Result<Exit> {
        let launcher = Launcher::open(options)?;
        launcher.render(format, &read(&launcher, self.number)?)?;
        Ok(Exit::Fine)
    }
}

/// The item with its state and what is next for it.
pub fn read(launcher: &Launcher, number: u64) -> Result<Dossier> {
    let reading = StageRun::new(launcher, "status", format!("reading #{number}"));
    let dossier = reading.read(&[number.to_string()])?;
    match dossier.get::<Stop>()? {
        Some(stop) if stop.kind == StopKind::Error => Err(crate::Reported.into()),
        _ => Ok(dossier),
    }
}

pub fn list(options: &Options) -> Result<Exit> {
    let listing = Launcher::open(options)?.capture("forge-call", &["list"], None)?;
    let items: Vec<Item> = serde_json::from_slice(&listing)?;
    if options.json {
        return crate::print_json(&items).map(|()| Exit::Fine);
    }
    if items.is_empty() {
        crate::tell("Nothing is open. To open an issue: adl issue TITLE --body TEXT");
    }
    let line = |item: &Item| {
        let kind = if item.pull.is_some() { "pull" } else { "issue" };
        let labels: String = item.labels.iter().map(|label| format!("  [{label}]")).collect();
        format!("#{:<4} {kind:<5}  {}{labels}\n", item.number, item.title)
    };
    adl_runner::write_stdout(&adl_text::escape::terminal(
        &items.iter().map(line).collect::<String>(),
    ))?;
    Ok(Exit::Fine)
}
