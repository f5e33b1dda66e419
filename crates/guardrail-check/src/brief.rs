//! Everything beside the diff that a verdict depends on: config, what was asked, and what the model saw.

use std::collections::HashSet;

use adl_classify::Classifier;
use adl_config::{GrowthRules, GuardrailSettings, ProtectedPaths};
use adl_dossier::{
    Audit, Coverage, Decision, Dossier, Finding, Item, Patch, Plan, Range, Source, Stage, Thread,
};
use adl_protected::Protected;
use adl_runner::{Run, unreadable};
use adl_syntax::Lines;
use anyhow::Result;

use crate::intent::Intent;
use crate::{Profile, Tool};

pub(crate) struct Brief {
    pub profile: Profile,
    pub settings: GuardrailSettings,
    pub protected: Protected,
    pub classifier: Classifier,
    /// Where `linguist-generated` is read.
    pub base_tip: Option<String>,
    pub intent: Intent,
    pub round: Round,
    /// `None` unless a model wrote the patch from a prompt.
    pub coverage: Option<Coverage>,
}

pub(crate) enum Round {
    /// A diff from outside the loop.
    Unknown,
    /// The first patch for an issue.
    First,
    /// A patch on a pull request that had touched these paths.
    Fix {
        touched: HashSet<String>,
    },
    Merge,
}

impl Brief {
    pub fn gather(run: &Run, tool: &Tool, candidate: Option<&Patch>) -> Result<Self> {
        let dossier = &run.dossier;
        let plan = dossier.get_or_default::<Plan>()?;
        let round = match (candidate, dossier.diff()?) {
            (Some(Patch { merged: Some(_), .. }), _) => Round::Merge,
            (Some(_), _) if plan.stage == Stage::Generation => Round::First,
            (Some(_), Some(diff)) => {
                let files = adl_diff::parse(&diff).map_err(unreadable)?;
                Round::Fix {
                    touched: files
                        .into_iter()
                        .flat_map(|file| [file.old_path, file.new_path])
                        .flatten()
                        .collect(),
                }
            }
            _ => Round::Unknown,
        };
        // An agent reads files for itself, and a merge brings in files that nobody was shown.
        let was_prompted =
            tool.profile == Profile::Write && !plan.agent && !matches!(round, Round::Merge);
        let mut intent = intent_of(dossier, tool.profile)?;
        tool.intent.iter().for_each(|text| intent.add_request(text));
        Ok(Self {
            profile: tool.profile,
            settings: run.load()?,
            protected: run.load::<ProtectedPaths>()?.all(),
            classifier: run.load::<GrowthRules>()?.classifier()?,
            base_tip: dossier.get::<Range>()?.map(|range| range.base_tip),
            intent,
            round,
            coverage: dossier.get()?.filter(|_| was_prompted),
        })
    }
}

fn intent_of(dossier: &Dossier, profile: Profile) -> Result<Intent> {
    let mut intent = Intent::default();
    if let Some(item) = dossier.get::<Item>()? {
        // The loop's own pull request is described in a model's words, whichever account opened it.
        let is_own_login = dossier
            .get_or_default::<Thread>()?
            .logins
            .iter()
            .any(|login| login.eq_ignore_ascii_case(&item.author.login));
        let is_own_branch = item
            .pull
            .as_ref()
            .is_some_and(|pull| pull.issue.is_some() && pull.branch.starts_with("ai/"));
        if item.pull.is_none() || !(item.author.bot || is_own_login || is_own_branch) {
            intent.add_request(&item.title);
            intent.add_request(&item.body);
        }
        if let Some(issue) = item.pull.and_then(|pull| pull.issue) {
            intent.add_request(&issue.title);
            intent.add_request(&issue.body);
        }
    }
    for finding in dossier.get_or_default::<Vec<Finding>>()? {
        let text = [finding.message, finding.detail, finding.remedy].join("\n");
        match finding.source {
            Some(Source::Person) => intent.add_request(&text),
            Some(Source::Review) | None => intent.add_review_finding(&text),
            // A check's output is written by the code under test, and a guardrail's names what it protects.
            Some(Source::Check | Source::Guardrail) => {}
        }
    }
    if let Some(audit) = dossier
        .get::<Audit>()?
        .filter(|audit| audit.verdict == Decision::Drift && profile == Profile::Write)
    {
        for hunk in audit.untraceable {
            intent.add_audited(
                hunk.path,
                Some(Lines { start: hunk.span.start as usize, end: hunk.span.end as usize }),
            );
        }
        audit.simplify.into_iter().for_each(|path| intent.add_audited(path, None));
    }
    Ok(intent)
}
