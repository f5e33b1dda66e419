//! `adl status`: where an item stands, and why.

use adl_config::Loop;
use adl_dossier::{Dossier, Growth, Item, Range, Size, State};
use anyhow::Result;

use crate::prose::{paragraphs, spent};
use crate::story;
use crate::terminal::{DIM, heading, plain};

const BAR: i64 = 20;

pub(crate) fn render(dossier: &Dossier, config: &Loop) -> Result<String> {
    let item: Item = dossier.require("forge-call read")?;
    let state: State = dossier.require("marker-parse")?;
    let (caps, range) = (&config.caps, dossier.get_or_default::<Range>()?);
    let mut rows = Vec::new();
    if let Some(review) = &state.review {
        let age = match review.is_of(&range) {
            true => "",
            false if review.sha == range.head => ", from another merge base",
            false => ", not the present head",
        };
        rows.push((
            "review",
            format!("{} of {:.7}{age}; {} open", review.verdict, review.sha, review.open.len()),
        ));
    }
    if item.pull.is_some() {
        rows.push(match state.takeover {
            true => ("takeover", format!("round {} of {}", state.round, caps.takeover_rounds)),
            false => ("attempts", format!("{} of {}", state.attempts, caps.attempts)),
        });
    }
    let audits: Vec<_> = state.audits.iter().map(|audit| audit.verdict.to_string()).collect();
    let optional = [
        ("feedback", state.feedback.len(), format!("{} unanswered", state.feedback.len())),
        ("audits", audits.len(), audits.join(", ")),
        ("follow-up", state.followed_up.len(), format!("{} moved there", state.followed_up.len())),
        (
            "failures",
            state.failure_streak as usize,
            format!("{} in a row, of {}", state.failure_streak, caps.failure_streak),
        ),
    ];
    rows.extend(
        optional.into_iter().filter(|(_, count, _)| *count > 0).map(|(name, _, text)| (name, text)),
    );
    rows.push(("runs", format!("{} of {}", state.runs, caps.lifetime_rounds)));
    rows.push((
        "spent",
        format!("{}; the cap is {} tokens", spent(state.spend), caps.lifetime_tokens),
    ));
    let table: Vec<_> = rows
        .iter()
        .map(|(name, text)| format!("{DIM}{name:<10}{DIM:#}{}", adl_text::escape::terminal(text)))
        .collect();
    let growth = dossier
        .get::<Growth>()?
        .filter(|_| item.pull.is_some())
        .map(|growth| self::growth(&state, &growth));
    Ok(paragraphs([
        heading(&item),
        plain(&story::standing(dossier)?),
        table.join("\n"),
        growth.unwrap_or_default(),
        plain(&story::offer(dossier, story::Reader::Shell)?),
    ]) + "\n")
}

fn growth(state: &State, growth: &Growth) -> String {
    if !growth.measured {
        return "Growth is not measured, because the branch has no merge base.".into();
    }
    let bar = |lines: i64, budget: i64| {
        let filled = (lines.saturating_mul(BAR) / budget.max(1)).clamp(0, BAR) as usize;
        let mark = if lines > budget { '!' } else { ' ' };
        format!("{}{}{mark}{lines:>+6}", "█".repeat(filled), "·".repeat(BAR as usize - filled))
    };
    let budget = growth.budget;
    let row = |name: String, grown: Size| {
        format!("{name:<10}{}   {}", bar(grown.src, budget.src), bar(grown.test, budget.test))
    };
    let header = format!(
        "{DIM}{:<10}{:<30}tests, of {}{DIM:#}",
        "growth",
        format!("source, of {}", budget.src),
        budget.test
    );
    let mut lines = vec![header];
    for (index, point) in state.growth.iter().enumerate() {
        lines.push(row(format!("round {}", point.round), point.grown));
        let next_window = state.growth.get(index + 1).map_or(&state.window, |next| &next.window);
        lines.extend(
            (*next_window != point.window)
                .then(|| format!("{DIM}{:<10}a new window opens{DIM:#}", "")),
        );
    }
    lines.push(row("now".into(), growth.grown));
    lines.push(format!("{DIM}{:<10}net lines since the window's first fix round{DIM:#}", ""));
    lines.join("\n")
}
