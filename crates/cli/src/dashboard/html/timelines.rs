//! Each item's runs: a row of marks that unfolds into the steps.

use adl_text::wording::counted;

use super::Text;
use crate::cost::spend;
use crate::dashboard::timeline::{Step, Tone};
use crate::dashboard::work::Work;

/// Older items are left out past this size, so that the page stays quick on a phone.
const MOST_BYTES: usize = 1_000_000;
const MOST_STEPS: usize = 50;
const MOST_DETAILS: usize = 5;

const LEGEND: [(Tone, &str); 6] = [
    (Tone::Good, "ready or approved"),
    (Tone::Changed, "pushed"),
    (Tone::Doubtful, "sent back"),
    (Tone::Bad, "refused or failed"),
    (Tone::Merged, "merged"),
    (Tone::Quiet, "stopped or closed"),
];

pub fn list(works: &[Work]) -> String {
    let legend = LEGEND.map(|(tone, meaning)| format!("<span>{}{meaning}</span>", mark(tone, "")));
    let mut html = format!("<section class=\"card items\"><p class=legend>{}</p>", legend.concat());
    for (shown, work) in works.iter().enumerate() {
        if html.len() > MOST_BYTES {
            html += &left_out(works.len() - shown, "older item", "N");
            break;
        }
        html += &item(work);
    }
    html + "</section>"
}

fn item(work: &Work) -> String {
    let skipped = work.records.len().saturating_sub(MOST_STEPS);
    let steps: Vec<_> = work.records[skipped..].iter().map(|record| Step::of(record)).collect();
    let marks: String = steps.iter().map(|step| mark(step.tone, &step.stage[..1])).collect();
    let earlier =
        if skipped > 0 { left_out(skipped, "earlier step", work.number) } else { "".into() };
    format!(
        "<details><summary><span class=title><b>#{}</b> <bdi>{}</bdi></span>\
         <span class=marks aria-hidden=true>{marks}</span><small>{} · {}</small></summary>\
         {earlier}<ol>{}</ol></details>\n",
        work.number,
        Text(work.title),
        work.standing(),
        spend(work.spend),
        steps.iter().map(step).collect::<String>(),
    )
}

fn step(Step { time, stage, outcome, tone, details, price }: &Step) -> String {
    let details = details.iter().take(MOST_DETAILS);
    let details: String = details.map(|detail| format!("<p>{}</p>", Text(detail))).collect();
    let (mark, outcome) = (mark(*tone, ""), Text(outcome));
    let dot = if price.is_empty() { "" } else { " · " };
    format!("<li>{mark}<b>{stage}</b> {outcome} <small>{time}{dot}{price}</small>{details}")
}

fn mark(tone: Tone, letter: &str) -> String {
    let class = match tone {
        Tone::Good => "good",
        Tone::Changed => "changed",
        Tone::Doubtful => "doubtful",
        Tone::Bad => "bad",
        Tone::Merged => "merged",
        Tone::Quiet => "quiet",
    };
    format!("<i class={class}>{letter}</i>")
}

fn left_out(count: usize, noun: &str, item: impl std::fmt::Display) -> String {
    let count = counted(count as u64, noun);
    format!("<p class=none>{count} not shown; see <code>adl stats --item {item}</code></p>")
}
