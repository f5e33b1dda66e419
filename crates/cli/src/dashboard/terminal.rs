//! The dashboard as text.

use adl_text::escape;
use adl_text::wording::{compact, counted, duration, one_line, table};

use crate::cost::spend;
use crate::dashboard::summary::{Count, Totals};
use crate::dashboard::timeline::Step;
use crate::dashboard::{Dashboard, Summary};

const BAR_CELLS: f64 = 30.0;
const RECENT_ITEMS: usize = 10;
const TOP_CAUSES: usize = 5;

impl Dashboard<'_> {
    pub fn text(&self) -> String {
        let summary = &self.summary;
        let mut blocks = vec![format!("{}\n", summary.headline())];
        let figures = summary.figures().map(|(name, value, note)| vec![name.into(), value, note]);
        blocks.push(table(figures));
        if summary.funnel.iter().any(|step| step.count > 0) {
            blocks.push(bars("From issue to merge", &summary.funnel));
        }
        blocks.push(bars("Fix rounds to approval", &summary.rounds_to_approval));
        let stages = summary.stages.iter().map(|(stage, totals)| totals.cells(stage.command()));
        blocks.push(table([header("Stage", "Runs")].into_iter().chain(stages)));
        let models = summary.models.iter().map(|(model, totals)| totals.cells(model));
        blocks.push(table([header("Model", "Calls")].into_iter().chain(models)));
        for (heading, _, counts) in summary.causes() {
            blocks.push(bars(heading, &counts[..counts.len().min(TOP_CAUSES)]));
        }
        let items = self.works.iter().take(RECENT_ITEMS).map(|work| {
            let title = escape::clip(work.title, 60).into_owned();
            vec![format!("  #{}", work.number), work.standing().into(), spend(work.spend), title]
        });
        blocks.push(format!("Latest items\n{}", table(items)));
        blocks.retain(|block| !block.is_empty());
        escape::terminal(&blocks.join("\n"))
    }

    /// Every record, one a line.
    pub fn timeline_text(&self) -> String {
        let mut text = String::new();
        for work in &self.works {
            let (standing, spent) = (work.standing(), spend(work.spend));
            text += &format!("#{} {} ({standing}, {spent})\n", work.number, one_line(work.title));
            for step in work.records.iter().map(|record| Step::of(record)) {
                let Step { time, stage, outcome, price, .. } = &step;
                text += format!("  {time}  {stage:9} {outcome:24} {price}").trim_end();
                text.extend(step.details.iter().map(|line| format!("\n      {}", one_line(line))));
                text.push('\n');
            }
        }
        escape::terminal(&text)
    }
}

impl Summary {
    pub(crate) fn headline(&self) -> String {
        let (runs, items) = (counted(self.runs, "run"), counted(self.items as u64, "item"));
        let since = self.since.unwrap_or(self.generated_at).strftime("%Y-%m-%d");
        format!("{runs} on {items} since {since}")
    }

    /// The name, value and footnote of each leading figure.
    pub(crate) fn figures(&self) -> [(&'static str, String, String); 4] {
        let or_dash = |value: Option<String>| value.unwrap_or_else(|| "–".to_owned());
        let unpriced = format!("{} tokens have no price", compact(self.unpriced_tokens as f64));
        let tokens = format!("{} tokens", compact(self.spend.tokens as f64));
        let tokens = if self.unpriced_tokens > 0 { unpriced } else { tokens };
        let per_merged = or_dash(self.spend_per_merged.map(spend));
        [
            (
                "Merged",
                self.merged.to_string(),
                format!("of {}", counted(self.items as u64, "item")),
            ),
            ("Cost per merged PR", per_merged, "unmerged work included".to_owned()),
            ("Fix rounds", or_dash(self.median_rounds.map(compact)), "median, to approval".into()),
            ("Spent", spend(self.spend), tokens),
        ]
    }
}

pub(crate) fn header(name: &str, counted: &str) -> Vec<String> {
    [name, counted, "Failed", "Mean time", "Spent"].map(String::from).into()
}

impl Totals {
    pub(crate) fn cells(&self, name: &str) -> Vec<String> {
        let mean = duration(self.ms / self.count.max(1));
        vec![name.into(), self.count.to_string(), self.failed.to_string(), mean, spend(self.spend)]
    }
}

fn bars(heading: &str, counts: &[Count]) -> String {
    let Some(most) = counts.iter().map(|each| each.count).max() else { return String::new() };
    let row = |Count { name, count }: &Count| {
        let cells = (*count as f64 / most.max(1) as f64 * BAR_CELLS).ceil();
        vec![format!("  {name}"), count.to_string(), "▇".repeat(cells as usize)]
    };
    format!("{heading}\n{}", table(counts.iter().map(row)))
}
