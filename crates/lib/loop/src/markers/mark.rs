//! Every marker that the loop writes. A field that is missing reads as its default, so a later
//! release can add fields; `docs/rounds.md` lists them.

use adl_dossier::{
    Allow, AuditDecision, CallError, Finding, Kept, LinkedIssue, Marker, Permission,
    ReviewDecision, Stage, StopCode, Timestamp, TrustedText, Verb,
};
use strum::{Display, EnumString};

use crate::markers::field::{Field, Json};

/// How a run ended.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Display, EnumString)]
#[strum(serialize_all = "snake_case")]
pub enum Ending {
    Done,
    Approved,
    /// A gate refused the work, or the model gave none.
    Refused,
    /// The head moved, a quota ran out or a person stopped it, which is nobody's failure.
    Dropped,
    #[default]
    Failed,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Display, EnumString)]
#[strum(serialize_all = "snake_case")]
pub enum TakeoverChange {
    /// It opens a window.
    Engaged,
    Released,
}

macro_rules! marks {
    ($($(#[$doc:meta])* $type:ident $name:literal { $($field:ident: $kind:ty),* })*) => {
        #[derive(Clone, Debug, PartialEq)]
        pub enum Mark { $($type($type)),* }

        impl Mark {
            /// `None` for a marker that is unknown or has a field that cannot be read.
            pub fn read(marker: &Marker) -> Option<Self> {
                match marker.name.as_str() {
                    $($name => $type::read(marker).map(Self::$type),)*
                    _ => None,
                }
            }
        }

        $(
            $(#[$doc])*
            #[derive(Clone, Debug, Default, PartialEq)]
            pub struct $type { $(pub $field: $kind),* }

            impl $type {
                pub const NAME: &'static str = $name;

                pub fn marker(&self) -> Marker {
                    let fields: &[(&str, Option<String>)] =
                        &[$((stringify!($field), self.$field.write())),*];
                    let set = fields.iter().filter_map(|(key, value)| Some((key.to_string(), value.clone()?)));
                    Marker { name: $name.to_owned(), fields: set.collect() }
                }

                pub fn read(marker: &Marker) -> Option<Self> {
                    (marker.name == $name).then_some(Self {
                        $($field: match marker.fields.get(stringify!($field)) {
                            Some(text) => Field::read(text)?,
                            None => Default::default(),
                        }),*
                    })
                }
            }
        )*
    };
}

marks! {
    /// Opens the block, and makes posting the comment again harmless.
    Key "adl-comment" { key: String }
    /// Posted before a run's first model call, so that a crash is counted too.
    Start "adl-run" { run: String, stage: Option<Stage>, seq: u32 }
    /// `error` is that of a failed run's last call to a model or an agent.
    End "adl-end" { run: String, seq: u32, result: Ending, tokens: u64, cost: f64, error: Option<CallError> }
    /// Opens the loop's own pull request with what its issue had spent, and the issue's text when
    /// an outsider could still change it.
    Opened "adl-opened" {
        runs: u32, tokens: u64, cost: f64, answered: Vec<String>, issue: Json<Option<LinkedIssue>>
    }
    Heard "adl-heard" { verb: Option<Verb>, id: String, seq: u32 }
    Allowed "adl-allow" { allow: Json<Allow> }
    /// A refused patch that `/adl allow` can take up.
    KeptPatch "adl-kept" { patch: Json<Box<Kept>> }
    /// The permissions that a pushed patch used.
    Permitted "adl-permitted" { used: Json<Vec<Permission>> }
    /// Digests of every criterion that a model has suggested for the issue.
    Suggested "adl-suggested" { lines: Vec<String> }
    /// What trusted people had said and allowed under the issue, for its pull request's thread.
    FromIssue "adl-from-issue" { comments: Json<Vec<TrustedText>>, allowed: Json<Vec<Permission>> }
    HandedOff "adl-handoff" { code: StopCode, subject: String, seq: u32 }
    Wait "adl-wait" { until: Timestamp }
    Validated "adl-validation" { text: String, valid: bool, at: Timestamp, criteria: Json<Vec<String>> }
    Reviewed "adl-review" {
        sha: String, verdict: Option<ReviewDecision>, streak: u32, sig: String, seq: u32, checks: String,
        complete: bool, open: Json<Vec<Finding>>, base: String
    }
    /// A fix round. `answered` is settled for good; `held` waits for the next window.
    Round "autofix-eval" {
        ts: Option<Timestamp>, acted: bool, round: u32, win: String, run: String, seq: u32,
        review: u32, answered: Json<Vec<Finding>>, held: Vec<String>, authors: Vec<String>
    }
    Takeover "takeover-ack" { value: Option<TakeoverChange> }
    RoundSeed "autofix-round-start" { value: u32 }
    NewWindow "autofix-rearm" {}
    GrowthBase "autofix-growth-base" { src: i64, test: i64, key: String }
    GrowthNow "autofix-growth-now" { src: i64, test: i64, over: bool, round: u32, run: String, key: String }
    Audited "autofix-growth-audit" { verdict: Option<AuditDecision>, win: String, seq: u32, evidence: String }
    RedChecks "autofix-redcheck" { head: String }
    Pushed "autofix-push" { round: u32, head: String, key: String }
    BaseUpdated "autofix-base-updated" {}
    FollowedUp "adl-followed-up" { ids: Vec<String> }
    /// A trial merge of an approved head with this tip of its base branch.
    Tried "adl-trial" { head: String, tip: String, passed: bool, seq: u32 }
    /// A conflict attempt. `sig` is set when it was escalated.
    Merged "adl-conflict" { run: String, seq: u32, sig: String }
}
