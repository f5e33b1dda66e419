//! A long, made-up journal of run records.

use adl_dossier::{
    AgainReason, Decision, ItemStatus, Severity, Size, Stage, Standing, Stop, StopCode, StopKind,
    TestStatus, Timestamp, Usage,
};
use adl_records::{Calls, FORMAT, Grown, Raised, Record, StageRun};
use anyhow::Result;
use fastrand::Rng;

const SECONDS_APART: i64 = 300;
/// Above the numbers of a sample's own items.
const FIRST_ITEM: u64 = 100;

pub fn journal(records: usize) -> Result<Vec<u8>> {
    let mut text = Vec::new();
    for record in made_up(records)? {
        serde_json::to_writer(&mut text, &record)?;
        text.push(b'\n');
    }
    Ok(text)
}

/// Issues taken through a few rounds each, ending now.
fn made_up(count: usize) -> Result<Vec<Record>> {
    let (mut rng, mut records) = (Rng::with_seed(1), Vec::new());
    let start = Timestamp::now().as_second() - count as i64 * SECONDS_APART;
    for item in FIRST_ITEM.. {
        let mut runs = vec![
            Some((Stage::Validation, Decision::Valid)),
            Some((Stage::Generation, Decision::Pass)),
        ];
        for _ in 0..rng.usize(0..4) {
            runs.extend(
                [(Stage::Review, Decision::RequestChanges), (Stage::Autofix, Decision::Pass)]
                    .map(Some),
            );
        }
        runs.extend([Some((Stage::Review, Decision::Approve)), None]);
        runs.truncate(rng.usize(1..40));
        for (place, run) in runs.into_iter().enumerate() {
            if records.len() == count {
                return Ok(records);
            }
            let second = start + records.len() as i64 * SECONDS_APART;
            let started_at = Timestamp::from_second(second - rng.i64(2..90))?;
            let run = run.map(|(stage, decision)| StageRun {
                started_at,
                ..stage_run(&mut rng, stage, decision, place)
            });
            records.push(Record {
                format: FORMAT,
                id: format!("{}/{item}", 20_000_000_000 + records.len()),
                at: Timestamp::from_second(second)?,
                item,
                issue: None,
                title: format!("Report {item} loses its time zone when it is exported"),
                closed: run.is_none().then_some(ItemStatus::Merged),
                run,
            });
        }
    }
    Ok(records)
}

fn stage_run(rng: &mut Rng, stage: Stage, decision: Decision, place: usize) -> StageRun {
    let (input_tokens, output_tokens) = (rng.u64(500..9000), rng.u64(100..2000));
    let cost_usd = Some((input_tokens * 2 + output_tokens * 10) as f64 / 1e6);
    let calls = Calls {
        provider: "provider".into(),
        model: format!("model-{}", rng.u8(1..3)),
        count: 1,
        ms: rng.u64(500..20_000),
        usage: Usage { input_tokens, output_tokens, cached_tokens: 0, cost_usd },
        errors: vec!["rate_limit".into(); usize::from(rng.u8(..20) == 0)],
    };
    let finding = Raised {
        rule: ["robustness", "issue_fit", "side_effects"][rng.usize(..3)].into(),
        severity: Severity::High,
        path: "src/reports/export/time_zones.rs".into(),
        line: Some(rng.u32(1..400)),
        message: "A report with no rows reaches the division, and the export then fails".into(),
    };
    let grown = Size { src: place as i64 * rng.i64(30..60), test: place as i64 * 20 };
    let is_refused = decision == Decision::Pass && rng.u8(..15) == 0;
    let has_code = stage != Stage::Validation;
    StageRun {
        stage,
        decision: Some(decision),
        stop: is_refused.then(|| Stop::new(StopKind::Refused, StopCode::RedChecks, "a test fails")),
        retries: vec![AgainReason::RedChecks; usize::from(is_refused)],
        tests: has_code.then_some(TestStatus::Pass),
        pushed: (decision == Decision::Pass && !is_refused)
            .then(|| format!("{:032x}00000000", rng.u128(..))),
        next: Some(if is_refused { Standing::Person } else { Standing::Run }),
        growth: (place > 1).then_some(Grown { grown, budget: Size { src: 400, test: 400 } }),
        calls: vec![calls],
        findings: vec![finding; if decision == Decision::RequestChanges { 2 } else { 0 }],
        ..StageRun::default()
    }
}
