//! The JSON reader: what it returns stands in the reply as written, so nothing was repaired.

use adl_dossier::Span;
use adl_replies::{json_header, json_object, without_reasoning};

use super::{Target, saved_on_windows};

pub(super) const TARGET: Target = Target {
    name: "json-reply",
    seeds: &[
        r#"{"start":1,"end":2,"note":"é </think> \" }"}"#,
        "<think>{\"start\":9,\"end\":9}</think>It reads ${{ a }}.\n```json\n{\"start\":1,\"end\":2}\n```\n",
        r#"{"start": </think> {a: [1]} then {"start":1,"end":2}"#,
        "```json\n{\"start\":1,\"end\":2,\"a\":[{\"b\":null}]}\n```\nThat is {\"end\":2,\"start\":1,\"a\":[{\"b\":null}]}\n\
         `</think>`\na\n<<<<<<< SEARCH\n</think>\n>>>>>>> REPLACE\n",
    ],
    #[rustfmt::skip]
    tokens: &[
        "{", "}", "{}", "[", "]", "\"", "\\", "'", ":", ",", "<think>", "</think>", "<reasoning>", "```\n",
        "<<<<<<< SEARCH\n", "\"start\":3,",
    ],
    check,
};

fn check(input: &[u8]) -> bool {
    let reply = String::from_utf8_lossy(input);
    if let Ok(header) = json_header::<Span>(&reply) {
        assert!(reply.contains(header.rest));
    }
    let span = json_object::<Span>(&reply).ok();
    if let Some(saved) = saved_on_windows(input) {
        assert_eq!(json_object(&String::from_utf8_lossy(&saved)).ok(), span, "line ends matter");
    }
    let Some(span) = span else { return false };
    let answer = without_reasoning(&reply).expect("an answer was read");
    let read_at = |start| {
        serde_json::Deserializer::from_str(&answer[start..]).into_iter::<Span>().next()?.ok()
    };
    assert!(answer.match_indices('{').any(|(start, _)| read_at(start) == Some(span)));
    let rival = format!(r#"{reply} {{"start":{},"end":0}}"#, span.start ^ 1);
    assert!(json_object::<Span>(&rival).is_err(), "a second answer is overlooked");
    true
}
