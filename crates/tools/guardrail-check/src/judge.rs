//! Runs every rule over a diff, and weighs what each says by the profile and the config.

use std::cmp::Reverse;
use std::collections::HashSet;
use std::mem::ManuallyDrop;

use adl_config::{OnReview, RuleSetting};
use adl_diff::FileDiff;
use adl_dossier::{Finding, Guardrails, Permission, Severity, SkippedRule};
use adl_ecosystems::{Classifier, glob_set};
use adl_git::Repo;
use adl_runner::unreadable;
use anyhow::Result;
use rayon::prelude::*;

use crate::Profile;
use crate::brief::Brief;
use crate::change::{Change, Sides};
use crate::patch::Patch;
use crate::rules::{EXCUSED_IN_SAMPLES, RULES, Report, Rule, Weight};
use crate::sides;
use crate::snapshot::Snapshot;

/// The repository that a diff belongs to, and the commit that it leads to if that is known.
#[derive(Clone, Copy)]
pub(crate) struct Source<'a> {
    pub repo: &'a Repo,
    pub commit: Option<&'a str>,
}

#[derive(Default)]
pub(crate) struct Judged {
    /// Each finding with its subject: the function, case or import that it is about.
    pub findings: Vec<(Finding, String)>,
    pub skipped: Vec<SkippedRule>,
}

pub(crate) fn judge(diff: &[u8], source: Option<Source>, brief: &Brief) -> Result<Judged> {
    let diff = adl_diff::clean(diff);
    let files = adl_diff::parse(&diff).map_err(unreadable)?;
    let mut objects = source.map(|source| source.repo.objects()).transpose()?;
    let sides = sides::load(&files, objects.as_mut(), source.and_then(|source| source.commit))
        .map_err(unreadable)?;
    let mut classifier = brief.classifier.clone();
    if let Some(objects) = &mut objects {
        let changed = files.iter().filter_map(adl_ecosystems::old_attributes).collect();
        let paths = files.iter().map(FileDiff::path);
        classifier =
            classifier.with_attributes_of(objects, brief.base_tip.as_deref(), paths, &changed)?;
    }
    // The process ends soon, and freeing the outlines of a large diff takes a twentieth of its time.
    let changes = ManuallyDrop::new(parse_all(&files, sides, &classifier, brief.profile));
    let snapshot =
        source.zip(objects).map(|(source, objects)| Snapshot::new(source, objects, &changes));
    let patch = Patch::new(&changes, brief, snapshot);
    let run = |rule: &Rule| {
        let mut report = Report::default();
        (rule.check)(&patch, &mut report);
        if EXCUSED_IN_SAMPLES.contains(&rule.id) {
            report.offer_as_samples(&changes);
        }
        report
    };
    let reports: Vec<Report> = RULES.par_iter().with_max_len(1).map(run).collect();
    let mut judged = Judged::default();
    for (rule, report) in RULES.iter().zip(reports) {
        judged.weigh(rule, report, brief)?;
    }
    Ok(judged)
}

/// The largest files go first, so that no core is left with one of them at the end.
fn parse_all<'a>(
    files: &'a [FileDiff],
    sides: Vec<Sides>,
    classifier: &Classifier,
    profile: Profile,
) -> Vec<Change<'a>> {
    let mut queue: Vec<_> = files.iter().zip(sides).enumerate().collect();
    queue.sort_by_key(|(_, (_, sides))| Reverse(sides.as_ref().map_or(0, |(_, new)| new.len())));
    // A machine picks its files' names, so no name may spare one of them from the rules.
    let class_of = |path: &str| match profile {
        Profile::Write => classifier.classify_as_written(path),
        Profile::Review => classifier.classify(path),
    };
    let parse = |(index, (file, sides)): (usize, (&'a FileDiff, Sides))| {
        let mut change = Change::new(file, class_of(file.path()), sides);
        change.old_class = class_of(change.old_path());
        change.is_named_by_machine =
            profile == Profile::Write && (change.is_new() || change.old_path() != change.path);
        (index, change)
    };
    let mut changes: Vec<_> = queue.into_iter().par_bridge().map(parse).collect();
    changes.sort_unstable_by_key(|(index, _)| *index);
    changes.into_iter().map(|(_, change)| change).collect()
}

impl Judged {
    fn weigh(&mut self, rule: &Rule, report: Report, brief: &Brief) -> Result<()> {
        let setting = brief.settings.rules.get(rule.id).cloned().unwrap_or_default();
        let applies = scope(&setting)?;
        let blocks = brief.profile == Profile::Write || setting.review == OnReview::Block;
        for accusation in report
            .accusations
            .into_iter()
            .filter(|accusation| accusation.weight == Weight::Floor || applies(&accusation.path))
        {
            if accusation.liftable.as_ref().is_some_and(|it| brief.permissions.lift(it)) {
                continue;
            }
            let finding = Finding {
                rule: rule.id.into(),
                severity: if blocks && accusation.weight != Weight::Advice {
                    Severity::High
                } else {
                    Severity::Low
                },
                path: accusation.path,
                line: accusation.line.and_then(|line| line.try_into().ok()),
                message: adl_secrets::redact(&accusation.message).into_owned(),
                remedy: rule.remedy.into(),
                lift: accusation.liftable.map(|liftable| liftable.lift),
                ..Finding::default()
            };
            self.findings.push((finding, accusation.subject));
        }
        let mut seen = HashSet::new();
        for (path, reason) in report
            .doubts
            .into_iter()
            .filter(|doubt| applies(&doubt.0) && seen.insert(doubt.clone()))
        {
            self.skipped.push(SkippedRule {
                rule: rule.id.into(),
                path,
                reason: adl_secrets::redact(&reason).into_owned(),
            });
        }
        Ok(())
    }

    pub fn into_guardrails(
        self,
        commit: Option<String>,
        permissions: Vec<Permission>,
    ) -> Guardrails {
        let findings: Vec<Finding> =
            self.findings.into_iter().map(|(finding, _)| finding).collect();
        Guardrails {
            passed: !findings.iter().any(Finding::blocks),
            commit,
            findings,
            skipped: self.skipped,
            permissions,
        }
    }
}

/// Whether a rule applies to a path.
fn scope(setting: &RuleSetting) -> Result<impl Fn(&str) -> bool> {
    let (only, ignored, enabled) =
        (glob_set(&setting.paths)?, glob_set(&setting.ignore)?, setting.enabled != Some(false));
    Ok(move |path: &str| {
        enabled && (only.is_empty() || only.is_match(path)) && !ignored.is_match(path)
    })
}
