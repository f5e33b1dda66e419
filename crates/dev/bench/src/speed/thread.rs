//! A long, made-up thread.

use adl_dossier::{Comment, Person, Post, Stage, Timestamp, Topic, Verb};
use adl_loop::markers::{self, End, Ending, Heard, Round, Start};
use anyhow::Result;

/// What the loop posts under on the local forge.
pub const LOOP_LOGIN: &str = "adl[bot]";
const MAINTAINER: &str = "maintainer";
const WORDS: &str = "The retry loop drops the last error, so the caller only ever sees a timeout. ";

/// A third each of the loop's reports, a maintainer's feedback and other people's words. The last
/// two lift the caps, so that a stage has to do its work and cannot just stop.
pub fn thread(length: u32) -> Result<Vec<Comment>> {
    let nth = |seq: u32| match seq % 3 {
        _ if seq + 1 == length => comment(seq, MAINTAINER, "/adl reset".into()),
        _ if seq == length => comment(seq, LOOP_LOGIN, reset_heard(seq)),
        0 => comment(seq, LOOP_LOGIN, report(seq)?),
        1 => comment(seq, MAINTAINER, WORDS.repeat(3)),
        _ => comment(seq, "visitor", WORDS.repeat(3)),
    };
    (1..=length).map(nth).collect()
}

/// Later than any thread, so no round has answered it.
pub fn new_feedback() -> Result<Comment> {
    comment(1_000_000_000, MAINTAINER, WORDS.into())
}

fn comment(seq: u32, login: &str, body: String) -> Result<Comment> {
    let author = Person { login: login.into(), bot: false, trusted: login == MAINTAINER };
    let created_at = Timestamp::from_second(seq.into())?;
    Ok(Comment { id: format!("ic:{seq}"), author, body, created_at, ..Comment::default() })
}

fn report(seq: u32) -> Result<String> {
    let (run, at) = (format!("run{seq}"), Timestamp::from_second(seq.into())?);
    let round = Round { ts: Some(at), acted: true, round: seq, seq, ..Round::default() };
    let markers = vec![
        Start { run: run.clone(), stage: Some(Stage::Autofix), seq }.marker(),
        End { run: run.clone(), seq, result: Ending::Done, tokens: 1, ..End::default() }.marker(),
        Round { win: "none".into(), run: run.clone(), ..round }.marker(),
    ];
    let post = Post { body: WORDS.repeat(3), ..Post::new(run, Topic::Report, markers) };
    Ok(markers::compose(&post, None, usize::MAX))
}

fn reset_heard(seq: u32) -> String {
    let heard = Heard { verb: Some(Verb::Reset), id: format!("ic:{}", seq - 1), seq };
    let post = Post::new("heard", Topic::Heard(Verb::Reset), vec![heard.marker()]);
    markers::compose(&post, None, usize::MAX)
}
