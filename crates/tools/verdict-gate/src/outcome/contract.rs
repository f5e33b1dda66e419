//! Applies `contracts.yaml` to a report and its derived counts.

use adl_config::{Contract, ContractField, FieldKind};
use adl_dossier::{Disposition, Outcome, Reason};
use adl_jq::Filter;
use anyhow::Result;
use serde_json::{Map, Value};

use super::ledger::Counts;
use super::report::Report;

pub(super) struct Judged {
    pub violations: Vec<Reason>,
    pub qualifier: Option<String>,
}

pub(super) fn apply(contract: &Contract, report: &Report, counts: &Counts) -> Result<Judged> {
    let Outcome { accept_count, fixes_applied, fix_failures, retries, declined, deferred, .. } =
        counts.outcome;
    let mut fields = report.fields.clone();
    let derived = [
        ("accept_count", accept_count),
        ("fixes_applied", fixes_applied),
        ("fix_failures", fix_failures),
        ("retries", retries),
        ("declined", declined),
        ("deferred", deferred),
    ];
    fields.extend(derived.map(|(name, count)| (name.to_owned(), count.into())));
    fields.insert("test_status".into(), counts.tests.as_str().into());
    let mut violations: Vec<_> =
        contract.fields.iter().filter_map(|(name, field)| misfit(name, field, &fields)).collect();

    // One program for all, since each compilation loads jq's library again.
    let conditions = contract
        .invariants
        .values()
        .flat_map(|rule| [rule.when.as_deref().unwrap_or("true"), &rule.require]);
    let conditions = conditions.chain(contract.qualifiers.values().map(String::as_str));
    let program: Vec<_> =
        conditions.map(|filter| format!("(try ([{filter}\n] == [true]) catch null)")).collect();
    let results = Filter::compile(&program.join(","))?.run(fields.clone().into())?;
    let (of_invariants, of_qualifiers) = results.split_at(contract.invariants.len() * 2);

    for ((name, rule), results) in contract.invariants.iter().zip(of_invariants.chunks(2)) {
        let missing =
            root_fields(&rule.require).find(|field| fields.get(*field).is_none_or(Value::is_null));
        // A condition that fails to run is not known to be false.
        if results[0] == false || (results[1] == true && missing.is_none()) {
            continue;
        }
        let mut detail = match missing {
            Some(field) => format!("the report lacks `{field}`, which `{}` needs", rule.require),
            None => {
                rule.message.clone().unwrap_or_else(|| format!("`{}` does not hold", rule.require))
            }
        };
        for recorded in recorded_output(&rule.require, counts) {
            detail = format!("{detail}\n{recorded}");
        }
        violations.push(Reason::new(name, detail.trim_end()));
    }
    let qualifier =
        contract.qualifiers.keys().zip(of_qualifiers).find(|(_, holds)| **holds == true);
    Ok(Judged { violations, qualifier: qualifier.map(|(name, _)| name.clone()) })
}

/// What the tools printed about the facts that an invariant reads, word for word.
fn recorded_output(filter: &str, counts: &Counts) -> Vec<String> {
    let failed =
        counts.outcome.answers.iter().filter(|answer| answer.disposition == Disposition::Failed);
    match root_fields(filter).next() {
        Some("test_status") => vec![counts.test_output.clone()],
        Some("fix_failures") => {
            failed.map(|answer| format!("{}: {}", answer.id, answer.reason)).collect()
        }
        _ => Vec::new(),
    }
}

fn misfit(name: &str, field: &ContractField, fields: &Map<String, Value>) -> Option<Reason> {
    let Some(value) = fields.get(name).filter(|value| !value.is_null()) else {
        return (!field.optional)
            .then(|| Reason::new("field_missing", format!("the report lacks `{name}`")));
    };
    let fits = match field.kind {
        FieldKind::String => value.as_str().is_some_and(|text| {
            field.allowed.is_empty() || field.allowed.iter().any(|allowed| allowed == text)
        }),
        FieldKind::Integer => value.is_i64(),
        FieldKind::Boolean => value.is_boolean(),
    };
    let expected = match field.allowed.is_empty() {
        true => format!("of type {:?}", field.kind).to_lowercase(),
        false => format!("one of {}", field.allowed.join(", ")),
    };
    (!fits).then(|| {
        Reason::new("field_invalid", format!("`{name}` is {value}, and must be {expected}"))
    })
}

/// The report's fields that a filter reads before any pipe or call. jq orders null below every
/// number, so without this a missing field would pass `.count < 3`.
fn root_fields(filter: &str) -> impl Iterator<Item = &str> {
    let is_name = |c: char| c.is_ascii_alphanumeric() || c == '_';
    let call =
        filter.match_indices('(').map(|(at, _)| at).find(|&at| filter[..at].ends_with(is_name));
    let end = filter.find(['|', '/']).into_iter().chain(call).min().unwrap_or(filter.len());
    filter[..end].split('"').step_by(2).flat_map(move |code| {
        code.match_indices('.').filter_map(move |(at, _)| {
            let name = code[at + 1..].split(|c| !is_name(c)).next()?;
            let is_root = !code[..at].ends_with(|c| is_name(c) || c == ']' || c == ')');
            (is_root && name.starts_with(|c: char| !c.is_ascii_digit())).then_some(name)
        })
    })
}
