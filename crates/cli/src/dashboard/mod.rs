//! Sums run records up: for a terminal, as JSON, or as one self-contained HTML page.

mod findings;
mod html;
mod summary;
mod terminal;
mod timeline;
mod work;

use adl_dossier::Timestamp;
use adl_records::Record;

pub use summary::Summary;
use work::Work;

pub struct Dashboard<'a> {
    records: &'a [Record],
    /// The most recently active first.
    works: Vec<Work<'a>>,
    pub summary: Summary,
}

impl<'a> Dashboard<'a> {
    /// Records come oldest first.
    pub fn new(records: &'a [Record], now: Timestamp) -> Self {
        let works = work::group(records);
        Self { records, summary: Summary::new(records, &works, now), works }
    }
}

/// The items that have a pull request and no closing record, the most recently active first.
pub fn open_pulls(records: &[Record]) -> Vec<u64> {
    let works = work::group(records);
    works.iter().filter(|work| work.closed.is_none()).filter_map(|work| work.pull).collect()
}

/// The records of one issue and its pull request, given the number of either.
pub fn about_item(mut records: Vec<Record>, item: u64) -> Vec<Record> {
    let work = records.iter().rfind(|record| record.item == item).map_or(item, Record::work);
    records.retain(|record| record.work() == work);
    records
}
