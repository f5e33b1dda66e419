//! Drops the reasoning that some models print before their answer.

use serde::de::IgnoredAny;

use crate::ReplyError;
use crate::spans::{EDIT_CLOSES, EDIT_OPENS, is_fence, opens_object};

/// How models and their runners mark reasoning: what opens it, and what closes it.
const WRAPPINGS: [(&str, &str); 16] = [
    ("<think>", "</think>"),
    ("<thinking>", "</thinking>"),
    ("<reasoning>", "</reasoning>"),
    ("<thought>", "</thought>"),
    ("<seed:think>", "</seed:think>"),
    ("[THINK]", "[/THINK]"),
    ("◁think▷", "◁/think▷"),
    ("<|begin_of_thought|>", "<|end_of_thought|>"),
    ("<|START_THINKING|>", "<|END_THINKING|>"),
    ("<|channel|>analysis", HARMONY_FINAL),
    ("<|channel|>commentary", HARMONY_FINAL),
    ("<|channel>thought", "<channel|>"),
    ("<|thinking|>", "<|/thinking|>"),
    ("<|think|>", "<|/think|>"),
    ("<scratchpad>", "</scratchpad>"),
    ("Thinking...\n", "...done thinking."),
];
/// An answer may hold these words too, so they count only where they open a reply and are closed.
const PLAIN_WRAPPINGS: [(&str, &str); 7] = [
    ("<analysis>", "</analysis>"),
    ("<reflection>", "</reflection>"),
    ("```thinking\n", "\n```\n"),
    ("<details type=\"reasoning\"", "</details>"),
    ("Here is my thought process:", "Here is my response:"),
    // Harmony, from a server that drops its special tokens.
    ("analysis", "assistantfinal"),
    ("assistantanalysis", "assistantfinal"),
];
/// What stands around the answer itself.
const FRAMES: [(&str, &str); 5] = [
    ("<answer>", "</answer>"),
    ("<response>", "</response>"),
    ("<final>", "</final>"),
    ("<|begin_of_solution|>", "<|end_of_solution|>"),
    ("<|START_RESPONSE|>", "<|END_RESPONSE|>"),
];
const HARMONY_FINAL: &str = "<|channel|>final";

/// The answer that follows any reasoning: always a slice of `reply`.
///
/// Some chat templates supply the opening mark themselves, so a closing mark alone also ends
/// reasoning, unless it is quoted: in a JSON string, a code span, a fence or an edit block.
/// Reasoning that follows part of an answer may take that part back, so it is an error.
pub fn without_reasoning(reply: &str) -> Result<&str, ReplyError> {
    let mut answer = adl_text::without_bom(reply);
    let plain = |(open, close): &(&str, &str)| past(after(answer.trim_start(), open)?, close);
    answer = PLAIN_WRAPPINGS.iter().find_map(plain).unwrap_or(answer);
    while let Some(mark) = first_mark(answer) {
        answer = match mark.opens {
            true if mark.follows_answer => return Err(ReplyError::Ambiguous),
            true => past(mark.rest, mark.close).ok_or(ReplyError::UnclosedReasoning)?,
            false => mark.rest,
        };
        if mark.close == HARMONY_FINAL {
            answer = past(answer, "<|message|>").ok_or(ReplyError::UnclosedReasoning)?;
            let ends = ["<|return|>", "<|end|>"];
            answer =
                ends.iter().find_map(|end| answer.trim_end().strip_suffix(end)).unwrap_or(answer);
        }
    }
    let framed = |(open, close): &(&str, &str)| after(answer.trim(), open)?.strip_suffix(close);
    Ok(FRAMES.iter().find_map(framed).unwrap_or(answer))
}

/// What follows `mark` if `text` starts with it, in any letter case.
fn after<'t>(text: &'t str, mark: &str) -> Option<&'t str> {
    let (start, rest) = text.split_at_checked(mark.len())?;
    start.eq_ignore_ascii_case(mark).then_some(rest)
}

/// What follows the first `mark` that does not open a code span.
fn past<'t>(text: &'t str, mark: &str) -> Option<&'t str> {
    text.char_indices().find_map(|(at, _)| {
        after(&text[at..], mark)
            .filter(|rest| !(text[..at].ends_with('`') && rest.starts_with('`')))
    })
}

struct Mark<'t> {
    opens: bool,
    close: &'static str,
    /// What follows the mark.
    rest: &'t str,
    /// An object or an edit block stands before it.
    follows_answer: bool,
}

/// The first mark of reasoning that is not quoted.
fn first_mark(text: &str) -> Option<Mark<'_>> {
    let (mut in_fence, mut block_end, mut follows_answer) = (false, None, false);
    let (mut quoted_until, mut line_start) = (0, 0);
    for line in text.split_inclusive('\n') {
        let (start, trimmed) = (line_start, line.trim_start());
        line_start += line.len();
        match block_end {
            Some(end) if trimmed.starts_with(end) => block_end = None,
            Some(_) => {}
            None if trimmed.starts_with(EDIT_OPENS) => block_end = Some(EDIT_CLOSES),
            None if trimmed.starts_with("<hunk ") => block_end = Some("</hunk"),
            None => in_fence ^= is_fence(line),
        }
        follows_answer |= block_end.is_some();
        if in_fence || block_end.is_some() {
            continue;
        }
        for (column, _) in line.match_indices(['<', '{', '[', '◁', 'T', '.']) {
            let (at, rest) = (start + column, &text[start + column..]);
            if at < quoted_until || text[..at].ends_with('`') {
                continue;
            }
            if rest.starts_with('{') && opens_object(rest) {
                (quoted_until, follows_answer) = (at + valid_json_length(rest), true);
                continue;
            }
            // In mid-sentence, a tag is more likely talked about than opened.
            let may_open = rest.starts_with("<|")
                || line[..column].trim_ascii_end().ends_with(['>', '}'])
                || column == line.len() - trimmed.len();
            for (open, close) in WRAPPINGS {
                let opened = after(rest, open).filter(|_| may_open);
                if let Some(rest) = opened.or_else(|| after(rest, close)) {
                    return Some(Mark { opens: opened.is_some(), close, rest, follows_answer });
                }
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
    fn every_common_wrapping_is_dropped() {
        let draft = "{\"a\":1}\na.rs\n<<<<<<< SEARCH\nx\n=======\ny\n>>>>>>> REPLACE\nNo.";
        for wrapping in [
            "<|channel|>analysis<|message|>@<|end|><|start|>assistant<|channel|>final<|message|>answer<|return|>",
            "<|start|>assistant<|channel|>analysis<|message|>@<|end|><|channel|>final <|constrain|>json<|message|>answer",
            "@<|end|><|start|>assistant<|channel|>final<|message|>answer<|end|>\n",
            "analysis@assistantfinalanswer",
            "<|channel>thought\n@<channel|>answer",
            "[THINK]@[/THINK]answer",
            "◁think▷@◁/think▷answer",
            "<seed:think>@</seed:think>answer",
            "<THOUGHT>@</THOUGHT>answer",
            "Sure.\n<think>@</think>\n<think>@</think>\n<answer>answer</answer>",
            "<think>I end with `</think>`. @</think>answer",
            "<|begin_of_thought|>@<|end_of_thought|><|begin_of_solution|>answer<|end_of_solution|>",
            "<|START_THINKING|>@<|END_THINKING|><|START_RESPONSE|>answer<|END_RESPONSE|>",
            "Thinking...\n@\n...done thinking.answer",
            "Here is my thought process:\n@\nHere is my response:answer",
            "<analysis>@</analysis>answer",
            "```thinking\n@\n```\nanswer",
        ] {
            assert_eq!(
                without_reasoning(&wrapping.replace('@', draft)),
                Ok("answer"),
                "{wrapping}"
            );
        }
    }

    #[test]
    fn reasoning_after_part_of_an_answer_is_an_error() {
        for reply in [
            "{\"a\":1}\n<think>No.</think>{\"a\":2}",
            "a.rs\n<<<<<<< FILE\nx\n>>>>>>> END\n<think>No.</think>\nDELETE b.rs",
        ] {
            assert_eq!(without_reasoning(reply), Err(ReplyError::Ambiguous));
        }
    }

    #[test]
    fn a_quoted_tag_is_left_alone() {
        for reply in [
            r#"{"note":"strips </think> tags"}"#,
            r#"{"note":"cut off after </think> and"#,
            "It drops `</think>` twice.",
            "It reads <think> as text.",
            "analysis of the change: fine",
            "<hunk 1>\n</think>\n</hunk>\n",
            "a.rs\n```\nlet tag = \"</think>\";\n```\n",
            "a.rs\n<<<<<<< SEARCH\n</think>\n=======\n>>>>>>> REPLACE\n",
        ] {
            assert_eq!(without_reasoning(reply), Ok(reply));
        }
    }

    #[test]
    fn unclosed_reasoning_is_an_error() {
        for reply in
            ["<think>{\"a\":1}", "Hm.\n[THINK]{", "<|channel|>analysis<|message|>{}<|end|>"]
        {
            assert_eq!(without_reasoning(reply), Err(ReplyError::UnclosedReasoning));
        }
    }
}
