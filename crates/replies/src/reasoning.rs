//! Drops the reasoning that some models print before their answer.

use serde::de::IgnoredAny;

use crate::ReplyError;
use crate::spans::{EDIT_CLOSES, EDIT_OPENS, is_fence, opens_object};

const TAGS: [(&str, &str); 3] =
    [("<think>", "</think>"), ("<thinking>", "</thinking>"), ("<reasoning>", "</reasoning>")];

/// The answer that follows any leading reasoning: always a suffix of `reply`.
///
/// Some chat templates supply the opening tag themselves, so a closing tag alone also ends
/// reasoning, unless it is quoted: in a JSON string, a code span, a fence or an edit block.
pub fn without_reasoning(reply: &str) -> Result<&str, ReplyError> {
    let mut answer = reply.trim_start_matches('\u{feff}');
    let mut was_opened = false;
    while let Some((_, close)) = TAGS.iter().find(|(open, _)| answer.trim_start().starts_with(open))
    {
        answer = answer.split_once(close).ok_or(ReplyError::UnclosedReasoning)?.1;
        was_opened = true;
    }
    if was_opened { Ok(answer) } else { Ok(after_lone_closing_tag(answer).unwrap_or(answer)) }
}

fn after_lone_closing_tag(text: &str) -> Option<&str> {
    if !TAGS.iter().any(|(_, close)| text.contains(close)) {
        return None;
    }
    let (mut in_fence, mut in_edit) = (false, false);
    let mut quoted_until = 0;
    let mut line_start = 0;
    for line in text.split_inclusive('\n') {
        let start = line_start;
        line_start += line.len();
        if in_edit {
            in_edit = !line.trim_start().starts_with(EDIT_CLOSES);
        } else if line.trim_start().starts_with(EDIT_OPENS) {
            in_edit = true;
        } else if is_fence(line) {
            in_fence = !in_fence;
        }
        if in_fence || in_edit {
            continue;
        }
        for (column, _) in line.match_indices(['<', '{']) {
            let at = start + column;
            if at < quoted_until {
                continue;
            }
            let rest = &text[at..];
            if opens_object(rest) {
                quoted_until = at + valid_json_length(rest);
            } else if !text[..at].ends_with('`')
                && let Some(answer) = TAGS.iter().find_map(|(_, close)| rest.strip_prefix(close))
            {
                return Some(answer);
            }
        }
    }
    None
}

/// How far `text` reads as JSON. A draft in reasoning often stops being JSON part-way.
fn valid_json_length(text: &str) -> usize {
    let mut values = serde_json::Deserializer::from_str(text).into_iter::<IgnoredAny>();
    match values.next() {
        Some(Err(error)) if error.is_eof() => text.len(),
        Some(Err(error)) => {
            let lines = text.split_inclusive('\n').take(error.line().saturating_sub(1));
            lines.map(str::len).sum::<usize>() + error.column().saturating_sub(1)
        }
        _ => values.byte_offset(),
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn leading_reasoning_is_dropped_with_or_without_its_opening_tag() {
        for reply in [
            "<think>hm</think>answer",
            "\u{feff}\n<thinking>a</thinking> <think>b</think>answer",
            "hm {\"valid\":true}?</think>answer",
            "a draft: {\"valid\": </think>answer",
        ] {
            assert_eq!(without_reasoning(reply), Ok("answer"), "{reply}");
        }
    }

    #[test]
    fn a_quoted_tag_is_left_alone() {
        for reply in [
            r#"{"note":"strips </think> tags"}"#,
            r#"{"note":"cut off after </think> and"#,
            "It drops `</think>` twice.",
            "a.rs\n```\nlet tag = \"</think>\";\n```\n",
            "a.rs\n<<<<<<< SEARCH\n</think>\n=======\n>>>>>>> REPLACE\n",
        ] {
            assert_eq!(without_reasoning(reply), Ok(reply));
        }
    }

    #[test]
    fn unclosed_reasoning_is_an_error() {
        assert_eq!(without_reasoning("<think>{\"a\":1}"), Err(ReplyError::UnclosedReasoning));
    }
}
