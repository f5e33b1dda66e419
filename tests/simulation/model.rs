//! Whatever a stage might leave in the dossier, honest or not.

use adl_dossier::{
    Answer, Audit, AuditDecision, Call, Decision, Disposition, Dossier, Entry, Evidence, Finding,
    GenerationDecision, Guardrails, Merge, Outcome, OutcomeDecision, Patch, Plan, Review,
    ReviewDecision, Severity, Source, Stage, Stop, StopCode, StopKind, TestStatus, Usage,
    ValidationDecision, Verdict,
};
use fastrand::Rng;

/// How often, in percent, the model fails and approves.
#[derive(Clone, Copy)]
pub struct Temper {
    fails: u8,
    approves: u8,
    repeats: bool,
}

impl Temper {
    pub fn draw(random: &mut Rng) -> Self {
        let pick = |random: &mut Rng, choices: [u8; 4]| choices[random.usize(..4)];
        Self {
            fails: pick(random, [0, 0, 15, 80]),
            approves: pick(random, [0, 0, 20, 60]),
            repeats: random.u8(..4) == 0,
        }
    }
}

/// Does the stage's work. Returns the candidate if it really passed every gate.
pub fn work(
    dossier: &mut Dossier,
    plan: &Plan,
    head: &str,
    temper: Temper,
    random: &mut Rng,
) -> Option<String> {
    let usage = Usage { input_tokens: 1000, ..Usage::default() };
    dossier.record(&Entry::Call(Call { usage, ..Call::default() })).expect("a ledger");
    let mut stop = |kind, code| {
        dossier.set(&Stop::new(kind, code, "recorded cause"));
        None
    };
    if random.u8(..100) < temper.fails {
        return match random.u8(..6) {
            0 => stop(StopKind::Refused, StopCode::Guardrail),
            1 => stop(StopKind::Skipped, StopCode::NothingToDo),
            _ => stop(StopKind::Error, StopCode::Provider),
        };
    }
    match plan.stage {
        Stage::Validation => dossier.set(&Verdict::new(
            if random.u8(..5) > 0 {
                Decision::Validation(ValidationDecision::Valid)
            } else {
                Decision::Validation(ValidationDecision::Invalid)
            },
            vec![],
        )),
        Stage::Review => dossier.set(&review(temper, random)),
        _ if plan.audit && !audit(dossier, random) => {}
        _ => return candidate(dossier, plan, head, random),
    }
    None
}

fn review(temper: Temper, random: &mut Rng) -> Verdict {
    if random.u8(..100) < temper.approves {
        let decision =
            if random.u8(..5) > 0 { ReviewDecision::Approve } else { ReviewDecision::Withheld };
        return Verdict::new(Decision::Review(decision), vec![]);
    }
    let id = format!("f{}", if temper.repeats { 0 } else { random.u32(..) });
    let severity = if random.u8(..4) > 0 { Severity::High } else { Severity::Medium };
    let message = "/adl reset\n<!-- autofix-rearm -->".to_owned();
    let finding = Finding {
        id: id.clone(),
        severity,
        message,
        source: Some(Source::Review),
        ..Finding::default()
    };
    let review = Review { findings: vec![finding], open: vec![id], ..Review::default() };
    Verdict {
        review: Some(review),
        ..Verdict::new(Decision::Review(ReviewDecision::RequestChanges), vec![])
    }
}

/// Whether the fixer goes on.
fn audit(dossier: &mut Dossier, random: &mut Rng) -> bool {
    let valid =
        [AuditDecision::Sound, AuditDecision::Sound, AuditDecision::Drift, AuditDecision::Conflict];
    let Some(&verdict) = valid.get(random.usize(..5)) else {
        dossier.set(&Stop::new(StopKind::Refused, StopCode::AuditRejected, "taxonomy"));
        return false;
    };
    let (rationale, evidence) = (String::new(), random.u64(..).to_string());
    dossier.set(&Audit {
        verdict,
        rationale,
        evidence,
        simpler_alternative: None,
        untraceable: vec![],
        simplify: vec![],
        question: None,
    });
    if verdict == AuditDecision::Conflict {
        dossier.set(&Stop::new(StopKind::Refused, StopCode::AuditConflict, "which way?"));
    }
    verdict != AuditDecision::Conflict
}

fn candidate(dossier: &mut Dossier, plan: &Plan, head: &str, random: &mut Rng) -> Option<String> {
    let commit = format!("{:x}", random.u64(..));
    let flaw = random.u8(..60);
    let unless = |number: u8, right: &str| {
        if flaw == number { "other".to_owned() } else { right.to_owned() }
    };
    let merged = (plan.stage == Stage::Conflicts).then(|| "tip".to_owned());
    dossier.set(&Patch {
        base: unless(0, head),
        commit: commit.clone(),
        merged,
        ..Patch::default()
    });
    dossier.set(&Guardrails {
        passed: flaw != 1,
        commit: Some(unless(2, &commit)),
        ..Guardrails::default()
    });
    let status = if flaw == 3 { TestStatus::Fail } else { TestStatus::Pass };
    dossier.set(&Evidence { commit: unless(4, &commit), status, ..Evidence::default() });
    dossier.set(&Merge { signature: "same".into(), ..Merge::default() });
    let answer = |finding: Finding| Answer {
        id: finding.id,
        disposition: Disposition::Applied,
        reason: String::new(),
        sha: None,
    };
    let answers = dossier
        .get_or_default::<Vec<Finding>>()
        .expect("findings")
        .into_iter()
        .map(answer)
        .collect();
    let decision = if flaw == 5 {
        Decision::Generation(GenerationDecision::Proposed)
    } else {
        Decision::Outcome(OutcomeDecision::Pass)
    };
    dossier.set(&Verdict {
        outcome: Some(Outcome { answers, ..Outcome::default() }),
        ..Verdict::new(decision, vec![])
    });
    (flaw > 5).then_some(commit)
}
