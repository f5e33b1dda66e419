//! The `permission` task's answer. A change is granted only on a quote that a trusted text holds,
//! and with no usable answer the refusal stands.

use adl_dossier::{Lift, Permission, Refusal, Rulings, Task, TrustedText};
use adl_runner::{Gate, Run};
use anyhow::Result;
use serde::Deserialize;

use crate::reply::only_reply;

const QUOTE_CHARS: usize = 200;

#[derive(Deserialize)]
struct PermissionReply {
    changes: Vec<Reading>,
}

#[derive(Deserialize)]
struct Reading {
    number: usize,
    #[serde(default)]
    quote: Option<String>,
    asked: bool,
}

pub(crate) fn judge(run: &mut Run) -> Result<Gate> {
    let Refusal { lifts, texts } = run.dossier.require("guardrail-check --ask")?;
    run.dossier.remove::<Refusal>();
    if run.dossier.exchange(Task::Permission)?.failure.is_some() {
        return Ok(Gate::Refused);
    }
    let answer =
        match adl_replies::json_object::<PermissionReply>(&only_reply(run, Task::Permission)?) {
            Ok(answer) => answer,
            Err(error) => {
                run.dossier.set_unanswered(Task::Permission, error.to_string())?;
                return Ok(Gate::Refused);
            }
        };
    let mut rulings: Rulings = run.dossier.get_or_default()?;
    let denied_before = rulings.denied.len();
    for (number, lift) in (1..).zip(lifts) {
        let readings: Vec<_> = answer.changes.iter().filter(|it| it.number == number).collect();
        match granted(&lift, &readings, &texts) {
            Some(permission) => rulings.granted.push(permission),
            None => rulings.denied.push(lift),
        }
    }
    run.dossier.set(&rulings);
    Ok(Gate::passed_if(rulings.denied.len() == denied_before))
}

/// The model picks among the refused changes and names nothing itself, so it cannot grant a folder.
fn granted(lift: &Lift, readings: &[&Reading], texts: &[TrustedText]) -> Option<Permission> {
    let [Reading { quote: Some(quote), asked: true, .. }] = readings else { return None };
    let text = texts.iter().find(|text| adl_loop::permissions::holds_quote(&text.text, quote))?;
    let quote = adl_text::escape::clip(quote.trim(), QUOTE_CHARS).into_owned();
    Some(Permission { quote, ..lift.permission(&text.source) })
}
