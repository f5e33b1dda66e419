//! Plans a round from a long thread, as whole processes.

use std::process::Command;

use adl_dossier::{Comment, Dossier, Item, Person, Post, Pull, Stage, Thread, Timestamp, Topic};
use adl_markers::{End, Ending, Round, Start};
use anyhow::Result;

use crate::tools::{command, median_times};

/// Time `marker-parse | round-plan` on a long thread, and on one ten times as long
#[derive(clap::Args)]
pub struct Args {
    #[arg(long, default_value_t = 5000)]
    comments: u32,
}

pub fn run(args: &Args) -> Result<()> {
    let folder = tempfile::tempdir()?;
    let input = folder.path().join("dossier.json");
    for comments in [args.comments, args.comments * 10] {
        let json = serde_json::to_vec(&dossier(comments)?)?;
        std::fs::write(&input, &json)?;
        let mut plan = Command::new("bash");
        plan.args(["-o", "pipefail", "-c", r#""$0" | "$1" fix"#]);
        plan.arg(command("marker-parse")?.get_program()).arg(command("round-plan")?.get_program());
        let [took] = median_times([&mut plan], &input, folder.path())?;
        println!("{comments} comments, {:.1} MB: {took:.1?}", json.len() as f64 / 1e6);
    }
    Ok(())
}

/// A third each of the loop's reports, a maintainer's feedback and other people's words.
fn dossier(comments: u32) -> Result<Dossier> {
    let words =
        "The retry loop drops the last error, so the caller only ever sees a timeout. ".repeat(3);
    let mut thread = Thread { logins: vec!["loop".into()], comments: Vec::new() };
    for seq in 0..comments {
        let (run, created_at) = (format!("run{seq}"), Timestamp::from_second(seq.into())?);
        let markers = vec![
            Start { run: run.clone(), stage: Some(Stage::Autofix), seq }.marker(),
            End { run: run.clone(), seq, result: Ending::Done, tokens: 1, ..End::default() }
                .marker(),
            Round {
                ts: Some(created_at),
                acted: true,
                round: seq,
                win: "none".into(),
                run: run.clone(),
                seq,
                ..Round::default()
            }
            .marker(),
        ];
        let report = Post { body: words.clone(), ..Post::new(run, Topic::Report, markers) };
        let (login, body) = match seq % 3 {
            0 => ("loop", adl_markers::compose(&report, None, usize::MAX)),
            1 => ("maintainer", words.clone()),
            _ => ("visitor", words.clone()),
        };
        let author = Person { login: login.into(), bot: false, trusted: login == "maintainer" };
        thread.comments.push(Comment {
            id: format!("ic:{seq}"),
            author,
            body,
            created_at,
            ..Comment::default()
        });
    }
    let mut dossier = Dossier::default();
    let pull = Pull { branch: "ai/issue-1".into(), ..Pull::default() };
    dossier.set(&Item { number: 2, pull: Some(pull), ..Item::default() });
    dossier.set(&thread);
    Ok(dossier)
}
