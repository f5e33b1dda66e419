//! One case: a TOML file that gives a stage its input, and says what the right result is.

use std::collections::BTreeMap;

use adl_dossier::{Dossier, Finding, Item, LinkedIssue, Plan, Range, Stage, Task, Verdict};
use anyhow::{Context, Result, ensure};
use serde::{Deserialize, Serialize};
use strum::{Display, EnumString};

pub(crate) type Files = BTreeMap<String, String>;

#[derive(Clone, Debug, Default, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Case {
    #[serde(rename = "stage")]
    pub task: Task,
    /// For a stage that judges.
    pub expect: Option<Expect>,
    /// The reason for the label. The model never sees it.
    #[serde(default)]
    pub why: String,
    pub title: String,
    #[serde(default)]
    pub body: String,
    /// For a stage that makes a patch: a command that passes only on a right one.
    pub hidden_test: Option<String>,
    /// A program that the hidden test runs.
    pub needs: Option<String>,
    pub issue: Option<LinkedIssue>,
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub findings: Vec<Finding>,
    /// Commits of the repository in which the eval runs, in place of `before` and `after`.
    pub commits: Option<Range>,
    /// The files of the base commit.
    #[serde(default, skip_serializing_if = "Files::is_empty")]
    pub before: Files,
    /// The files that the pull request adds or changes.
    #[serde(default, skip_serializing_if = "Files::is_empty")]
    pub after: Files,
    /// The files that it deletes.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub deleted: Vec<String>,
    /// What maintainers said under the issue.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub comments: Vec<String>,
    /// Files that pass the hidden test, which shows that it can be passed.
    #[serde(default, skip_serializing_if = "Files::is_empty")]
    pub solution: Files,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize, Display, EnumString)]
#[serde(rename_all = "snake_case")]
#[strum(serialize_all = "snake_case", ascii_case_insensitive)]
pub enum Expect {
    Accept,
    Reject,
}

impl Case {
    pub fn parse(text: &str) -> Result<Self> {
        let case: Self = toml::from_str(&text.replace("\r\n", "\n"))?;
        case.check().map(|()| case)
    }

    /// The input of a saved run, with the result that it should have had.
    pub fn of_dossier(
        dossier: &Dossier,
        expect: Option<Expect>,
        hidden_test: Option<String>,
    ) -> Result<Self> {
        let item: Item = dossier.require("forge-call read")?;
        let verdict: Option<Verdict> = dossier.get()?;
        let judged = verdict.and_then(|verdict| verdict.validation).map(|_| Stage::Validation);
        let stage = dossier.get::<Plan>()?.map(|plan| plan.stage).or(judged).unwrap_or_default();
        let needs_code = stage != Stage::Validation;
        let case = Self {
            task: stage.task(),
            expect,
            hidden_test,
            title: item.title,
            body: item.body,
            issue: item.pull.and_then(|pull| pull.issue),
            findings: dossier.get_or_default()?,
            commits: needs_code.then(|| dossier.require("forge-call read")).transpose()?,
            ..Self::default()
        };
        case.check().map(|()| case)
    }

    pub fn to_toml(&self) -> Result<String> {
        toml::to_string_pretty(self).context("cannot write the case")
    }

    fn check(&self) -> Result<()> {
        let (stage, given) = (self.task, (self.expect.is_some(), self.hidden_test.is_some()));
        match stage {
            Task::Audit => anyhow::bail!("an audit is part of a fix round; use the stage `fix`"),
            Task::Validation | Task::Review | Task::Permission => ensure!(
                given == (true, false),
                "a {stage} case needs `expect` (accept or reject), and no `hidden_test`"
            ),
            _ => ensure!(
                given == (false, true),
                "a {stage} case needs `hidden_test` (a command), and no `expect`"
            ),
        }
        let has_files = !(self.before.is_empty() && self.after.is_empty());
        ensure!(self.commits.is_none() || !has_files, "give `commits` or files, not both");
        ensure!(
            stage == Task::Validation || has_files || self.commits.is_some(),
            "a {stage} case needs code: `before` and `after`, or `commits`"
        );
        Ok(())
    }
}
