//! Runs every rule over a diff, and weighs what each says by the profile and the config.

use std::collections::HashSet;

use adl_config::{OnReview, RuleSetting};
use adl_diff::FileDiff;
use adl_dossier::{Finding, Guardrails, Severity, SkippedRule};
use adl_ecosystems::glob_set;
use adl_runner::unreadable;
use anyhow::Result;
use rayon::prelude::*;

use crate::arguments::Profile;
use crate::change::ChangedFile;
use crate::contents;
use crate::inputs::Inputs;
use crate::patch::ParsedPatch;
use crate::rule::{Rule, RuleReport, Weight};
use crate::rules::{EXCUSED_IN_SAMPLES, RULES};
use crate::snapshot::{Origin, Snapshot};

#[derive(Default)]
pub(crate) struct Judged {
    /// Each finding with its subject: the function, case or import that it is about.
    pub findings: Vec<(Finding, String)>,
    pub skipped: Vec<SkippedRule>,
}

pub(crate) fn judge(diff: &[u8], origin: Option<Origin>, inputs: &Inputs) -> Result<Judged> {
    let diff = adl_diff::clean(diff);
    let files = adl_diff::parse(&diff).map_err(unreadable)?;
    let mut objects = origin.map(|origin| origin.repo.objects()).transpose()?;
    let contents =
        contents::load(&files, objects.as_mut(), origin.and_then(|origin| origin.commit))
            .map_err(unreadable)?;
    let mut classifier = inputs.classifier.clone();
    if let Some(objects) = &mut objects {
        let changed = files.iter().filter_map(adl_ecosystems::old_attributes).collect();
        let paths = files.iter().map(FileDiff::path);
        classifier =
            classifier.with_attributes_of(objects, inputs.base_tip.as_deref(), paths, &changed)?;
    }
    let parse = |(file, contents)| ChangedFile::new(file, contents, &classifier, inputs.profile);
    let changes: Vec<ChangedFile> =
        files.par_iter().zip(contents).with_max_len(1).map(parse).collect();
    let snapshot =
        origin.zip(objects).map(|(origin, objects)| Snapshot::new(origin, objects, &changes));
    let patch = ParsedPatch::new(&changes, inputs, snapshot);
    let run = |rule: &Rule| {
        let mut report = RuleReport::default();
        (rule.check)(&patch, &mut report);
        if EXCUSED_IN_SAMPLES.contains(&rule.id) {
            report.offer_as_samples(&changes);
        }
        report
    };
    let reports: Vec<RuleReport> = RULES.par_iter().with_max_len(1).map(run).collect();
    let mut judged = Judged::default();
    for (rule, report) in RULES.iter().zip(reports) {
        judged.weigh(rule, report, inputs)?;
    }
    Ok(judged)
}

impl Judged {
    fn weigh(&mut self, rule: &Rule, report: RuleReport, inputs: &Inputs) -> Result<()> {
        let setting = inputs.settings.rules.get(rule.id).cloned().unwrap_or_default();
        let applies = scope(&setting)?;
        let blocks = inputs.profile == Profile::Write || setting.review == OnReview::Block;
        for violation in report.violations {
            let is_in_scope = violation.weight == Weight::Floor || applies(&violation.path);
            let is_lifted =
                || violation.liftable.as_ref().is_some_and(|it| inputs.permissions.lift(it));
            if !is_in_scope || is_lifted() {
                continue;
            }
            let blocks = match violation.weight {
                Weight::Blocking => true,
                Weight::Floor | Weight::Normal => blocks,
                Weight::Advice => false,
            };
            let finding = Finding {
                rule: rule.id.into(),
                severity: if blocks { Severity::High } else { Severity::Low },
                path: violation.path,
                line: violation.line.and_then(|line| line.try_into().ok()),
                message: adl_secrets::redact(&violation.message).into_owned(),
                remedy: rule.remedy.into(),
                lift: violation.liftable.map(|liftable| liftable.lift),
                ..Finding::default()
            };
            self.findings.push((finding, violation.subject));
        }
        let mut seen = HashSet::new();
        for (path, reason) in report.skipped {
            if applies(&path) && seen.insert((path.clone(), reason.clone())) {
                let reason = adl_secrets::redact(&reason).into_owned();
                self.skipped.push(SkippedRule { rule: rule.id.into(), path, reason });
            }
        }
        Ok(())
    }

    pub fn into_guardrails(self, commit: Option<String>, inputs: &Inputs) -> Guardrails {
        let findings: Vec<Finding> =
            self.findings.into_iter().map(|(finding, _)| finding).collect();
        Guardrails {
            passed: !findings.iter().any(Finding::blocks),
            commit,
            findings,
            skipped: self.skipped,
            permissions: inputs.permissions.used(),
            judged_changed_tests: !inputs.changed_tests.is_empty(),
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
