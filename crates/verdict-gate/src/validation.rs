//! The model scores an issue; this decides whether it is ready.

use adl_config::Loop;
use adl_dossier::{Decision, Reason, Validation, Verdict};
use adl_runner::{Gate, Run};
use anyhow::Result;
use serde::Deserialize;

use crate::reply::{broken, only_reply};

#[derive(Deserialize)]
struct Answer {
    /// Required, so that half an answer is refused, but never believed.
    #[serde(rename = "valid")]
    _valid: bool,
    score: f64,
    blockers: Vec<String>,
    warnings: Vec<String>,
    suggested_ac: Vec<String>,
}

pub(crate) fn judge(run: &mut Run) -> Result<Gate> {
    let answer: Answer = match adl_replies::json_object(&only_reply(run)?) {
        Ok(answer) => answer,
        Err(error) => return broken(run, Reason::new(error.code(), error.to_string())),
    };
    let said =
        |lines: Vec<String>| lines.into_iter().filter(|line| !line.trim().is_empty()).collect();
    let validation = Validation {
        score: answer.score.clamp(0.0, 100.0) as u8,
        blockers: said(answer.blockers),
        warnings: said(answer.warnings),
        suggested_ac: said(answer.suggested_ac),
    };
    let mut reasons: Vec<_> =
        validation.blockers.iter().map(|text| Reason::new("blocker", text)).collect();
    let (score, needed) = (validation.score, run.load::<Loop>()?.validation_score);
    if score < needed {
        reasons.push(Reason::new(
            "low_score",
            format!("the score is {score}, and {needed} is needed"),
        ));
    }
    let decision = if reasons.is_empty() { Decision::Valid } else { Decision::Invalid };
    run.dossier.set(&Verdict { validation: Some(validation), ..Verdict::new(decision, reasons) });
    Ok(Gate::open_if(decision == Decision::Valid))
}
