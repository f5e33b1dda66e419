//! `dotnet test`: the TRX files that VSTest writes during the run.

use std::collections::HashMap;
use std::sync::LazyLock;

use anyhow::Result;
use regex::Regex;
use roxmltree::{Document, Node};

use super::classes::{self, Classes};
use super::folder::Folder;
use super::record::Record;
use super::results::{Outcome, Session, TestResult};

static COMPILE_ERROR: LazyLock<Regex> =
    LazyLock::new(|| Regex::new(r"(?m)^\s*(/.+?)\(\d+,\d+\): error .*").expect("a pattern"));

pub(super) fn arm(folder: &Folder) -> Result<String> {
    let terms = classes::picked(folder).into_iter().map(|it| format!("FullyQualifiedName~{it}"));
    if !folder.wanted.only.is_empty() {
        let terms: Vec<String> = terms.chain(["FullyQualifiedName=none".into()]).collect();
        folder.write("dotnet-filter", &terms.join("|"))?;
    }
    folder.wrap("dotnet", include_str!("hooks/dotnet.sh"))
}

pub(super) fn read(folder: &Folder) -> Vec<Session> {
    let mut sessions = Record::each(folder, |record| {
        let (log, classes) = (record.log(), Classes::find(folder));
        let mut tests = classes::uncompiled(folder, &log, &COMPILE_ERROR);
        let has_crashed = log.contains("run was aborted") || log.contains("Run Aborted");
        let reports = record.reports();
        let has_ended = record.status().is_some_and(|status| status == 0 || !reports.is_empty());
        let mut is_finished = tests.is_empty() && has_ended && !has_crashed;
        for (path, text) in reports {
            let found = trx(&classes, &folder.relative(path).unwrap_or_default(), &text);
            is_finished &= found.is_some();
            tests.extend(found.into_iter().flatten());
        }
        (tests, is_finished)
    });
    // Microsoft.Testing.Platform, or a logger that the command names, leaves no TRX file.
    sessions
        .retain(|session| !session.tests.is_empty() || !session.is_finished || session.is_narrowed);
    sessions
}

fn named<'a, 'x>(top: Node<'a, 'x>, tag: &'a str) -> impl Iterator<Item = Node<'a, 'x>> {
    top.descendants().filter(move |node| node.tag_name().name() == tag)
}

/// `None` unless the run that it tells of came to its end.
fn trx(classes: &Classes, near: &str, text: &str) -> Option<Vec<TestResult>> {
    let document = Document::parse(adl_text::without_bom(text)).ok()?;
    let top = document.root();
    let summary = named(top, "ResultSummary").next()?.attribute("outcome")?;
    let class_of: HashMap<&str, &str> = named(top, "TestMethod")
        .filter_map(|method| method.parent()?.attribute("id").zip(method.attribute("className")))
        .collect();
    let result = |node: Node| {
        let class = class_of.get(node.attribute("testId")?)?.split(',').next()?;
        let name = node.attribute("testName")?;
        let name = name.strip_prefix(class).map_or(name, |rest| rest.trim_start_matches('.'));
        let outcome = match node.attribute("outcome")? {
            "Passed" => Outcome::Passed,
            "NotExecuted" | "Inconclusive" => Outcome::Skipped,
            _ => Outcome::Failed,
        };
        let told =
            named(node, "Message").chain(named(node, "StackTrace")).filter_map(|it| it.text());
        Some(classes.result(near, class, name, outcome, &told.collect::<Vec<_>>().join("\n")))
    };
    let has_ended = matches!(summary, "Completed" | "Passed" | "Failed");
    named(top, "UnitTestResult").map(result).collect::<Option<_>>().filter(|_| has_ended)
}
