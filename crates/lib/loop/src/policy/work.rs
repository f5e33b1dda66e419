//! The work that an item is ready for, brakes aside.

use adl_config::FixScope;
use adl_dossier::{CiState, Kept, PastReview, Pull, ReviewDecision, Severity, Stage, StopCode};
use adl_text::digest;
use jiff::SignedDuration;

use crate::policy::{Facts, Halt};

const BETWEEN_BASE_UPDATES: SignedDuration = SignedDuration::from_hours(2);

impl Facts {
    pub(crate) fn wanted_work(&self, asked: Option<Stage>) -> Result<Stage, Halt> {
        match &self.item.pull {
            Some(pull) => self.pull_work(pull, asked),
            None => self.issue_work(asked),
        }
    }

    /// A digest of the issue with what trusted people have added under it.
    pub fn issue_digest(&self) -> String {
        let comments = self.state.feedback.iter().map(|feedback| &feedback.finding.message);
        digest([&self.item.title, &self.item.body].into_iter().chain(comments))
    }

    /// A digest of the finished outside checks, so that a withheld review can wait for a change.
    pub fn checks_digest(&self) -> String {
        let checks = self.item.pull.iter().flat_map(|pull| &pull.checks);
        let finished =
            checks.filter(|check| matches!(check.state, CiState::Passed | CiState::Failed));
        let mut results: Vec<_> =
            finished.map(|check| format!("{} {:?}", check.name, check.state)).collect();
        results.sort();
        digest(results)
    }

    /// The last review, if it is of the present change.
    pub fn current_review(&self) -> Option<&PastReview> {
        self.state.review.as_ref().filter(|review| review.is_of(&self.range))
    }

    /// Whether the head, merged with the base branch as it is now, passed the checks, if that was tried.
    pub fn merge_passed(&self) -> Option<bool> {
        let trial = self.state.trial.as_ref()?;
        (trial.head == self.range.head && trial.base_tip == self.range.base_tip)
            .then_some(trial.passed)
    }

    /// Whether the conflicts stage, unasked, has nothing to mend and only tries the merge.
    pub fn is_trial(&self) -> bool {
        let is_sound = |pull: &Pull| pull.conflicting != Some(true) && !self.is_stale(pull);
        self.item.asked_by.is_none() && self.item.pull.as_ref().is_some_and(is_sound)
    }

    fn is_behind(&self) -> bool {
        self.range.base.as_ref().is_some_and(|base| *base != self.range.base_tip)
    }

    /// The refused patch that a person has since accepted.
    pub fn accepted_patch(&self) -> Option<&Kept> {
        self.state.kept.as_ref().filter(|kept| kept.accepted_by.is_some())
    }

    fn issue_work(&self, asked: Option<Stage>) -> Result<Stage, Halt> {
        let Self { item, state, .. } = self;
        if let Some(pull) = item.linked_pull {
            return Err(Halt::wait(StopCode::NothingToDo, format!("its pull request is #{pull}")));
        }
        let validation = state.validation.as_ref().filter(|past| past.text == self.issue_digest());
        let written_at = item.edited_at.unwrap_or(item.created_at);
        let vouched = validation.is_some() || state.vouched_at >= Some(written_at);
        if !(item.author.trusted || vouched || asked.is_some()) {
            return Err(Halt::person(StopCode::Untrusted, "its author has no write access"));
        }
        // A person's own label outranks the rubric, for the text that they saw.
        let since = state.validation.as_ref().map_or(written_at, |past| past.at.max(written_at));
        let readied = crate::state::readied_at(item, state, &self.labels) >= Some(since);
        match validation.filter(|_| !state.review_requested) {
            None if asked == Some(Stage::Validation) || state.review_requested => {
                Ok(Stage::Validation)
            }
            _ if readied => Ok(Stage::Generation),
            None if asked == Some(Stage::Generation) => Ok(Stage::Generation),
            None => Ok(Stage::Validation),
            Some(past) if past.valid => Ok(Stage::Generation),
            Some(_) => {
                Err(Halt::person(StopCode::NotReady, "the issue is not clear enough to work from"))
            }
        }
    }

    fn pull_work(&self, pull: &Pull, asked: Option<Stage>) -> Result<Stage, Halt> {
        let may_push = self.may_push(pull, asked);
        let review = self.current_review();
        let needs_review = self.state.review_requested
            || review.is_none_or(|review| {
                let changed = asked == Some(Stage::Review) || review.checks != self.checks_digest();
                review.verdict == ReviewDecision::Withheld && changed
            });
        let has_feedback = !self.pending_feedback().is_empty() || self.accepted_patch().is_some();
        let is_behind = self.is_behind();

        match asked {
            Some(Stage::Conflicts) if is_behind => return may_push.map(|()| Stage::Conflicts),
            Some(Stage::Review) if needs_review => return Ok(Stage::Review),
            Some(Stage::Autofix) if has_feedback && pull.conflicting != Some(true) => {
                return may_push.map(|()| Stage::Autofix);
            }
            _ => {}
        }
        if may_push.is_ok()
            && (pull.conflicting == Some(true) || (is_behind && self.is_stale(pull)))
        {
            return Ok(Stage::Conflicts);
        }
        if needs_review {
            let allowed =
                self.state.review_requested || self.state.takeover || self.state.fix_allowed;
            return match allowed || self.is_own_branch() || (self.item.author.trusted && !pull.fork)
            {
                true => Ok(Stage::Review),
                false => {
                    Err(Halt::person(StopCode::Untrusted, "it comes from outside the repository"))
                }
            };
        }
        if has_feedback && may_push.is_ok() {
            return Ok(Stage::Autofix);
        }
        if pull.conflicting == Some(true) {
            may_push.clone()?;
        }
        match review {
            Some(review) if review.verdict == ReviewDecision::Approve => {
                let done = Halt::done(StopCode::NothingToDo, "the review approved it");
                self.once_merge_is_tried(pull, review, done)
            }
            Some(review) if review.verdict == ReviewDecision::Withheld => {
                Err(Halt::person(StopCode::Withheld, "the review withheld its verdict"))
            }
            Some(review) if self.only_minor_findings_remain(review) => {
                let reason = "nothing critical is left, and the rest is in the follow-up issue";
                self.once_merge_is_tried(pull, review, Halt::done(StopCode::Deferred, reason))
            }
            _ => Err(may_push.err().unwrap_or_else(|| {
                Halt::person(StopCode::NeedsHuman, "the last round left the findings as they were")
            })),
        }
    }

    /// The review's checks ran on the head alone, and what a person takes is its merge with the base.
    fn once_merge_is_tried(
        &self,
        pull: &Pull,
        review: &PastReview,
        done: Halt,
    ) -> Result<Stage, Halt> {
        // A review that recorded no base is older than trial merges, and stands as it did.
        if !self.is_behind() || !self.has_checks || review.base.is_empty() {
            return Err(done);
        }
        let base = &pull.base_branch;
        match self.merge_passed() {
            Some(true) => Err(done),
            Some(false) => Err(Halt::person(
                StopCode::RedMerge,
                format!("{base} has moved on, and the checks do not pass once the two are merged"),
            )),
            None if self.may_push(pull, None).is_ok() => Ok(Stage::Conflicts),
            None => {
                let reason = format!("{}, but no check ran on its merge with {base}", done.reason);
                Err(Halt { reason, ..done })
            }
        }
    }

    fn may_push(&self, pull: &Pull, asked: Option<Stage>) -> Result<(), Halt> {
        let widened = self.config.fix == FixScope::All && self.item.author.trusted;
        let invited = self.state.takeover
            || self.state.fix_allowed
            || matches!(asked, Some(Stage::Autofix | Stage::Conflicts));
        if !(self.is_own_branch() || widened || invited) {
            Err(Halt::person(StopCode::NotOurs, "the branch is not the loop's to change"))
        } else if pull.fork && !pull.editable {
            Err(Halt::person(StopCode::Fork, "the fork does not allow edits by maintainers"))
        } else if !pull.fork && pull.branch == self.item.default_branch {
            Err(Halt::person(StopCode::NotOurs, "the loop never pushes to the default branch"))
        } else {
            Ok(())
        }
    }

    /// A check is red here and green on the base, so merging the base may be all that is needed.
    fn is_stale(&self, pull: &Pull) -> bool {
        let is_long_ago = |at| self.now.duration_since(at) >= BETWEEN_BASE_UPDATES;
        pull.checks.iter().any(|check| check.state == CiState::Failed && check.passes_on_base)
            && self.state.base_updated_at.is_none_or(is_long_ago)
    }

    fn only_minor_findings_remain(&self, review: &PastReview) -> bool {
        let is_put_off = |finding: &adl_dossier::Finding| {
            finding.severity < Severity::High && self.state.followed_up.contains(&finding.id)
        };
        review.answered && !review.open.is_empty() && review.open.iter().all(is_put_off)
    }
}
