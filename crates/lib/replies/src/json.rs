//! Gets one JSON object out of a reply that may wrap it in prose, a fence or reasoning.

use std::collections::BTreeMap;

use serde::de::{DeserializeOwned, IgnoredAny};
use serde_json::Value;

use crate::spans::{EDIT_OPENS, first_line, is_fence, line_of, object_length, opens_object};
use crate::{MAX_REPLY_BYTES, ReplyError, without_reasoning};

/// The object that opens a patch reply, and the text after it.
#[derive(Debug, PartialEq, Eq)]
pub struct Header<'reply, T> {
    pub value: T,
    /// What follows the object and the fence around it, if any, to the end of the answer.
    pub rest: &'reply str,
    /// The reply's line, from 1, on which `rest` starts.
    pub rest_line: usize,
}

/// The one object of type `T` in `reply`.
///
/// Give `T` a required field: that is what tells the answer from other JSON in the prose.
pub fn json_object<T: DeserializeOwned>(reply: &str) -> Result<T, ReplyError> {
    let answer = answer(reply)?;
    let found = first_fit::<T>(answer)?;
    found.check_against(&answer[found.end..])?;
    Ok(found.value)
}

/// The object of type `T` that comes before any edit block. Blocks and files after it may hold
/// any text, JSON included.
pub fn json_header<T: DeserializeOwned>(reply: &str) -> Result<Header<'_, T>, ReplyError> {
    let opens_edit = |line: &str| line.trim_start().starts_with(EDIT_OPENS);
    let answer = answer(reply)?;
    let found = first_fit::<T>(&answer[..first_line(answer, opens_edit)])?;
    let mut rest = &answer[found.end..];
    let fences_before = answer[..found.end].lines().filter(|line| is_fence(line)).count();
    if fences_before % 2 == 1 && is_fence(rest) {
        rest = rest.trim_start().trim_start_matches(['`', '~']);
    }
    found.check_against(&rest[..first_line(rest, |line| opens_edit(line) || is_fence(line))])?;
    let rest_line = line_of(reply, rest);
    Ok(Header { value: found.value, rest, rest_line })
}

fn answer(reply: &str) -> Result<&str, ReplyError> {
    if reply.len() > MAX_REPLY_BYTES { Err(ReplyError::TooLarge) } else { without_reasoning(reply) }
}

struct Found<'text, T> {
    value: T,
    source: &'text str,
    end: usize,
}

impl<T: DeserializeOwned> Found<'_, T> {
    /// Refuses when `text` holds another attempt at the answer, even a broken one.
    fn check_against(&self, text: &str) -> Result<(), ReplyError> {
        let mut others = objects(text).peekable();
        if others.peek().is_none() {
            return Ok(());
        }
        let own = serde_json::from_str::<Value>(self.source).ok();
        let keys: BTreeMap<String, IgnoredAny> =
            serde_json::from_str(self.source).unwrap_or_default();
        for other in others {
            let (source, _) = other?;
            let is_rival =
                source.split('"').any(|word| keys.contains_key(word)) || parse::<T>(source).is_ok();
            if is_rival && (own.is_none() || serde_json::from_str::<Value>(source).ok() != own) {
                return Err(ReplyError::Ambiguous);
            }
        }
        Ok(())
    }
}

fn first_fit<T: DeserializeOwned>(text: &str) -> Result<Found<'_, T>, ReplyError> {
    // In prose `{}` is code, so it counts only when it is the whole answer.
    if text.trim() == "{}" {
        return parse(text).map(|value| Found { value, source: text, end: text.len() });
    }
    let (mut longest_miss, mut error) = (0, ReplyError::NoObject);
    for object in objects(text) {
        let (source, end) = object?;
        match parse(source) {
            Ok(value) => {
                let found = Found { value, source, end };
                found.check_against(&text[..end - source.len()])?;
                return Ok(found);
            }
            Err(miss) if source.len() > longest_miss => {
                (longest_miss, error) = (source.len(), miss)
            }
            Err(_) => {}
        }
    }
    Err(error)
}

/// Each outermost object in `text`, with the offset of its end.
fn objects(text: &str) -> impl Iterator<Item = Result<(&str, usize), ReplyError>> {
    let mut position = 0;
    std::iter::from_fn(move || {
        let rest = &text[position..];
        let mut starts = rest.match_indices(['{', '[']).map(|(at, _)| at);
        let start = position + starts.find(|&at| opens_object(&rest[at..]))?;
        let length = object_length(&text[start..]);
        position = length.map_or(text.len(), |length| start + length);
        Some(length.map(|_| (&text[start..position], position)).ok_or(ReplyError::Truncated))
    })
}

fn parse<T: DeserializeOwned>(source: &str) -> Result<T, ReplyError> {
    // Serde would fill a struct from a list, by position.
    if source.starts_with('[') {
        return Err(ReplyError::WrongShape("expected one object, found a list".into()));
    }
    let mut deserializer = serde_json::Deserializer::from_str(source);
    serde_path_to_error::deserialize(&mut deserializer).map_err(|error| {
        if error.inner().is_data() {
            ReplyError::WrongShape(error.to_string())
        } else {
            ReplyError::Malformed(error.inner().to_string())
        }
    })
}

#[cfg(test)]
mod tests {
    use super::*;

    #[derive(Debug, PartialEq, serde::Deserialize)]
    struct Answer {
        valid: bool,
    }

    fn read(reply: &str) -> Result<bool, ReplyError> {
        json_object::<Answer>(reply).map(|answer| answer.valid)
    }

    #[test]
    fn the_answer_is_found_in_prose_fences_and_after_reasoning() {
        for reply in [
            r#"{"valid":false}"#,
            "\u{feff}Here:\r\n```json\r\n{\r\n \"valid\": false\r\n}\r\n```\r\nDone.",
            r#"<think>{"valid":true}?</think>{"valid":false}"#,
            r#"{"valid":true}?</think>{"valid":false}"#,
            r#"It reads ${{ env.A }}. {"valid":false}"#,
            r#"It looks for "{" in fn f() {} and {a: 1}. {"valid":false}"#,
            r#"Given {"name":"x"} and {"n": oops}: {"valid":false}"#,
            r#"{"valid":false,"note":"</think>{\"valid\":true}"}"#,
            r#"{"valid":false} that is, { "valid": false }"#,
        ] {
            assert_eq!(read(reply), Ok(false), "{reply}");
        }
    }

    #[test]
    fn no_prefix_of_an_answer_is_an_answer() {
        let reply = r#"{"parts":[{"valid":true}],"note":"é \" }","valid":false}"#;
        for (cut, _) in reply.char_indices().skip(1) {
            assert_eq!(read(&reply[..cut]), Err(ReplyError::Truncated), "{}", &reply[..cut]);
        }
    }

    #[test]
    fn a_second_attempt_makes_the_reply_ambiguous() {
        for reply in [
            r#"{"valid":true} or {"valid":false}"#,
            r#"{"valid":true} no: {"valid":false,}"#,
            r#"{"valid":"no"} {"valid":true}"#,
        ] {
            assert_eq!(read(reply), Err(ReplyError::Ambiguous), "{reply}");
        }
        assert_eq!(read(r#"{"valid":true} no: {"valid":fal"#), Err(ReplyError::Truncated));
    }

    #[test]
    fn nothing_is_taken_from_inside_a_broken_object() {
        for reply in [
            r#"{"a":{"valid":true},}"#,
            r#"{a: {"valid":true}}"#,
            r#"{'a': {"valid":true}}"#,
            r#"{"a":{"valid":true}}"#,
            r#"[{"valid":true}]"#,
            r#"{"valid":false,"valid":true}"#,
            "{}",
            "",
        ] {
            assert_eq!(
                read(reply).map_err(|error| error.code()),
                Err("reply_malformed"),
                "{reply}"
            );
        }
    }

    #[test]
    fn a_wrong_field_is_named() {
        assert!(read(r#"{"valid":1}"#).unwrap_err().to_string().contains("valid: invalid type"));
    }

    #[test]
    fn oversized_and_deeply_nested_replies_are_refused() {
        assert_eq!(read(&" ".repeat(MAX_REPLY_BYTES + 1)), Err(ReplyError::TooLarge));
        let nested = format!("{}1{}", r#"{"a":"#.repeat(100_000), "}".repeat(100_000));
        assert!(matches!(json_object::<Value>(&nested), Err(ReplyError::Malformed(_))));
    }

    #[test]
    fn a_header_ends_before_blocks_that_hold_json() {
        let blocks =
            "\na.json\n<<<<<<< SEARCH\n{\"valid\":false}\n=======\n{\"x\":\n>>>>>>> REPLACE\n";
        let fenced = format!("<think>\n</think>```json\n{{\"valid\":true}}\n```{blocks}");
        let expected = Header { value: Answer { valid: true }, rest: blocks, rest_line: 4 };
        assert_eq!(json_header(&fenced), Ok(expected));

        let file = "\na.json\n```\n{\"valid\":false}\n```\n";
        let bare = format!("{{\"valid\":true}}{file}");
        assert_eq!(json_header::<Answer>(&bare).unwrap().rest, file);
        assert_eq!(json_header::<Answer>(blocks), Err(ReplyError::NoObject));
    }
}
