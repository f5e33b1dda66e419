//! Which feedback a fix round takes.

use adl_dossier::{CiState, Finding, ReviewDecision, Severity, Source};
use adl_text::digest;

use crate::policy::Facts;

pub struct Selection {
    pub critical_only: bool,
    pub taken: Vec<Finding>,
    pub deferred: Vec<Finding>,
}

impl Facts {
    /// The review's substantiated findings, trusted people's words and failed outside checks.
    pub(crate) fn pending_feedback(&self) -> Vec<Finding> {
        let review = self.current_review();
        let review = review
            .filter(|review| review.verdict == ReviewDecision::RequestChanges && !review.answered);
        let raised = review.into_iter().flat_map(|review| review.open.iter().cloned());
        let said = self.state.feedback.iter().map(|feedback| feedback.finding.clone());
        raised.chain(said).chain(self.red_checks()).collect()
    }

    /// Taken once for each head, and only when all have finished.
    pub fn red_checks(&self) -> Vec<Finding> {
        let checks = self.item.pull.as_ref().map_or(&[][..], |pull| &pull.checks);
        let taken = self.state.red_checks_head.as_ref() == Some(&self.range.head);
        if taken || checks.iter().any(|check| check.state == CiState::Running) {
            return Vec::new();
        }
        let finding = |check: &adl_dossier::CiCheck| Finding {
            id: format!("ci{}", &digest([&check.name])[..5]),
            source: Some(Source::Check),
            rule: check.name.clone(),
            severity: Severity::High,
            message: format!("The check {} failed.", check.name),
            detail: check.summary.clone(),
            ..Finding::default()
        };
        checks.iter().filter(|check| check.state == CiState::Failed).map(finding).collect()
    }

    /// Late in a window, people's ordinary feedback starts to spend their budget.
    pub fn is_late(&self) -> bool {
        self.state.round >= self.config.caps.critical_only_after
    }

    pub fn select_feedback(&self) -> Selection {
        let critical_only = self.is_late() || self.over_budget;
        let within_budget = |author: &String| {
            let used = self.state.feedback_batches.get(author).copied().unwrap_or(0);
            !self.is_late() || used < self.config.caps.feedback_batches
        };
        let (taken, deferred) = self.pending_feedback().into_iter().partition(|finding| {
            let passes = match finding.source {
                Some(Source::Person) => within_budget(&finding.author),
                Some(Source::Check | Source::Guardrail) => true,
                _ => false,
            };
            !critical_only || passes || finding.severity == Severity::High
        });
        Selection { critical_only, taken, deferred }
    }
}
