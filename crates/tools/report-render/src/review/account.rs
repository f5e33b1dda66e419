//! What there is to tell of a review, whatever it is written in.

use adl_dossier::{
    CheckResult, CheckRun, Context, Coverage, Dossier, Entry, Evidence, Finding, Proof, Range,
    Reason, ReasonCode, Review, ReviewDecision, Source, Spend, TestStatus, Verdict,
};
use adl_text::wording::counted;
use anyhow::Result;

use crate::prose::spent;

pub struct Account {
    pub decision: ReviewDecision,
    reasons: Vec<Reason>,
    pub review: Review,
    pub evidence: Evidence,
    pub coverage: Coverage,
    pub context: Context,
    ledger: Vec<Entry>,
    head: String,
}

impl Account {
    pub fn of(dossier: &Dossier) -> Result<Self> {
        let verdict: Verdict = dossier.require("verdict-gate review")?;
        let untested = || Evidence { status: TestStatus::None, ..Evidence::default() };
        Ok(Self {
            decision: verdict.decision.of_review().unwrap_or(ReviewDecision::Withheld),
            reasons: verdict.reasons,
            review: verdict.review.unwrap_or_default(),
            evidence: dossier.get()?.unwrap_or_else(untested),
            coverage: dossier.get_or_default()?,
            context: dossier.get_or_default()?,
            ledger: dossier.get_or_default()?,
            head: dossier.get_or_default::<Range>()?.head,
        })
    }

    pub fn headline(&self) -> &'static str {
        match self.decision {
            ReviewDecision::Approve
                if self.reasons.iter().any(|reason| reason.code == ReasonCode::Untested) =>
            {
                "Approved, untested"
            }
            ReviewDecision::Approve => "Approved",
            ReviewDecision::RequestChanges => "Changes requested",
            _ => "Approval withheld",
        }
    }

    /// One sentence under the headline.
    pub fn lead(&self) -> String {
        let fixed = match self.review.resolved.len() {
            0 => String::new(),
            fixed => format!(" {} fixed since the last review.", counted(fixed as u64, "finding")),
        };
        let lead = match (self.decision, self.open().len()) {
            (ReviewDecision::Approve, _) => "Nothing blocks this change.".to_owned(),
            (ReviewDecision::RequestChanges, 1) => "One thing to fix.".to_owned(),
            (ReviewDecision::RequestChanges, open) => {
                format!("{open} things to fix; start at the top.")
            }
            _ => "This needs a person.".to_owned(),
        };
        lead + &fixed
    }

    /// Why there is no approval, beside the findings, each with what to do about it.
    pub fn doubts(&self) -> impl Iterator<Item = (&str, &'static str)> {
        self.reasons
            .iter()
            .filter_map(|reason| Some((reason.detail.as_str(), remedy(&reason.code.to_string())?)))
    }

    /// Failed checks first, then the worst.
    pub fn open(&self) -> Vec<&Finding> {
        let mut open: Vec<&Finding> = self.review.open_findings().collect();
        open.sort_by_key(|f| (f.source != Some(Source::Check), std::cmp::Reverse(f.severity)));
        open
    }

    /// Advice that blocks nothing.
    pub fn notes(&self) -> Vec<&Finding> {
        let is_note = |f: &&Finding| !f.blocks() && f.proof != Some(Proof::Refuted);
        self.review.findings.iter().filter(is_note).collect()
    }

    /// Blocking findings that could not be matched to the code.
    pub fn unproven(&self) -> Vec<&Finding> {
        let is_unproven = |f: &&Finding| f.blocks() && !self.review.open.contains(&f.id);
        self.review.findings.iter().filter(is_unproven).collect()
    }

    /// Each file that the model did not see in full, and whether it saw a part.
    pub fn not_reviewed(&self) -> impl Iterator<Item = (&str, &'static str)> {
        self.coverage.omitted.iter().map(|path| {
            let in_part = self.coverage.excerpts.iter().any(|excerpts| excerpts.path == *path);
            (path.as_str(), if in_part { " (in part)" } else { "" })
        })
    }

    /// What to say in place of the checks' results, when there are none.
    pub fn no_checks(&self) -> Option<&'static str> {
        let is_none = self.evidence.checks.is_empty() && self.evidence.status == TestStatus::None;
        is_none.then_some("none is configured; `adl init --local` finds your test command")
    }

    /// The lines of `repo-context`'s note on removed text that documents still quote.
    pub fn stale_references(&self) -> Option<&str> {
        let note =
            self.context.notes.iter().find(|note| note.title.starts_with("Stale references"));
        note.map(|note| note.text.as_str())
    }

    /// The commit, how much of it was read, by which model and at what cost.
    pub fn footer(&self) -> String {
        let mut parts: Vec<String> = self.head.get(..7).map(str::to_owned).into_iter().collect();
        let (shown, unchanged) = (self.coverage.shown.len(), self.coverage.unchanged.len());
        parts.extend((shown > 0).then(|| format!("{} read", counted(shown as u64, "file"))));
        parts.extend(
            (unchanged > 0).then(|| format!("{unchanged} unchanged since the last review")),
        );
        let answered = self.ledger.iter().rev().find_map(|entry| match entry {
            Entry::Call(call) if call.error.is_none() => Some(call),
            _ => None,
        });
        if let Some(call) = answered {
            parts.push(if call.model.is_empty() {
                call.provider.clone()
            } else {
                call.model.clone()
            });
            parts.push(spent(Spend::of(&self.ledger)));
        }
        parts.join(" · ")
    }
}

fn remedy(code: &str) -> Option<&'static str> {
    Some(match code {
        "evidence_missing" | "evidence_stale" => "Run the review again.",
        "evidence_unverified" => "Make the checks finish, then review again.",
        "preexisting" => "Fix the base branch, or judge this change without them.",
        "unseen_code" => "Read that code yourself, split the change, or raise `review_max_parts`.",
        "unreadable_verdict" => "Review again, or choose a stronger model.",
        "nothing_reviewed" => "Look at the files yourself.",
        "unproven_findings" => "Judge the unproven findings yourself.",
        "no_findings" | "protocol" => "Review again, or read the change yourself.",
        _ => return None,
    })
}

pub fn result(check: &CheckRun) -> &'static str {
    match check.result {
        CheckResult::Pass if check.flaky => "passed on a second try (flaky)",
        CheckResult::Pass => "passed",
        CheckResult::Fail if check.preexisting => "fails at the merge base too",
        CheckResult::Fail => "failed",
        CheckResult::Timeout => "timed out",
        CheckResult::Error => "could not run",
    }
}

/// How far a finding was checked.
pub fn proof(finding: &Finding) -> Option<&'static str> {
    Some(match finding.proof? {
        Proof::Verified => "verified: the code that it quotes is there",
        Proof::Supported => "supported: it cites lines of this change",
        Proof::Refuted => "refuted: the code that it quotes is not there",
        Proof::Unverified => "unverified: it cites nothing that the model was shown",
    })
}
