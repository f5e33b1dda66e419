//! Inline SVG charts. Widths are percentages and heights pixels, so a chart fills any card while
//! its text keeps its size. A chart of nothing is `None`.

use super::Text;
use crate::dashboard::summary::Count;

const BAR_ROW: usize = 38;
const HEIGHT: f64 = 190.0;
const PLOT_TOP: f64 = 18.0;
const PLOT_BOTTOM: f64 = 166.0;
/// The percentage of the width that the value axis takes.
const AXIS: f64 = 14.0;
/// As many labels as fit side by side on a phone.
const LABELS: usize = 6;
const MOST_ROUNDS: usize = 20;

pub struct Column {
    pub label: String,
    pub value: f64,
    pub tip: String,
}

/// One labelled bar a row, with its share of `whole` if there is one.
pub fn bars(counts: &[Count], whole: Option<u64>) -> Option<String> {
    let most = counts.iter().map(|each| each.count).max().filter(|&most| most > 0)?;
    let row = |(index, Count { name, count }): (usize, &Count)| {
        let (label, bar) = (index * BAR_ROW + 14, index * BAR_ROW + 20);
        let share = whole.map(|whole| format!(" · {:.0}%", percent(*count, whole)));
        format!(
            "<text class=name y={label}>{}</text>\
             <text class=end x=100% y={label}>{count}{}</text>\
             <rect class=track y={bar} width=100% height=10 rx=3 />\
             <rect y={bar} width={:.1}% height=10 rx=3 />",
            Text(&adl_text::escape::clip(&name.replace('_', " "), 34)),
            share.unwrap_or_default(),
            percent(*count, most),
        )
    };
    let rows: String = counts.iter().enumerate().map(row).collect();
    Some(svg((counts.len() * BAR_ROW) as f64, &rows))
}

pub fn columns(columns: &[Column], format: fn(f64) -> String) -> Option<String> {
    let scale = Scale::to(columns.iter().map(|column| column.value))?;
    let slot = (100.0 - AXIS) / columns.len() as f64;
    let width = (slot * 0.72).min(14.0);
    let is_wide = columns.len() <= LABELS || columns.iter().all(|column| column.label.len() <= 2);
    let every = if is_wide { 1 } else { columns.len().div_ceil(LABELS) };
    let mut marks = scale.grid(format);
    for (index, Column { label, value, tip }) in columns.iter().enumerate() {
        let (middle, top) = (AXIS + slot * (index as f64 + 0.5), scale.y(*value));
        let (left, height, label) = (middle - width / 2.0, PLOT_BOTTOM - top, Text(label));
        marks += &format!(
            "<rect x={left:.1}% y={top:.1} width={width:.1}% height={height:.1} rx=2>\
             <title>{label}: {}</title></rect>",
            Text(tip)
        );
        if index % every == every / 2 {
            marks += &below(middle, label);
        }
        if is_wide && *value > 0.0 {
            let (y, value) = (top - 5.0, format(*value));
            marks += &format!("<text class=\"mid name\" x={middle:.1}% y={y:.1}>{value}</text>");
        }
    }
    Some(svg(HEIGHT, &marks))
}

/// For each item, a line through its `(round, percent of the budget)` points.
pub fn growth(lines: &[(u64, Vec<(usize, f64)>)]) -> Option<String> {
    let points = || lines.iter().flat_map(|(_, points)| points);
    let last = points().map(|&(round, _)| round).max()?.clamp(1, MOST_ROUNDS);
    let scale = Scale::to(points().map(|&(_, percent)| percent).chain([110.0]))?;
    let x = |round: usize| AXIS + 3.0 + (93.0 - AXIS) * round as f64 / last as f64;
    let mut marks = scale.grid(|percent| format!("{percent:.0}%"));
    marks.extend((0..=last).step_by(last.div_ceil(10)).map(|round| below(x(round), round)));
    for (item, points) in lines {
        let is_over = points.iter().any(|&(_, percent)| percent > 100.0);
        marks +=
            &format!("<g class={}><title>#{item}</title>", if is_over { "over" } else { "under" });
        let mut from = None;
        for &(round, percent) in points.iter().filter(|(round, _)| *round <= last) {
            let (x, y) = (x(round), scale.y(percent));
            let (x1, y1) = from.replace((x, y)).unwrap_or((x, y));
            marks += &format!(
                "<line x1={x1:.1}% y1={y1:.1} x2={x:.1}% y2={y:.1} /><circle cx={x:.1}% cy={y:.1} r=3 />"
            );
        }
        marks += "</g>";
    }
    let (y, above) = (scale.y(100.0), scale.y(100.0) - 5.0);
    marks += &format!(
        "<line class=budget x1={AXIS}% x2=100% y1={y:.1} y2={y:.1} />\
         <text x={AXIS}% y={above:.1}>budget</text>"
    );
    Some(svg(HEIGHT, &marks))
}

/// A value axis from zero to a round number.
struct Scale {
    step: f64,
    steps: u32,
}

impl Scale {
    fn to(values: impl Iterator<Item = f64> + Clone) -> Option<Self> {
        let most =
            values.clone().reduce(f64::max).filter(|most| most.is_normal() && *most > 0.0)?;
        let magnitude = 10f64.powf((most / 4.0).log10().floor());
        let steps = [1.0, 2.0, 5.0, 10.0].map(|factor| factor * magnitude);
        let step = steps.into_iter().find(|step| step * 4.0 >= most)?;
        // Counts have no halves.
        let step =
            if values.into_iter().all(|value| value.fract() == 0.0) { step.max(1.0) } else { step };
        Some(Self { step, steps: (most / step).ceil() as u32 })
    }

    fn y(&self, value: f64) -> f64 {
        PLOT_BOTTOM - (PLOT_BOTTOM - PLOT_TOP) * value / (self.step * f64::from(self.steps))
    }

    fn grid(&self, format: fn(f64) -> String) -> String {
        let line = |value: f64| {
            let (y, label) = (self.y(value), format(value));
            format!(
                "<line class=grid x1={AXIS}% x2=100% y1={y:.1} y2={y:.1} />\
                 <text y={y:.1} dy=4>{label}</text>"
            )
        };
        (0..=self.steps).map(|index| line(self.step * f64::from(index))).collect()
    }
}

fn below(x: f64, label: impl std::fmt::Display) -> String {
    format!("<text class=mid x={x:.1}% y={}>{label}</text>", HEIGHT - 6.0)
}

fn percent(part: u64, whole: u64) -> f64 {
    100.0 * part as f64 / whole.max(1) as f64
}

fn svg(height: f64, marks: &str) -> String {
    format!("<svg width=100% height={height}>{marks}</svg>")
}
