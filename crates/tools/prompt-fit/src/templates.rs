//! The files of `prompts/`, built into the program so that no repository can supply its own.

use adl_dossier::Task;

use crate::placeholders::fill;

macro_rules! embedded {
    ($($name:literal),* $(,)?) => {
        [$(($name, include_str!(concat!("../prompts/", $name)))),*]
    };
}

/// What the generation and autofix prompts share, as `{{patch_rules}}`.
const PATCH_RULES: &str = "patch-rules.md";
const AGENT_RULES: &str = include_str!("../prompts/agent-rules.md");
const REVIEW_LOOKUPS: &str = include_str!("../prompts/review-lookups.md");
pub(crate) const RUN: &str = include_str!("../prompts/run.md");

#[rustfmt::skip]
const FILES: &[(&str, &str)] = &embedded![
    "audit-schema.json", "audit-system.md", "audit-user.md",
    "autofix-system.md", "autofix-user.md",
    "conflicts-system.md", "conflicts-user.md",
    "generation-system.md", "generation-user.md",
    "patch-rules.md",
    "permission-schema.json", "permission-system.md", "permission-user.md",
    "review-schema.json", "review-system.md", "review-user.md",
    "validation-schema.json", "validation-system.md", "validation-user.md",
];

pub(crate) fn built_in(name: &str) -> Option<&'static str> {
    FILES.iter().find(|(known, _)| *known == name).map(|(_, text)| *text)
}

/// One task's templates.
pub(crate) struct Templates<'a> {
    system: &'a str,
    patch_rules: &'a str,
    pub user: &'a str,
    pub schema: Option<&'a str>,
    /// The offer of look-ups to a reviewer, whose schema then has room for them.
    pub lookups: Option<&'a str>,
}

impl<'a> Templates<'a> {
    pub fn of(task: Task, file: impl Fn(&str) -> Option<&'a str>) -> Self {
        let own = |ending| file(&format!("{task}-{ending}"));
        Self {
            system: own("system.md").unwrap_or_default(),
            patch_rules: file(PATCH_RULES).unwrap_or_default(),
            user: own("user.md").unwrap_or_default(),
            schema: own("schema.json"),
            lookups: None,
        }
    }

    /// An agent edits files itself, so it is not taught edit blocks.
    pub fn for_agent(self, is_agent: bool) -> Self {
        if is_agent { Self { patch_rules: AGENT_RULES, ..self } } else { self }
    }

    pub fn with_review_lookups(self) -> Self {
        Self { lookups: Some(REVIEW_LOOKUPS), ..self }
    }

    pub fn system(&self, values: &[(&str, String)]) -> String {
        let patch_rules = ("patch_rules", fill(self.patch_rules, values));
        let lookups = ("lookups", self.lookups.unwrap_or_default().to_owned());
        fill(self.system, &[values, &[patch_rules, lookups]].concat())
    }
}
