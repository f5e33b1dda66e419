//! Markdown tables, printed a row at a time since each takes a while.

use std::time::Duration;

pub fn heading(title: &str, note: &str, columns: &[&str]) {
    let (names, rule) = (columns.join(" | "), "---|".repeat(columns.len()));
    println!("\n## {title}\n\n{note}\n\n| {names} |\n|{rule}");
}

pub fn row(cells: &[String]) {
    let cells: Vec<_> = cells.iter().map(|cell| cell.replace('|', "\\|")).collect();
    println!("| {} |", cells.join(" | "));
}

pub fn ms(time: Duration) -> String {
    let ms = time.as_secs_f64() * 1e3;
    format!("{ms:.*} ms", usize::from(ms < 100.0))
}

pub fn mb(bytes: u64) -> String {
    format!("{:.1} MB", bytes as f64 / 1e6)
}

pub fn verdict(is_met: bool) -> &'static str {
    if is_met { "met" } else { "**missed**" }
}
