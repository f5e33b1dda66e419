//! The growth audit. It is validated before any edit, and refused without a repair pass.

use adl_dossier::{
    Audit, Coverage, Decision, Dossier, Finding, NumberedHunk, Plan, Reason, State, StopCode,
    Verdict,
};
use adl_runner::{Gate, Run};
use anyhow::Result;
use serde::Deserialize;

use crate::reply::{details, only_reply};

const PROBLEM: &str = "problem";
const FAILED_CHECK: &str = "check";

#[derive(Deserialize)]
struct Answer {
    verdict: Kind,
    kiss: Structure,
    minimal_change: Footprint,
    #[serde(default)]
    rationale: String,
    question: Option<String>,
    new_evidence: Option<String>,
}

#[derive(Clone, Copy, Deserialize)]
#[serde(rename_all = "snake_case")]
enum Kind {
    Sound,
    Drift,
    Conflict,
}

#[derive(Clone, Copy, PartialEq, Deserialize)]
#[serde(rename_all = "snake_case")]
enum Axis {
    Pass,
    Fail,
}

#[derive(Deserialize)]
struct Structure {
    result: Axis,
    simpler_alternative: Option<String>,
    #[serde(default)]
    files: Vec<String>,
}

#[derive(Deserialize)]
struct Footprint {
    result: Axis,
    #[serde(default)]
    traces: Vec<Trace>,
    #[serde(default)]
    untraceable_hunks: Vec<String>,
}

#[derive(Deserialize)]
struct Trace {
    hunks: Vec<String>,
    origin: String,
}

pub(crate) fn judge(run: &mut Run) -> Result<Gate> {
    let plan = run.dossier.get::<Plan>()?;
    if plan.as_ref().is_some_and(|plan| !plan.audit) {
        return Ok(Gate::Open);
    }
    let findings: Vec<Finding> = run.dossier.get_or_default()?;
    let state: State = run.dossier.get_or_default()?;
    let hunks = run.dossier.get_or_default::<Coverage>()?.hunks;
    let checked = adl_replies::json_object(&only_reply(run)?)
        .map_err(|error| vec![Reason::new(error.code(), error.to_string())])
        .and_then(|answer| validate(answer, &hunks, &findings, &state));
    let audit = match checked {
        Ok(audit) => audit,
        Err(reasons) => {
            let cause = details(&reasons);
            run.dossier.set(&Verdict::new(Decision::Rejected, reasons));
            return Ok(run.refuse(StopCode::AuditRejected, cause));
        }
    };
    if let Some(path) =
        unnumbered(&run.dossier, &hunks)?.filter(|_| audit.verdict == Decision::Sound)
    {
        let cause = format!(
            "the audit's prompt had no room for every hunk of {path}, so it cannot find the change sound"
        );
        run.dossier
            .set(&Verdict::new(Decision::Rejected, vec![Reason::new("unseen_hunk", &cause)]));
        return Ok(run.refuse(StopCode::PromptTooLarge, cause));
    }
    if plan.is_some() {
        // The audit's prompt and reply stay in the record, out of the fixer's way.
        run.dossier.set_pass_aside(&[])?;
    }
    run.dossier.set(&Verdict::new(audit.verdict, Vec::new()));
    run.dossier.set(&audit);
    Ok(match audit.verdict {
        Decision::Conflict => {
            run.refuse(StopCode::AuditConflict, audit.question.unwrap_or(audit.rationale))
        }
        Decision::Sound if plan.is_some() && findings.is_empty() => run.skip(
            StopCode::NothingToDo,
            "the audit found the growth sound, and nothing critical is open",
        ),
        _ => Gate::Open,
    })
}

/// A file with a hunk that the prompt did not even list. Deleted and generated files are no growth.
fn unnumbered(dossier: &Dossier, hunks: &[NumberedHunk]) -> Result<Option<String>> {
    let (Some(diff), Some(coverage)) = (dossier.diff()?, dossier.get::<Coverage>()?) else {
        return Ok(None);
    };
    let classes = adl_classify::Measured::of(dossier.get_or_default()?);
    let is_unlisted = |file: &&adl_diff::FileDiff<'_>| {
        coverage.omitted.iter().any(|path| path == file.path())
            && file.new_path.is_some()
            && classes.class(file.path()) != adl_dossier::Class::Generated
            && hunks.iter().filter(|hunk| hunk.path == file.path()).count() < file.hunks.len()
    };
    Ok(adl_diff::parse(&adl_diff::clean(&diff))?
        .iter()
        .find(is_unlisted)
        .map(|file| file.path().into()))
}

fn validate(
    answer: Answer,
    hunks: &[NumberedHunk],
    findings: &[Finding],
    state: &State,
) -> Result<Audit, Vec<Reason>> {
    let Answer { kiss, minimal_change: footprint, .. } = &answer;
    let said = |text: &Option<String>| text.clone().filter(|text| !text.trim().is_empty());
    let (too_complex, too_wide) = (kiss.result == Axis::Fail, footprint.result == Axis::Fail);
    let verdict = match answer.verdict {
        Kind::Sound => Decision::Sound,
        Kind::Drift => Decision::Drift,
        Kind::Conflict => Decision::Conflict,
    };
    let words = [
        Some(answer.rationale.clone()),
        said(&kiss.simpler_alternative),
        said(&answer.new_evidence),
    ];
    let evidence = adl_digest::digest(words.iter().flatten().chain(&footprint.untraceable_hunks));
    let earlier = || state.audits.iter().filter(|past| past.verdict == verdict);
    let is_stale = (earlier().next().is_some() && said(&answer.new_evidence).is_none())
        || earlier().any(|past| past.evidence == evidence);
    // A fixer acts on a drift, so there it has to say what to do.
    let is_acted_on = verdict == Decision::Drift && !hunks.is_empty();

    let is_mute = verdict == Decision::Conflict
        && !hunks.is_empty()
        && said(&answer.question).is_none()
        && answer.rationale.trim().is_empty();

    let faults = [
        (
            verdict == Decision::Sound && (too_complex || too_wide),
            "taxonomy",
            "`sound` needs both axes to pass",
        ),
        (
            verdict == Decision::Drift && !too_complex && !too_wide,
            "taxonomy",
            "`drift` needs an axis that fails",
        ),
        (
            !too_wide && !footprint.untraceable_hunks.is_empty(),
            "taxonomy",
            "an untraceable hunk fails `minimal_change`",
        ),
        (
            is_acted_on && too_complex && said(&kiss.simpler_alternative).is_none(),
            "unnamed",
            "no simpler alternative is named",
        ),
        (
            is_acted_on && too_wide && footprint.untraceable_hunks.is_empty(),
            "unnamed",
            "no untraceable hunk is listed",
        ),
        (is_mute, "unnamed", "a conflict needs its question"),
        (
            is_stale,
            "no_new_evidence",
            "a verdict that is repeated in a window must bring new evidence",
        ),
    ];
    let faults = faults.into_iter().filter(|(found, ..)| *found);
    let mut reasons: Vec<_> = faults.map(|(_, code, detail)| Reason::new(code, detail)).collect();
    if !hunks.is_empty() && verdict != Decision::Conflict {
        reasons.extend(check_traces(
            footprint,
            hunks,
            findings.iter().chain(&state.past_findings).collect(),
        ));
    }
    if !reasons.is_empty() {
        return Err(reasons);
    }
    let is_listed = |hunk: &&NumberedHunk| footprint.untraceable_hunks.contains(&hunk.id);
    let in_change = |path: &&String| too_complex && hunks.iter().any(|hunk| hunk.path == **path);
    Ok(Audit {
        verdict,
        simpler_alternative: said(&kiss.simpler_alternative).filter(|_| too_complex),
        untraceable: hunks.iter().filter(is_listed).cloned().collect(),
        simplify: kiss.files.iter().filter(in_change).cloned().collect(),
        question: said(&answer.question),
        rationale: answer.rationale,
        evidence,
    })
}

/// Every hunk is traced to the problem, a real finding or a failed check, or is listed as untraceable.
fn check_traces(
    footprint: &Footprint,
    hunks: &[NumberedHunk],
    origins: Vec<&Finding>,
) -> Vec<Reason> {
    use std::collections::HashSet;
    let is_real = |origin: &str| match origin {
        PROBLEM => true,
        FAILED_CHECK => {
            origins.iter().any(|finding| finding.source == Some(adl_dossier::Source::Check))
        }
        id => origins.iter().any(|finding| finding.id == id),
    };
    let traced = footprint.traces.iter().flat_map(|trace| &trace.hunks);
    let named: HashSet<&String> = traced.chain(&footprint.untraceable_hunks).collect();
    let real: HashSet<&String> = hunks.iter().map(|hunk| &hunk.id).collect();
    let lists: [(&str, &str, Vec<&String>); 3] = [
        ("untraced_hunk", "not accounted for", real.difference(&named).copied().collect()),
        ("unknown_hunk", "not in the diff", named.difference(&real).copied().collect()),
        (
            "unknown_origin",
            "not the problem, a finding or a failed check",
            footprint
                .traces
                .iter()
                .map(|trace| &trace.origin)
                .filter(|origin| !is_real(origin))
                .collect(),
        ),
    ];
    let reason = |(code, fault, mut names): (&str, &str, Vec<&String>)| {
        names.sort_by_key(|name| (name.len(), *name));
        let names: Vec<&str> = names.into_iter().map(String::as_str).collect();
        (!names.is_empty()).then(|| Reason::new(code, format!("{fault}: {}", names.join(", "))))
    };
    lists.into_iter().filter_map(reason).collect()
}
