//! `findings.json`: the dashboard's figures, and every finding behind them.

use adl_dossier::{Stage, Timestamp};
use adl_records::Raised;
use serde::Serialize;

use crate::dashboard::{Dashboard, Summary, summary};

#[derive(Serialize)]
pub struct Findings<'a> {
    format: u32,
    summary: &'a Summary,
    findings: Vec<Row<'a>>,
}

#[derive(Serialize)]
struct Row<'a> {
    record: &'a str,
    at: Timestamp,
    item: u64,
    stage: Stage,
    #[serde(flatten)]
    finding: &'a Raised,
}

impl Dashboard<'_> {
    pub fn findings(&self) -> Findings<'_> {
        let rows = summary::runs(self.records).flat_map(|(record, run)| {
            let (at, item, stage) = (record.at, record.item, run.stage);
            run.findings.iter().map(move |finding| Row {
                record: &record.id,
                at,
                item,
                stage,
                finding,
            })
        });
        Findings { format: 1, summary: &self.summary, findings: rows.collect() }
    }
}
