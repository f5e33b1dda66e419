//! A review written as Markdown: sections for the summary, the issues, the risks and the verdict.
//!
//! A finding is a list item such as
//! `- [High] Title — File: a.py Lines: 3-4 Root cause: … Fix: … Evidence: b.py:9 "text" Axis: …`.

use adl_dossier::{Finding, Quote, Risk};

use super::claims::{self, ReviewReply, TWO_VERDICTS};

const AXES: [&str; 4] = ["robustness", "side effects", "type integrity", "issue fit"];
const LABELS: [&str; 7] = ["file", "lines", "line", "root cause", "fix", "evidence", "axis"];

/// `None` when no line so much as announces a verdict.
pub fn read(reply: &str) -> Option<Result<ReviewReply, String>> {
    let (paragraphs, unclosed) = paragraphs(reply);
    let speaks =
        |line: &Line| after_label(line.text, "verdict").is_some() || severity(line.text).is_some();
    if paragraphs[unclosed..].iter().any(speaks) {
        return Some(Err("a verdict or a finding stands in a fence that is never closed".into()));
    }
    let mut verdicts = verdicts(&paragraphs).map(claims::approves);
    let first = verdicts.next()?;
    let approves = verdicts.fold(first, |first, next| match (first?, next?) {
        (first, next) if first == next => Ok(first),
        _ => Err(TWO_VERDICTS.to_owned()),
    });
    Some(approves.map(|approves| ReviewReply { approves, ..sections(&paragraphs) }))
}

struct Line<'r> {
    text: &'r str,
    /// Code or a quotation, and so not the reviewer speaking.
    is_quoted: bool,
}

/// The lines that are not blank, without a fence around the whole reply, and how many of them come
/// before a fence that is never closed.
fn paragraphs(reply: &str) -> (Vec<Line<'_>>, usize) {
    let mut lines: Vec<&str> = reply.trim().lines().collect();
    if let ["```" | "```md" | "```markdown", .., "```"] = lines[..] {
        lines = lines[1..lines.len() - 1].to_vec();
    }
    let (mut open, mut settled): (Option<&str>, usize) = (None, 0);
    let line = |(index, text)| {
        let start = str::trim(text);
        let (fence, info) =
            start.split_at(start.len() - start.trim_start_matches(['`', '~']).len());
        let was_open = open.is_some();
        open = match open {
            Some(opener) if fence.starts_with(opener) && info.is_empty() => None,
            None if fence.len() >= 3 && !info.contains('`') => Some(fence),
            unchanged => unchanged,
        };
        settled = if open.is_none() { index + 1 } else { settled };
        Line { text, is_quoted: was_open || open.is_some() || start.starts_with('>') }
    };
    let lines = lines.into_iter().filter(|text| !text.trim().is_empty());
    let lines = lines.enumerate().map(line).collect();
    (lines, settled)
}

/// What follows the word "Verdict" at the start of a line: on that line, or else on the next.
fn verdicts<'r>(lines: &[Line<'r>]) -> impl Iterator<Item = &'r str> {
    lines.iter().enumerate().filter(|(_, line)| !line.is_quoted).filter_map(|(index, line)| {
        let rest = after_label(line.text, "verdict")?;
        let next = lines.get(index + 1).map_or("", |next| next.text);
        Some(if rest.is_empty() { next } else { rest })
    })
}

/// The rest of a line that opens with `label` and a colon, or that is nothing but `label`.
fn after_label<'r>(line: &'r str, label: &str) -> Option<&'r str> {
    let (head, rest) = bare(line).split_at_checked(label.len())?;
    let rest = rest.trim_start_matches(['*', '_', ' ']).trim_end();
    let rest = if rest.is_empty() { rest } else { rest.strip_prefix([':', '—', '–'])? };
    let is_label = head.replace(['_', '-'], " ").eq_ignore_ascii_case(label);
    is_label.then(|| rest.trim_start_matches(['*', '_']).trim())
}

/// A line without its heading marks, bullet, number, emphasis or emoji.
fn bare(line: &str) -> &str {
    let is_emoji = |c: char| !c.is_ascii() && !c.is_alphanumeric();
    line.trim_start_matches(|c: char| "#*_-+.) \t".contains(c) || c.is_ascii_digit() || is_emoji(c))
}

fn sections(lines: &[Line]) -> ReviewReply {
    let is_heading = |text: &str| {
        text.starts_with('#') || (text.starts_with("**") && text.trim_end().ends_with("**"))
    };
    let opens_item = |line: &Line| {
        let text = line.text;
        !line.is_quoted
            && (is_heading(text)
                || severity(text).is_some()
                || AXES.iter().chain(&["verdict"]).any(|label| after_label(text, label).is_some())
                || (text.starts_with("- ")
                    && LABELS.iter().all(|l| after_label(text, l).is_none())))
    };
    let (mut answer, mut heading) = (ReviewReply::default(), String::new());
    for item in lines.chunk_by(|_, next| !opens_item(next)) {
        let text = item.iter().map(|line| line.text).collect::<Vec<_>>().join("\n");
        let risk = AXES.iter().find_map(|axis| Some((axis, after_label(&text, axis)?)));
        if let Some((severity, rest)) = severity(&text) {
            answer.findings.push(Finding { severity, ..finding(rest) });
        } else if let Some((axis, risk)) = risk {
            answer.risks.push(Risk { axis: (*axis).to_owned(), risk: risk.to_owned() });
        } else if after_label(item[0].text, "verdict").is_none() {
            let mut body = text.as_str();
            if is_heading(item[0].text) {
                heading = item[0].text.to_lowercase();
                body = &text[item[0].text.len()..];
            }
            if heading.contains("summary") {
                answer.summary += &format!("{}\n", body.trim());
            }
        }
    }
    answer
}

/// The severity that opens an item, as `[High]`, `**High**` or `High:`, and what follows it.
fn severity(item: &str) -> Option<(adl_dossier::Severity, &str)> {
    let item = bare(item).trim_start_matches(['[', '(', '*']);
    let (word, rest) = item.split_at(item.find(|c: char| !c.is_alphabetic())?);
    let is_marked = rest.trim_start_matches(' ').starts_with([']', ')', '*', ':', '—']);
    let rest = rest.trim_start_matches([']', ')', '*', ':', '—', ' ']);
    Some((claims::severity(word).filter(|_| is_marked)?, rest))
}

fn finding(item: &str) -> Finding {
    let lower = item.to_ascii_lowercase();
    let mut starts: Vec<(usize, &str)> =
        LABELS.iter().filter_map(|&label| Some((label_start(&lower, label)?, label))).collect();
    starts.sort_unstable();
    let is_filler = |c: char| c.is_whitespace() || "*—–-|,:".contains(c);
    let field = |label: &str| {
        let index = starts.iter().position(|&(_, other)| other == label)?;
        let end = starts.get(index + 1).map_or(item.len(), |&(start, _)| start);
        Some(item[starts[index].0 + label.len()..end].trim_matches(is_filler))
    };
    let text = |label| field(label).unwrap_or_default().to_owned();
    let file = field("file").unwrap_or_default();
    let file = file.split([',', '\n']).next().unwrap_or_default().trim_matches('`');
    let (path, own_lines) = file.split_once(':').unwrap_or((file, ""));
    let (line, end_line) = claims::lines(field("lines").or(field("line")).unwrap_or(own_lines));
    let title = &item[..starts.first().map_or(item.len(), |&(start, _)| start)];
    Finding {
        rule: text("axis"),
        path: path.to_owned(),
        line,
        end_line,
        message: title.trim_matches(is_filler).to_owned(),
        detail: text("root cause"),
        remedy: text("fix"),
        quotes: quotes(field("evidence").unwrap_or_default()),
        ..Finding::default()
    }
}

fn label_start(lower: &str, label: &str) -> Option<usize> {
    lower.match_indices(label).map(|(start, _)| start).find(|&start| {
        !lower[..start].ends_with(|c: char| c.is_alphanumeric() || "_\"./".contains(c))
            && lower[start + label.len()..].trim_start_matches('*').starts_with(':')
    })
}

/// Each `path:line "text"`. A text runs to its last quote mark, since code holds them too.
fn quotes(evidence: &str) -> Vec<Quote> {
    let marks = ['"', '“', '”'];
    let citation = |word: &str| {
        let (path, line) = word.trim_matches(['`', ':']).split_once(':')?;
        Some(Quote { path: path.to_owned(), line: claims::lines(line).0?, text: String::new() })
    };
    let mut quotes: Vec<Quote> = Vec::new();
    let mut words = evidence.split_whitespace().peekable();
    while let Some(word) = words.next() {
        let opens_quote =
            !word.contains(marks) && words.peek().is_some_and(|w| w.starts_with(marks));
        match (citation(word).filter(|_| opens_quote), quotes.last_mut()) {
            (Some(quote), _) => quotes.push(quote),
            (None, Some(quote)) => quote.text += &format!("{word} "),
            (None, None) => {}
        }
    }
    for quote in &mut quotes {
        let opened = quote.text.strip_prefix(marks).unwrap_or_default();
        quote.text = opened.rsplit_once(marks).map_or(opened, |(text, _)| text).to_owned();
    }
    quotes
}

#[test]
fn a_fence_that_is_never_closed_hides_no_refusal() {
    let after =
        |rest: &str| read(&format!("Verdict: APPROVED\n```\ncode\n{rest}")).map(|it| it.is_ok());
    assert_eq!(after("Verdict: REQUEST_CHANGES"), Some(false));
    assert_eq!(after("- [High] It loses data"), Some(false));
    assert_eq!(after("Verdict: REQUEST_CHANGES\n```"), Some(true));
    assert_eq!(after("more code"), Some(true));
}
