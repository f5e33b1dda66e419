//! The verdict of a review. docs/review.md has the same rules as a table.

use adl_dossier::{Finding, Reason, ReasonCode, ReviewDecision, Source};

use super::claims::ReviewReply;
use super::observed::Observed;

const RISKS_FOR_AN_APPROVAL: usize = 2;
const MOST_PATHS_NAMED: usize = 10;

pub struct Facts<'a> {
    pub observed: &'a Observed,
    /// The model's findings in this review, each with its proof.
    pub raised: &'a [Finding],
    /// Earlier findings that this review neither restates nor shows to be fixed.
    pub carried: &'a [Finding],
    pub unreadable_reply: Option<&'a str>,
    /// One for each part of the review.
    pub answers: &'a [ReviewReply],
    pub unseen: &'a [&'a str],
    pub risks: usize,
    pub needs_risks: bool,
}

/// Changes are requested for what is proven wrong. Otherwise any doubt withholds the approval.
pub fn decide(facts: &Facts) -> (ReviewDecision, Vec<Reason>) {
    let Facts { observed, raised, carried, unreadable_reply, answers, unseen, risks, .. } = *facts;

    // An unreadable reply may have said that the earlier findings are fixed.
    let carried = if unreadable_reply.is_some() { &[] } else { carried };
    let standing = observed.findings.iter().chain(raised).chain(carried).filter(|f| f.stands());
    let objections: Vec<Reason> = standing.map(objection).collect();

    let mut doubts: Vec<Reason> = observed.doubt.iter().cloned().collect();
    let mut doubt = |code: ReasonCode, detail: String| doubts.push(Reason::of(code, detail));
    let other = |code: &str| ReasonCode::Other(code.into());
    if !unseen.is_empty() {
        doubt(other("unseen_code"), format!("the model did not see all of {}", listed(unseen)));
    }
    let unproven = raised.iter().filter(|finding| finding.blocks() && !finding.is_proven()).count();
    if let Some(problem) = unreadable_reply {
        doubt(other("unreadable_verdict"), problem.to_owned());
    } else if answers.is_empty() {
        doubt(other("nothing_reviewed"), "the change holds nothing that a model can read".into());
    } else if !objections.is_empty() {
        // What follows is asked of an approval only.
    } else if unproven > 0 {
        doubt(
            ReasonCode::UnprovenFindings,
            format!("no high or medium finding (of {unproven}) could be matched to the code"),
        );
    } else if answers.iter().any(|answer| !answer.approves) {
        doubt(
            ReasonCode::NoFindings,
            "the model asked for changes and named no high or medium finding".into(),
        );
    } else if facts.needs_risks && risks < RISKS_FOR_AN_APPROVAL {
        doubt(
            ReasonCode::Protocol,
            format!(
                "the model approved after naming {risks} of the {RISKS_FOR_AN_APPROVAL} risks that an approval needs"
            ),
        );
    }

    match (objections.is_empty(), doubts.is_empty()) {
        (false, _) => (ReviewDecision::RequestChanges, [objections, doubts].concat()),
        (true, false) => (ReviewDecision::Withheld, doubts),
        (true, true) if observed.is_untested => (
            ReviewDecision::Approve,
            vec![Reason::of(ReasonCode::Untested, "no check ran on this change")],
        ),
        (true, true) => (ReviewDecision::Approve, Vec::new()),
    }
}

/// Whether asking the model again about the same code could change this reason.
pub fn faults_the_model(reason: &Reason) -> bool {
    matches!(
        reason.code,
        ReasonCode::UnprovenFindings | ReasonCode::NoFindings | ReasonCode::Protocol
    )
}

fn objection(finding: &Finding) -> Reason {
    let code = match finding.source {
        Some(Source::Check) => "check_failed",
        Some(Source::Guardrail) => "guardrail",
        _ => "finding",
    };
    match finding.place().as_str() {
        "" => Reason::new(code, &finding.message),
        place => Reason::new(code, format!("{place}: {}", finding.message)),
    }
}

fn listed(paths: &[&str]) -> String {
    match paths.split_at_checked(MOST_PATHS_NAMED).filter(|(_, rest)| !rest.is_empty()) {
        Some((first, rest)) => format!("{} and {} more", first.join(", "), rest.len()),
        None => paths.join(", "),
    }
}
