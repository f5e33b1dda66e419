//! What an audit has to hold to: its verdict follows its axes, and every hunk is accounted for.

use std::collections::HashSet;

use adl_dossier::{Audit, Decision, Finding, NumberedHunk, Reason, Source, State};

use super::answer::{Answer, Footprint};

const PROBLEM: &str = "problem";
const FAILED_CHECK: &str = "check";

pub fn validate(
    answer: Answer,
    hunks: &[NumberedHunk],
    findings: &[Finding],
    state: &State,
) -> Result<Audit, Vec<Reason>> {
    let Answer { kiss, minimal_change: footprint, .. } = &answer;
    let said = |text: &Option<String>| text.clone().filter(|text| !text.trim().is_empty());
    let (verdict, too_complex, too_wide) = (answer.verdict, kiss.fails, footprint.fails);
    let words = [
        Some(answer.rationale.clone()),
        said(&kiss.simpler_alternative),
        said(&answer.new_evidence),
    ];
    let evidence = adl_text::digest(words.iter().flatten().chain(&footprint.untraceable_hunks));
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
    let is_real = |origin: &str| match adl_replies::word(origin).as_str() {
        PROBLEM => true,
        FAILED_CHECK => origins.iter().any(|finding| finding.source == Some(Source::Check)),
        id => origins.iter().any(|finding| finding.id.eq_ignore_ascii_case(id)),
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
