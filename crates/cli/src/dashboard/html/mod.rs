//! The dashboard as one page, with no script and no outside resource.

mod charts;
mod timelines;

use std::fmt;

use adl_text::wording::{compact, counted, dollars};

use crate::cost::spend;
use crate::dashboard::summary::Count;
use crate::dashboard::terminal::header;
use crate::dashboard::{Dashboard, Summary};
use charts::Column;

const STYLE: &str = include_str!("page.css");
/// Marks in one chart.
const CHARTED_ITEMS: usize = 30;
const TOP_ROWS: usize = 8;
const FEWEST_DAYS: usize = 6;

/// Text from a record, which must stay text in an element or a quoted attribute.
struct Text<'a>(&'a str);

impl fmt::Display for Text<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        adl_text::escape::clip(self.0, 300).chars().try_for_each(|character| match character {
            '&' | '<' | '>' | '"' | '\'' => write!(f, "&#{};", u32::from(character)),
            _ if character.is_control() => f.write_str(" "),
            _ => write!(f, "{character}"),
        })
    }
}

impl Dashboard<'_> {
    pub fn html(&self) -> String {
        let summary = &self.summary;
        let figures = summary.figures().map(|(name, value, note)| {
            format!("<div class=card><dt>{name}<dd><b>{value}</b>{note}</div>")
        });
        let flow = [funnel(summary), rounds(summary), self.growth()];
        let cost = [self.cost_per_pull(), days(summary), totals(summary)];
        let causes = summary.causes().map(|(heading, note, counts)| {
            card(heading, note, charts::bars(&counts[..counts.len().min(TOP_ROWS)], None))
        });
        format!(
            "<!doctype html>\n<html lang=en><meta charset=utf-8>\n\
             <meta name=viewport content=\"width=device-width,initial-scale=1\">\n\
             <meta http-equiv=Content-Security-Policy \
             content=\"default-src 'none'; style-src 'unsafe-inline'\">\n\
             <title>adl stats</title>\n<style>{STYLE}</style>\n\
             <header><h1>adl stats</h1><p>{headline}<p>made {made} UTC</header>\n<main>\
             <dl class=figures>{figures}</dl>\n\
             <h2>Progress</h2><div class=cards>{flow}</div>\n\
             <h2>Cost</h2><div class=cards>{cost}</div>\n\
             <h2>What got in the way</h2><div class=cards>{causes}</div>\n\
             <h2>Timelines</h2>{timelines}</main></html>\n",
            headline = summary.headline(),
            made = summary.generated_at.strftime("%Y-%m-%d %H:%M"),
            figures = figures.concat(),
            flow = flow.concat(),
            cost = cost.concat(),
            causes = causes.concat(),
            timelines = timelines::list(&self.works),
        )
    }

    fn growth(&self) -> String {
        let lines = self.works.iter().map(|work| (work.number, work.growth()));
        let lines: Vec<_> = lines.filter(|(_, line)| line.len() > 1).take(CHARTED_ITEMS).collect();
        let over = counted(self.summary.over_budget as u64, "item");
        let note = format!("After each fix round; {over} went over");
        card("Growth against the budget", &note, charts::growth(&lines))
    }

    fn cost_per_pull(&self) -> String {
        let priced = self.summary.is_priced();
        let merged = self.works.iter().filter(|work| work.is_merged()).take(CHARTED_ITEMS);
        let columns = merged.map(|work| Column {
            label: format!("#{}", work.pull.unwrap_or(work.number)),
            value: if priced { work.spend.cost_usd } else { work.spend.tokens as f64 },
            tip: format!("{}: {}", work.title, spend(work.spend)),
        });
        let mut columns: Vec<_> = columns.collect();
        columns.reverse();
        let (unit, format): (_, fn(f64) -> String) =
            if priced { ("Dollars", dollars) } else { ("Tokens", compact) };
        let note = format!("{unit} from issue to merge, for the latest merges");
        card("Cost of each merged PR", &note, charts::columns(&columns, format))
    }
}

fn funnel(summary: &Summary) -> String {
    let issues = summary.funnel.first().map(|issues| issues.count);
    card(
        "From issue to merge",
        "Issues that reached each step",
        charts::bars(&summary.funnel, issues),
    )
}

fn rounds(summary: &Summary) -> String {
    let column = |Count { name, count }: &Count| Column {
        label: name.clone(),
        value: *count as f64,
        tip: counted(*count, "pull request"),
    };
    let columns: Vec<_> = summary.rounds_to_approval.iter().map(column).collect();
    let note = "Pull requests, by fix rounds before the first approval";
    card("Rounds to converge", note, charts::columns(&columns, compact))
}

fn days(summary: &Summary) -> String {
    let column = |Count { name, count }: &Count| Column {
        label: name.split_once('-').map_or("", |(_year, day)| day).to_owned(),
        value: *count as f64,
        tip: counted(*count, "token"),
    };
    let days = &summary.tokens_by_day;
    let idle = days.iter().take_while(|day| day.count == 0).count();
    let columns: Vec<_> = days[idle.min(days.len() - FEWEST_DAYS)..].iter().map(column).collect();
    card("Tokens a day", "Up to 30 days, in UTC", charts::columns(&columns, compact))
}

fn totals(summary: &Summary) -> String {
    let row = |tag: &str, cells: Vec<String>| {
        let cells: String = cells.iter().map(|cell| format!("<{tag}>{}", Text(cell))).collect();
        format!("<tr>{cells}")
    };
    let mut models: Vec<_> = summary.models.iter().collect();
    models.sort_by_key(|(_, totals)| std::cmp::Reverse(totals.spend.tokens));
    let mut rows = row("th", header("Stage", "Runs"));
    rows.extend(summary.stages.iter().map(|(stage, sum)| row("td", sum.cells(stage.command()))));
    rows += &row("th", header("Model", "Calls"));
    rows.extend(models.iter().take(TOP_ROWS).map(|(model, sum)| row("td", sum.cells(model))));
    card(
        "Stages and models",
        "Where the time and money went",
        Some(format!("<table>{rows}</table>")),
    )
}

fn card(heading: &str, note: &str, chart: Option<String>) -> String {
    let chart = chart.unwrap_or_else(|| "<p class=none>None so far".to_owned());
    format!("<section class=card><h3>{heading}</h3><p>{note}</p>{chart}</section>\n")
}
