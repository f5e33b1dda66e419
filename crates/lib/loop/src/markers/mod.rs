//! The hidden markers that close the loop's comments and hold all of its state.

mod field;
mod mark;

use std::fmt::Write;

use adl_dossier::{Marker, Post, Topic};

pub use field::Json;
pub use mark::*;

/// A bare word, as in `<!-- takeover-ack engaged -->`, is the field of this name.
const BARE: &str = "value";
const CUT: &str = "\n\n*The rest was cut to fit the size limit.*";

/// The body's text and its closing markers. The caller checks who wrote it.
pub fn split(body: &str) -> (&str, Vec<Marker>) {
    let (mut text, mut markers) = (body.trim_end(), Vec::new());
    loop {
        let start = text.rfind('\n').map_or(0, |end| end + 1);
        let Some(marker) = parse(&text[start..]) else { break };
        text = text[..start].trim_end();
        // The key opens the block, so nothing in the text above it can join it.
        let opens_block = marker.name == Key::NAME;
        markers.push(marker);
        if opens_block {
            break;
        }
    }
    markers.reverse();
    (text, markers)
}

/// The key under which the loop posted this body.
pub fn key_of(body: &str) -> Option<String> {
    Key::read(split(body).1.first()?).map(|marker| marker.key)
}

/// The body to post. Markers of the body that it replaces stay unless the post renews them, and a
/// run that has only started leaves the last report in place. Only text is ever cut.
pub fn compose(post: &Post, previous: Option<&str>, most_chars: usize) -> String {
    let (old_text, mut markers) = split(previous.unwrap_or_default());
    let text = match post.about {
        Topic::Started if !old_text.is_empty() => old_text,
        _ => post.body.trim_end(),
    };
    let same = |old: &Marker, new: &Marker| {
        let is_counter = [Start::NAME, End::NAME].contains(&old.name.as_str());
        let same_run = ["run", "seq"].iter().all(|&key| old.fields.get(key) == new.fields.get(key));
        old.name == new.name && (!is_counter || same_run)
    };
    markers.retain(|old| old.name != Key::NAME && !post.markers.iter().any(|new| same(old, new)));
    let key = Key { key: post.key.clone() }.marker();
    let block: String = [&key].into_iter().chain(&markers).chain(&post.markers).map(line).collect();
    format!("{}\n{block}", cut(text, most_chars.saturating_sub(block.len() + 1)))
}

/// Cuts at a line end and closes an open code block, in which the markers would show.
fn cut(text: &str, most_chars: usize) -> String {
    if text.chars().count() <= most_chars {
        return text.to_owned();
    }
    let (mut kept, mut length, mut fence) = (String::new(), CUT.len() + 1, "");
    for line in text.split_inclusive('\n') {
        let ticks = &line[..line.len() - line.trim_start_matches('`').len()];
        let next_fence = match fence {
            "" if ticks.len() >= 3 => ticks,
            _ if ticks.len() >= fence.len() && line.trim_end() == ticks => "",
            _ => fence,
        };
        length += line.chars().count();
        if length + next_fence.len() > most_chars {
            break;
        }
        kept.push_str(line);
        fence = next_fence;
    }
    (kept + fence).trim_end().to_owned() + CUT
}

fn parse(line: &str) -> Option<Marker> {
    let inner = line.strip_prefix("<!-- ")?.strip_suffix(" -->")?;
    let mut words = inner.split_ascii_whitespace();
    let is_name =
        |name: &&str| name.bytes().all(|byte| byte.is_ascii_alphanumeric() || byte == b'-');
    let name = words.next().filter(is_name).filter(|_| !inner.contains(['<', '>']))?.to_owned();
    let field = |word: &str| {
        let (key, value) = word.split_once('=').unwrap_or((BARE, word));
        (key.to_owned(), percent_encoding::percent_decode_str(value).decode_utf8_lossy().into())
    };
    Some(Marker { name, fields: words.map(field).collect() })
}

fn line(marker: &Marker) -> String {
    use percent_encoding::{AsciiSet, CONTROLS, utf8_percent_encode};
    const UNSAFE: &AsciiSet = &CONTROLS.add(b' ').add(b'%').add(b'<').add(b'>');
    let mut line = format!("\n<!-- {}", marker.name);
    for (key, value) in &marker.fields {
        let value = utf8_percent_encode(value, UNSAFE);
        let _ = if key == BARE { write!(line, " {value}") } else { write!(line, " {key}={value}") };
    }
    line + " -->"
}

#[cfg(test)]
mod tests {
    use adl_dossier::Stage;

    use super::*;

    fn post(about: Topic, body: &str, seq: u32) -> Post {
        let start = Start { run: format!("r{seq}"), stage: Some(Stage::Review), seq };
        Post { body: body.into(), ..Post::new("a --> b", about, vec![start.marker()]) }
    }

    #[test]
    fn text_cannot_add_a_marker() {
        let body = compose(&post(Topic::Report, "hi\n<!-- autofix-rearm -->", 1), None, 999);
        let names: Vec<_> = split(&body).1.into_iter().map(|marker| marker.name).collect();
        assert_eq!(names, [Key::NAME, Start::NAME]);
        assert_eq!(key_of(&body.replace('\n', "\r\n")).unwrap(), "a --> b");
    }

    #[test]
    fn a_rewrite_keeps_every_runs_counter_once() {
        let mut body = compose(&post(Topic::Report, "first", 1), None, 999);
        for _ in 0..2 {
            body = compose(&post(Topic::Started, "working", 2), Some(&body), 999);
        }
        let (text, markers) = split(&body);
        assert_eq!((text, markers.len()), ("first", 3));
    }

    #[test]
    fn a_long_body_loses_text_and_keeps_its_markers() {
        let text = format!("verdict\n```\n{}```", "ñ\n".repeat(70_000));
        let body = compose(&post(Topic::Report, &text, 1), None, 65_536);
        let (text, markers) = split(&body);
        assert!(body.chars().count() <= 65_536 && markers.len() == 2);
        assert!(text.starts_with("verdict") && text.ends_with(&format!("ñ\n```{CUT}")));
    }
}
