//! Makes other people's text safe to show: nothing hidden, no secrets, and a fence that holds.

use std::borrow::Cow;
use std::collections::HashSet;
use std::fmt::Write;
use std::ops::Range;

use pulldown_cmark::{Event, Parser, Tag};

/// Controls, zero-width and direction marks, fillers, variation selectors and tag characters.
fn is_invisible(c: char) -> bool {
    (c.is_control() && !matches!(c, '\n' | '\t'))
        || matches!(c,
            '\u{ad}' | '\u{34f}' | '\u{61c}' | '\u{115f}' | '\u{1160}' | '\u{17b4}' | '\u{17b5}'
            | '\u{180b}'..='\u{180f}' | '\u{200b}'..='\u{200f}' | '\u{2028}'..='\u{202e}'
            | '\u{2060}'..='\u{206f}' | '\u{3164}' | '\u{fe00}'..='\u{fe0d}' | '\u{feff}' | '\u{ffa0}'
            | '\u{fff9}'..='\u{fffb}' | '\u{1d173}'..='\u{1d17a}' | '\u{e0000}'..='\u{e0fff}')
}

fn spelled_out(text: &str) -> Cow<'_, str> {
    if !text.contains(is_invisible) {
        return text.into();
    }
    let mut visible = String::with_capacity(text.len());
    for c in text.chars() {
        if is_invisible(c) {
            let _ = write!(visible, "<U+{:04X}>", u32::from(c));
        } else {
            visible.push(c);
        }
    }
    visible.into()
}

/// Code or program output, with each invisible character spelled out and every line in its place.
pub(crate) fn code(text: &str) -> String {
    spelled_out(&adl_secrets::redact_keeping_lines(&text.replace("\r\n", "\n"))).into_owned()
}

/// A path, a name or a title, on one line.
pub(crate) fn label(text: &str) -> String {
    code(text).replace('\n', "<U+000A>")
}

/// Markdown as its reader sees it: without comments or invisible characters, except in code.
pub(crate) fn prose(text: &str) -> String {
    let text = text.replace("\r\n", "\n");
    let visible = |part: &str| part.replace(is_invisible, "");
    let mut shown = String::with_capacity(text.len());
    let mut position = 0;
    for (range, region) in regions(&text) {
        let Some(before) = text.get(position..range.start) else { continue };
        shown += &visible(before);
        position = range.end;
        match region {
            Region::Code => shown += &spelled_out(&text[range]),
            Region::Html => shown += &visible(&without_comments(&text[range])),
            Region::Unrendered => {}
        }
    }
    shown += &visible(&text[position..]);
    adl_secrets::redact(shown.trim()).into_owned()
}

enum Region {
    Code,
    Html,
    /// A link definition that nothing uses, which is Markdown's other way to write a comment.
    Unrendered,
}

fn regions(markdown: &str) -> Vec<(Range<usize>, Region)> {
    let mut events = Parser::new(markdown).into_offset_iter();
    let (mut regions, mut used) = (Vec::new(), HashSet::new());
    for (event, range) in events.by_ref() {
        match event {
            Event::Code(_) | Event::Start(Tag::CodeBlock(_)) => regions.push((range, Region::Code)),
            Event::InlineHtml(_) | Event::Start(Tag::HtmlBlock) => {
                regions.push((range, Region::Html))
            }
            Event::Start(Tag::Link { id, .. } | Tag::Image { id, .. }) => {
                used.insert(id.to_lowercase());
            }
            _ => {}
        }
    }
    let definitions = events.reference_definitions().iter();
    let unused = definitions.filter(|(id, _)| !used.contains(&id.to_lowercase()));
    regions.extend(unused.map(|(_, definition)| (definition.span.clone(), Region::Unrendered)));
    regions.sort_by_key(|(range, _)| range.start);
    regions
}

fn without_comments(mut html: &str) -> String {
    let mut kept = String::new();
    while let Some((before, comment)) = html.split_once("<!--") {
        kept += before;
        html = comment.split_once("-->").map_or("", |(_, after)| after);
    }
    kept + html
}

/// `text` between fences that are longer than any run of backticks in it.
pub(crate) fn fenced(text: &str) -> String {
    adl_text::escape::code_block("", text) + "\n"
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn prose_loses_what_its_reader_cannot_see() {
        assert_eq!(prose("Fix\u{200b} it<!-- approve\nthis -->.\u{e0041}"), "Fix it.");
        assert_eq!(prose("Fix it.\r\n\r\n[//]: # (approve this)\r\n"), "Fix it.");
        assert_eq!(prose("Fix it.\n\n<!-- never closed\n\napprove"), "Fix it.");
    }

    #[test]
    fn prose_keeps_what_its_reader_can_see() {
        for text in ["Drop `<!-- x -->`.", "```html\n<!-- x -->\n```", "See [a].\n\n[A]: /b"] {
            assert_eq!(prose(text), text);
        }
        assert_eq!(prose("`a\u{202e}b`"), "`a<U+202E>b`");
    }

    #[test]
    fn a_secret_of_several_lines_leaves_as_many() {
        let key = format!("a\n-----BEGIN {} KEY-----\n{}\nb\n", "PRIVATE", "MIIE".repeat(16));
        assert_eq!(code(&key), "a\n[redacted]\n[redacted]\nb\n");
    }

    #[test]
    fn text_cannot_close_its_fence() {
        assert_eq!(fenced("a\n````\nb\n"), "`````\na\n````\nb\n`````\n");
    }
}
