//! Markdown tables, printed a row at a time since each takes a while.

use std::time::Duration;

pub struct Table {
    /// Printed with the first row.
    head: String,
    pub rows: usize,
}

impl Table {
    pub fn new(title: &str, note: &str, columns: &[&str]) -> Self {
        let (names, rule) = (columns.join(" | "), "---|".repeat(columns.len()));
        Self { head: format!("\n## {title}\n\n{note}\n\n| {names} |\n|{rule}\n"), rows: 0 }
    }

    pub fn row(&mut self, cells: &[String]) {
        let cells: Vec<_> = cells.iter().map(|cell| cell.replace('|', "\\|")).collect();
        println!("{}| {} |", std::mem::take(&mut self.head), cells.join(" | "));
        self.rows += 1;
    }
}

pub fn ms(time: Duration) -> String {
    let ms = time.as_secs_f64() * 1e3;
    format!("{ms:.*} ms", usize::from(ms < 100.0))
}

pub fn mb(bytes: u64) -> String {
    format!("{:.1} MB", bytes as f64 / 1e6)
}

pub fn verdict(is_met: bool) -> String {
    if is_met { "met" } else { "**missed**" }.into()
}
