//! Reads JUnit XML, in which every writer nests and names things a little differently.

use roxmltree::{Document, Node};

use super::results::Outcome;

pub(super) struct Case {
    pub name: String,
    /// Empty if the writer gives none.
    pub class: String,
    /// As written: absolute, or from the runner's folder.
    pub file: Option<String>,
    pub outcome: Outcome,
    pub message: String,
}

/// `None` unless it is a whole report.
pub(super) fn read(text: &str) -> Option<Vec<Case>> {
    // Writers copy a test's output as it is, though XML forbids most control characters.
    let text = text.replace(|c: char| c < ' ' && !"\t\n\r\x1b".contains(c), "");
    let text = super::results::without_colours(text).replace("&#27;", "");
    let document = Document::parse(text.trim_start_matches('\u{feff}').trim_start()).ok()?;
    let is_report = matches!(document.root_element().tag_name().name(), "testsuites" | "testsuite");
    let cases = document.descendants().filter(|node| node.has_tag_name("testcase"));
    is_report.then(|| cases.map(case).collect())
}

fn case(node: Node) -> Case {
    let child = |tags: &[&str]| node.children().find(|it| tags.contains(&it.tag_name().name()));
    let status = node.attribute("status").unwrap_or_default();
    let (outcome, told) = match (child(&["failure", "error"]), child(&["skipped"])) {
        (Some(failure), _) => (Outcome::Failed, Some(failure)),
        (None, None) if status.starts_with("fail") => (Outcome::Failed, None),
        (None, None) if !["notrun", "disabled", "skipped"].contains(&status) => {
            (Outcome::Passed, None)
        }
        (None, skipped) => (Outcome::Skipped, skipped),
    };
    let summary = told.and_then(|told| told.attribute("message")).unwrap_or_default();
    let detail = told.and_then(|told| told.text()).filter(|text| !text.trim().is_empty());
    let printed = || child(&["system-out"]).filter(|_| outcome.is_red())?.text();
    let detail = detail.or_else(printed).unwrap_or_default();
    let suite = || node.ancestors().skip(1).find_map(|suite| suite.attribute("name"));
    Case {
        name: node.attribute("name").unwrap_or_default().into(),
        class: node.attribute("classname").or_else(suite).unwrap_or_default().into(),
        file: node.ancestors().find_map(|it| it.attribute("file")).map(Into::into),
        outcome,
        message: if detail.contains(summary) {
            detail.into()
        } else {
            format!("{summary}\n{detail}")
        },
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    const REPORT: &str = r#"<testsuites><testcase name="top"/>
        <testsuite name="outer" file="a.x"><testsuite name="inner">
          <testcase name="red"><error message="boom">at line 3</error></testcase>
          <testcase name="off" classname="C"><skipped message="later"/></testcase>
        </testsuite></testsuite></testsuites>"#;

    #[test]
    fn cases_are_found_at_every_depth() {
        let cases = read(REPORT).unwrap();
        let told = cases.iter().map(|it| (&*it.class, it.outcome, it.message.trim()));
        let expected = [
            ("", Outcome::Passed, ""),
            ("inner", Outcome::Failed, "boom\nat line 3"),
            ("C", Outcome::Skipped, "later"),
        ];
        assert_eq!(told.collect::<Vec<_>>(), expected);
        assert_eq!(cases[1].file.as_deref(), Some("a.x"));
    }

    #[test]
    fn no_cut_report_is_read() {
        assert!((0..REPORT.len()).all(|end| read(&REPORT[..end]).is_none()));
        assert!(read("<project/>").is_none());
    }
}
