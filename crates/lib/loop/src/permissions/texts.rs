//! The texts that can give permission: a person's with write access, and never a model's.

use adl_dossier::{Comment, Dossier, Finding, Item, Malformed, Source, State, Thread, TrustedText};

use crate::markers;
use crate::permissions::visible;

/// A shorter quote is found in any text.
const LEAST_QUOTED: usize = 3;

/// Oldest first.
pub fn trusted_texts(dossier: &Dossier) -> Result<Vec<TrustedText>, Malformed> {
    let item: Item = dossier.get_or_default()?;
    let state: State = dossier.get_or_default()?;
    let mut texts = Vec::new();
    let mut add = |source: &str, title: &str, body: &str| {
        // Its key shows that the loop wrote it, even under a person's login.
        if markers::key_of(body).is_none() {
            let text = format!("{}\n{}", visible(title), visible(body));
            texts.push(TrustedText { source: source.into(), text });
        }
    };
    let is_persons = item.author.trusted && !item.author.bot;
    match &item.pull {
        None if is_persons => add("the issue", &item.title, &item.body),
        None => {}
        Some(pull) => {
            if let Some(issue) = pull.issue.as_ref().filter(|issue| issue.trusted) {
                add("the issue", &issue.title, &issue.body);
            }
            if is_persons && !pull.is_the_loops() {
                add("the pull request", &item.title, &item.body);
            }
        }
    }
    match dossier.get::<Thread>()? {
        Some(thread) => texts.extend(state.issue_comments.into_iter().chain(comments(&thread))),
        // Input that is written by hand has findings in place of a thread.
        None => {
            let findings: Vec<Finding> = dossier.get_or_default()?;
            let said = findings.iter().filter(|finding| finding.source == Some(Source::Person));
            said.for_each(|finding| add("a person's feedback", "", &finding.message));
        }
    }
    for trusted in &mut texts {
        let lines = trusted.text.lines().filter(|line| !line.is_empty());
        let own: Vec<&str> =
            lines.filter(|line| !state.suggested.contains(&digest(line))).collect();
        trusted.text = own.join("\n");
    }
    texts.retain(|trusted| !trusted.text.is_empty());
    Ok(texts)
}

/// What people with write access have said in a thread. A command has its own effect.
pub fn comments(thread: &Thread) -> Vec<TrustedText> {
    let is_persons = |comment: &&Comment| {
        let is_the_loops =
            thread.is_ours(&comment.author.login) && markers::key_of(&comment.body).is_some();
        comment.author.trusted && !comment.author.bot && comment.editor.is_none() && !is_the_loops
    };
    let text = |comment: &Comment| {
        let shown = visible(&comment.body);
        let lines = shown.lines().filter(|line| !letters(line).starts_with("adlallow"));
        let text = lines.collect::<Vec<_>>().join("\n");
        let place = comment.anchor.as_ref().map(|anchor| format!(" on {}", anchor.path));
        let source = format!("a comment by {}{}", comment.author.login, place.unwrap_or_default());
        (!text.is_empty()).then_some(TrustedText { source, text })
    };
    thread.comments.iter().filter(is_persons).filter_map(text).collect()
}

/// Whether the text has these words in this order, case, spacing and punctuation aside.
pub fn holds_quote(text: &str, quote: &str) -> bool {
    let quote = letters(quote);
    quote.chars().count() >= LEAST_QUOTED && letters(text).contains(&quote)
}

/// Digests of a model's criteria, less those that only repeat a line of a person's.
pub fn new_suggestions(criteria: &[String], texts: &[TrustedText]) -> Vec<String> {
    let own: Vec<String> = texts.iter().flat_map(|text| text.text.lines()).map(digest).collect();
    // A criterion may be taken as it was written or as it was shown.
    let forms = criteria.iter().flat_map(|line| [digest(line), digest(&visible(line))]);
    forms.filter(|form| !own.contains(form)).collect()
}

fn digest(line: &str) -> String {
    let ticked = ["- [x] ", "- [X] "].iter().find_map(|tick| line.strip_prefix(tick));
    adl_text::digest([letters(ticked.unwrap_or(line))])
}

fn letters(text: &str) -> String {
    text.chars().filter(|c| c.is_alphanumeric()).flat_map(char::to_lowercase).collect()
}
