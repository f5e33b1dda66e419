//! For each reason to stop: what happened, and what a person can do about it.

use adl_dossier::{Allow, Command, Dossier, Item, State, StopCode, Verb, branch_of};
use adl_text::escape::code_span;
use anyhow::Result;

/// How commands are typed for this item: at a prompt, or in a comment box.
pub(crate) struct Advisor {
    number: u64,
    is_local: bool,
    is_issue: bool,
    linked_pull: Option<u64>,
    /// The `seq` of the patch that is kept.
    kept: Option<u32>,
}

impl Advisor {
    pub fn of(dossier: &Dossier) -> Result<Self> {
        let item: Item = dossier.get_or_default()?;
        Ok(Self {
            number: item.number,
            is_local: !item.is_hosted(),
            is_issue: item.pull.is_none(),
            linked_pull: item.linked_pull,
            kept: dossier.get_or_default::<State>()?.kept.map(|kept| kept.seq),
        })
    }

    pub fn is_local(&self) -> bool {
        self.is_local
    }

    pub fn say(&self, text: &str) -> String {
        let number = self.number;
        match self.is_local {
            true => format!("run `adl comment {number} \"{text}\"` and `adl run {number}`"),
            false => format!("comment `{text}`"),
        }
    }

    pub fn heard(&self, command: &Command) -> String {
        let verb = command.verb;
        match self.linked_pull.filter(|_| verb != Verb::Help) {
            Some(pull) => {
                format!("The work on this issue goes on in #{pull}. Give `/adl {verb}` there.")
            }
            None => command.allow.as_ref().map_or(heard(verb).into(), |allow| self.allowed(allow)),
        }
    }

    fn allowed(&self, Allow { names, kept, .. }: &Allow) -> String {
        let names: Vec<String> = names.iter().map(|name| code_span(name)).collect();
        let listed = format!("Allowed from now on: {}.", names.join(", "));
        let resumes = "The kept patch goes through the guardrails and the checks again.";
        match (names.is_empty(), kept.is_some() && *kept == self.kept) {
            (true, true) => format!("{} {resumes}", heard(Verb::Allow)),
            (true, false) => "No refused patch is kept, so nothing is allowed. `/adl allow NAME` allows a file, a folder, a function or a test in later patches.".into(),
            (false, true) => format!("{listed} {resumes}"),
            (false, false) => listed,
        }
    }

    pub fn advice(&self, code: StopCode) -> String {
        use StopCode::*;
        let (number, retry) = (self.number, self.say("/adl retry"));
        let guide = match (self.is_issue, self.is_local) {
            (true, true) => format!("Change the issue with `adl edit {number}`"),
            (true, false) => "Edit the issue".to_owned(),
            (false, _) => "Push a commit of your own or say in a comment what to do".to_owned(),
        };
        match code {
            NothingToDo | Closed => String::new(),
            Untrusted => {
                format!("Someone with write access can {} to go ahead.", self.say("/adl review"))
            }
            NotOurs => {
                format!("Fix it yourself, or {} to let the loop push to it.", self.say("/adl fix"))
            }
            Fork => "Allow edits by maintainers, or fix the branch yourself.".into(),
            NotReady if self.is_local => {
                format!(
                    "{guide} and run `adl run {number}`, or take the suggested criteria with `adl run {number} --accept-criteria`."
                )
            }
            NotReady => format!("{guide}, and it is validated again."),
            Stopped => format!("To go on, {retry}."),
            SkipLabel => "Remove the label to bring the loop back.".into(),
            Parked | AuditConflict => {
                format!("To answer, {}. Or, to go on as it is, {retry}.", self.say("YOUR DECISION"))
            }
            WaitingForChecks | Deferred | DailyCap | HeadMoved if self.is_local => {
                format!("Run `adl run {number}` again later.")
            }
            NoRecords => format!(
                "Make the run records readable, or set `caps.daily_tokens: null` in `loop.yaml`. Then {retry}."
            ),
            WaitingForChecks | Deferred | DailyCap | HeadMoved => {
                "The loop comes back to it by itself.".into()
            }
            LifetimeCap => format!("To allow as much again, {}.", self.say("/adl reset")),
            SpendCap => format!("Raise the cap that is named, or {}.", self.say("/adl reset")),
            RoundCap | CircuitOpen => format!("Finish it by hand or, for more rounds, {retry}."),
            FailureStreak | Provider | Failed | AuditRejected => {
                format!("`adl doctor` checks the setup. Once the cause is fixed, {retry}.")
            }
            BranchInUse if self.is_issue => {
                format!("Delete or rename the branch `{}`, then {retry}.", branch_of(number))
            }
            BranchInUse => format!("Switch that work tree to another branch, then {retry}."),
            Withheld => {
                format!("Fix the cause that the review names, then {}.", self.say("/adl review"))
            }
            RedMerge => format!(
                "Do not merge it as it is. Merge the base branch into it and push, and the failure is then fixed like any other. To try the merge again, {retry}."
            ),
            Unresolved => {
                "Merge the base branch by hand and push. The review then runs again.".into()
            }
            PromptTooLarge => format!(
                "Raise the stage's input budget in `models.yaml` or use a larger model, then {retry}."
            ),
            NeedsHuman | Blocked | Guardrail | NoChanges | MoreFiles | BrokenReply | MissedEdit
            | RedChecks | WeakTest | Reverted | Violation => format!("{guide}, or {retry}."),
        }
    }
}

pub(crate) fn headline(code: StopCode) -> &'static str {
    use StopCode::*;
    match code {
        NothingToDo => "Nothing to do",
        Closed => "Closed",
        Untrusted => "Waiting for a maintainer",
        NotOurs => "Not the loop's branch",
        NotReady => "Needs refinement",
        Stopped => "Stopped",
        SkipLabel => "Skipped",
        Parked => "Parked",
        NeedsHuman => "A person is needed",
        WaitingForChecks => "Waiting for checks",
        Deferred => "Deferred",
        DailyCap => "The daily token cap is reached",
        NoRecords => "The run records cannot be read",
        LifetimeCap => "The lifetime cap is reached",
        SpendCap => "The spend cap is reached",
        RoundCap => "No attempts left",
        FailureStreak => "Too many runs have failed",
        CircuitOpen => "The same problem keeps coming back",
        HeadMoved => "The branch moved, so the work was discarded",
        BranchInUse => "The branch is in use",
        Fork => "The fork cannot be pushed to",
        Blocked => "Blocked",
        NoChanges => "No change was made",
        MoreFiles => "The model kept asking for files",
        BrokenReply => "The model's reply could not be used",
        MissedEdit => "The edits did not match the files",
        Guardrail => "Patch rejected by a guardrail",
        RedChecks => "The checks did not pass",
        WeakTest => "The new test does not catch the bug",
        Reverted => "The patch undoes an earlier fix",
        Violation => "The round's claims did not hold",
        AuditRejected => "The growth audit was not valid",
        AuditConflict => "A decision is needed",
        Withheld => "Approval withheld",
        RedMerge => "The merge fails its checks",
        Unresolved => "The conflicts need a person",
        PromptTooLarge => "The prompt does not fit",
        Provider => "The model provider failed",
        Failed => "The run failed",
    }
}

fn heard(verb: Verb) -> &'static str {
    match verb {
        Verb::Takeover => {
            "Taking over: the loop fixes this branch until it converges. `/adl stop` pauses it."
        }
        Verb::Release => "The takeover has ended.",
        Verb::Fix => "The loop will push fixes to this branch.",
        Verb::Retry => "Trying again, with the attempts and the growth budget renewed.",
        Verb::Review => "The loop will look at it again.",
        Verb::Stop => "Stopped. No further run starts until `/adl retry`.",
        Verb::Reset => "Every counter is reset, the lifetime caps included.",
        Verb::Allow => "Allowed.",
        Verb::Help => {
            "The commands are `/adl fix`, `/adl review`, `/adl retry`, `/adl allow`, `/adl stop`, `/adl takeover`, \
             `/adl takeover stop` and `/adl reset`. Anything else that you write is feedback."
        }
    }
}
