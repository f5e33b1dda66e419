//! Everything beside the diff that a verdict depends on: config, what was asked, and what the model saw.

use std::collections::HashSet;

use adl_config::{GrowthRules, GuardrailSettings, Loop, ProtectedPaths};
use adl_dossier::{
    Audit, AuditDecision, ChangedTest, Coverage, Dossier, Evidence, Finding, Item, Patch,
    Permission, Plan, Range, Source, Span, Stage, State, TrustedText,
};
use adl_ecosystems::Classifier;
use adl_ecosystems::protected::Protected;
use adl_loop::permissions;
use adl_runner::{Run, unreadable};
use adl_syntax::Lines;
use anyhow::Result;

use crate::arguments::{Profile, Tool};
use crate::permissions::Permissions;

pub(crate) struct Inputs {
    pub profile: Profile,
    pub settings: GuardrailSettings,
    pub protected: Protected,
    pub classifier: Classifier,
    /// Where `linguist-generated` is read.
    pub base_tip: Option<String>,
    pub permissions: Permissions,
    pub texts: Vec<TrustedText>,
    /// `None` unless the patch is a candidate that a model or an agent made.
    pub file_cap: Option<usize>,
    pub round: Round,
    /// `None` unless a model wrote the patch from a prompt.
    pub coverage: Option<Coverage>,
    /// What the checks found, once they have run on this commit.
    pub changed_tests: Vec<ChangedTest>,
    pub is_machines_change: bool,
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

impl Inputs {
    pub fn gather(
        run: &Run,
        tool: &Tool,
        candidate: Option<&Patch>,
        commit: Option<&str>,
    ) -> Result<Self> {
        let dossier = &run.dossier;
        let plan = dossier.get_or_default::<Plan>()?;
        let round = match (candidate, dossier.diff()?) {
            (Some(Patch { merged: Some(_), .. }), _) => Round::Merge,
            (Some(_), _) if plan.stage == Stage::Generation => Round::First,
            (Some(_), Some(diff)) => {
                let files = adl_diff::parse(&diff).map_err(unreadable)?;
                let paths = files.into_iter().flat_map(|file| [file.old_path, file.new_path]);
                Round::Fix { touched: paths.flatten().collect() }
            }
            _ => Round::Unknown,
        };
        // An agent reads files for itself, and a merge brings in files that nobody was shown.
        let was_prompted =
            tool.profile == Profile::Write && !plan.agent && !matches!(round, Round::Merge);
        let texts = trusted_texts(dossier, tool)?;
        let permissions = permissions(dossier, tool, &texts)?;
        // What an audit told the round to simplify comes on top of the cap.
        let audited: HashSet<&String> = permissions.audited.iter().map(|(path, _)| path).collect();
        let file_cap = match candidate.filter(|candidate| candidate.merged.is_none()) {
            Some(_) => Some(run.load::<Loop>()?.max_files + audited.len()),
            None => None,
        };
        let evidence = dossier.get::<Evidence>()?.filter(|it| Some(&*it.commit) == commit);
        let Evidence { changed_tests, by_machine, .. } = evidence.unwrap_or_default();
        Ok(Self {
            changed_tests,
            is_machines_change: by_machine,
            profile: tool.profile,
            settings: run.load()?,
            protected: run.load::<ProtectedPaths>()?.all(),
            classifier: run.load::<GrowthRules>()?.classifier()?,
            base_tip: dossier.get::<Range>()?.map(|range| range.base_tip),
            permissions,
            texts,
            file_cap,
            round,
            coverage: dossier.get()?.filter(|_| was_prompted),
        })
    }
}

/// The words that may give permission. `--intent` is typed by whoever runs the tool.
fn trusted_texts(dossier: &Dossier, tool: &Tool) -> Result<Vec<TrustedText>> {
    // A branch with no forge is described by its commit messages, which here are a machine's.
    let is_bare_branch = dossier.get::<Item>()?.is_some_and(|item| {
        item.number == 0 && item.pull.is_some_and(|pull| !pull.branch.is_empty())
    });
    let mut texts = match is_bare_branch && tool.profile == Profile::Write {
        true => Vec::new(),
        false => permissions::trusted_texts(dossier)?,
    };
    texts.extend(tool.intent.iter().map(|text| said("--intent", permissions::visible(text))));
    Ok(texts)
}

fn said(source: &str, text: String) -> TrustedText {
    TrustedText { source: source.into(), text }
}

fn permissions(dossier: &Dossier, tool: &Tool, texts: &[TrustedText]) -> Result<Permissions> {
    let mut permissions = Permissions::default();
    permissions.given.extend(tool.allow.iter().map(|name| Permission::new(name.trim(), "--allow")));
    permissions.given.extend(permissions::given(dossier, texts)?);
    permissions.requests = [texts.to_vec(), other_requests(dossier)?].concat();
    permissions.requests.extend(tool.intent.iter().map(|text| said("--intent", text.clone())));
    let audit = dossier.get::<Audit>()?.filter(|audit| audit.verdict == AuditDecision::Drift);
    permissions.earlier = dossier.get_or_default::<State>()?.permitted;
    match (tool.profile, audit) {
        (Profile::Review, _) => permissions.given.extend(permissions.earlier.clone()),
        (Profile::Write, Some(audit)) => {
            let lines = |span: Span| Lines { start: span.start as usize, end: span.end as usize };
            let hunks = audit.untraceable.into_iter().map(|it| (it.path, Some(lines(it.span))));
            permissions.audited =
                hunks.chain(audit.simplify.into_iter().map(|path| (path, None))).collect();
        }
        (Profile::Write, None) => {}
    }
    Ok(permissions)
}

/// All that the patch was asked to answer, whoever wrote it and code blocks included.
fn other_requests(dossier: &Dossier) -> Result<Vec<TrustedText>> {
    let item: Item = dossier.get_or_default()?;
    let own = format!("{}\n{}", item.title, item.body);
    let mut requests = Vec::new();
    match item.pull {
        None => requests.push(said("the issue", own)),
        Some(pull) => {
            // The loop's own pull request is described in the words of the patch's author.
            if !item.author.bot && !pull.is_the_loops() {
                requests.push(said("the pull request", own));
            }
            requests.extend(
                pull.issue.map(|it| said("the issue", format!("{}\n{}", it.title, it.body))),
            );
        }
    }
    let comments = dossier.get_or_default::<Plan>()?.comments;
    requests.extend(comments.into_iter().map(|comment| said("a comment", comment)));
    for finding in dossier.get_or_default::<Vec<Finding>>()? {
        // A check's output is written by the code under test, and a guardrail's names what it protects.
        if !matches!(finding.source, Some(Source::Check | Source::Guardrail)) {
            requests.push(said(
                "a finding",
                [finding.message, finding.detail, finding.remedy].join("\n"),
            ));
        }
    }
    Ok(requests)
}
