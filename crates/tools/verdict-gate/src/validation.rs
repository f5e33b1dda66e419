//! The model scores an issue; this decides whether it is ready.

use adl_config::Loop;
use adl_dossier::{Decision, Reason, Task, Validation, ValidationDecision, Verdict};
use adl_runner::{Gate, Run};
use anyhow::Result;
use serde::Deserialize;

use crate::reply::{broken, only_reply};

#[derive(Deserialize)]
struct ValidationReply {
    /// Required, so that half an answer is refused, but never believed.
    #[serde(rename = "valid")]
    _valid: bool,
    score: Score,
    blockers: Vec<String>,
    warnings: Vec<String>,
    suggested_ac: Vec<String>,
}

#[derive(Deserialize)]
#[serde(untagged, expecting = "expected a number")]
enum Written {
    Number(f64),
    Text(String),
}

/// From 0 to 100.
#[derive(Deserialize)]
#[serde(try_from = "Written")]
struct Score(u8);

impl TryFrom<Written> for Score {
    type Error = &'static str;

    fn try_from(written: Written) -> Result<Self, Self::Error> {
        let number = match written {
            Written::Number(number) => number,
            Written::Text(text) => text.trim().parse::<i32>().or(Err("expected a number"))?.into(),
        };
        Ok(Self(number.clamp(0.0, 100.0) as u8))
    }
}

pub(crate) fn judge(run: &mut Run) -> Result<Gate> {
    let answer: ValidationReply =
        match adl_replies::json_object(&only_reply(run, Task::Validation)?) {
            Ok(answer) => answer,
            Err(error) => return broken(run, Reason::new(error.code(), error.to_string())),
        };
    let is_said = |line: &String| !matches!(adl_replies::word(line).as_str(), "" | "none" | "n/a");
    let said = |lines: Vec<String>| lines.into_iter().filter(is_said).collect();
    let validation = Validation {
        score: answer.score.0,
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
    let decision = if reasons.is_empty() {
        Decision::Validation(ValidationDecision::Valid)
    } else {
        Decision::Validation(ValidationDecision::Invalid)
    };
    run.dossier.set(&Verdict { validation: Some(validation), ..Verdict::new(decision, reasons) });
    Ok(Gate::passed_if(decision == Decision::Validation(ValidationDecision::Valid)))
}
