//! What an audit has to hold to: its verdict follows its axes, and every hunk is accounted for.

use std::collections::HashSet;

use adl_dossier::{Audit, AuditDecision, Finding, NumberedHunk, Reason, Source, State};

use super::answer::{AuditReply, Footprint};

const PROBLEM: &str = "problem";
const FAILED_CHECK: &str = "check";

pub fn validate(
    answer: AuditReply,
    hunks: &[NumberedHunk],
    findings: &[Finding],
    state: &State,
) -> Result<Audit, Vec<Reason>> {
    let AuditReply { kiss, minimal_change: footprint, .. } = &answer;
    let (verdict, too_complex) = (answer.verdict, kiss.fails);
    let words = [
        Some(answer.rationale.clone()),
        said(&kiss.simpler_alternative),
        said(&answer.new_evidence),
    ];
    let evidence = adl_text::digest(words.iter().flatten().chain(&footprint.untraceable_hunks));
    let mut reasons = inconsistencies(&answer, !hunks.is_empty());
    let mut same_verdict = state.audits.iter().filter(|past| past.verdict == verdict);
    if same_verdict.any(|past| said(&answer.new_evidence).is_none() || past.evidence == evidence) {
        let detail = "a verdict that is repeated in a window must bring new evidence";
        reasons.push(Reason::new("no_new_evidence", detail));
    }
    if !hunks.is_empty() && verdict != AuditDecision::Conflict {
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

fn said(text: &Option<String>) -> Option<String> {
    text.clone().filter(|text| !text.trim().is_empty())
}

/// Where the verdict does not follow from the two axes, or lacks what the next step acts on.
fn inconsistencies(answer: &AuditReply, has_hunks: bool) -> Vec<Reason> {
    let (too_complex, too_wide) = (answer.kiss.fails, answer.minimal_change.fails);
    let lists_hunks = !answer.minimal_change.untraceable_hunks.is_empty();
    let names_alternative = said(&answer.kiss.simpler_alternative).is_some();
    let asks_question = said(&answer.question).is_some() || !answer.rationale.trim().is_empty();
    let is = |verdict| answer.verdict == verdict;
    let guides_fixer = is(AuditDecision::Drift) && has_hunks;
    let mut reasons = Vec::new();
    let mut fault =
        |found: bool, code, detail| reasons.extend(found.then(|| Reason::new(code, detail)));
    let axis_fails = too_complex || too_wide;
    fault(is(AuditDecision::Sound) && axis_fails, "taxonomy", "`sound` needs both axes to pass");
    fault(is(AuditDecision::Drift) && !axis_fails, "taxonomy", "`drift` needs an axis that fails");
    fault(!too_wide && lists_hunks, "taxonomy", "an untraceable hunk fails `minimal_change`");
    let lacks_alternative = guides_fixer && too_complex && !names_alternative;
    fault(lacks_alternative, "unnamed", "no simpler alternative is named");
    fault(guides_fixer && too_wide && !lists_hunks, "unnamed", "no untraceable hunk is listed");
    let lacks_question = is(AuditDecision::Conflict) && has_hunks && !asks_question;
    fault(lacks_question, "unnamed", "a conflict needs its question");
    reasons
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
