//! Anthropic's Messages API.

use adl_config::Model;
use adl_dossier::{Role, Transcript};
use serde::Deserialize;
use serde_json::{Value, json};

use super::errors::{ApiError, excerpt};
use super::{Progress, parse, schema};
use crate::completion::{Completion, Tokens};
use crate::failure::{Cause, Failure};

/// Above this output cap a reply may take longer than an idle connection lasts.
const LONGEST_UNSTREAMED: u64 = 21_333;

pub(super) fn headers(
    key: Option<String>,
    server_side_fallback: bool,
) -> Vec<(&'static str, String)> {
    let mut headers = vec![("anthropic-version", "2026-10-21".to_owned())];
    headers.extend(key.map(|key| ("x-api-key", key)));
    if server_side_fallback {
        headers.push(("anthropic-beta", "server-side-fallback-2026-07-01".to_owned()));
    }
    headers
}

pub(super) fn request(model: &Model, transcript: &Transcript, server_side_fallback: bool) -> Value {
    let mut body = json!({"model": model.name, "max_tokens": model.max_tokens});
    // The system prompt is the text that every call of a stage shares.
    let cache = json!({"type": "ephemeral"});
    if !transcript.prompt.system.is_empty() {
        body["system"] =
            json!([{"type": "text", "text": transcript.prompt.system, "cache_control": cache}]);
    }
    let message = |(role, text): (Role, &str)| json!({"role": role.to_string(), "content": text});
    body["messages"] = transcript.messages().map(message).collect();
    // Writing to the cache costs more than plain input, so only where another turn is likely.
    let Transcript { prompt, earlier } = transcript;
    if !earlier.is_empty() || model.task.writes_patch() {
        body["messages"][2 * earlier.len()]["content"] =
            json!([{"type": "text", "text": prompt.user, "cache_control": cache}]);
    }
    if let Some(effort) = &model.effort {
        body["output_config"]["effort"] = effort.as_str().into();
    }
    if let Some(schema) = transcript.prompt.schema.as_ref().filter(|_| model.json_schema) {
        body["output_config"]["format"] =
            json!({"type": "json_schema", "schema": schema::strict(schema)});
    }
    if model.stream || model.max_tokens > LONGEST_UNSTREAMED {
        body["stream"] = true.into();
    }
    if server_side_fallback {
        body["fallbacks"] = "default".into();
    }
    body
}

/// A whole response, the message that opens a stream, or the delta that ends one.
#[derive(Deserialize)]
struct Message {
    model: Option<String>,
    content: Option<Vec<Block>>,
    stop_reason: Option<String>,
    stop_details: Option<StopDetails>,
    usage: Option<Usage>,
    error: Option<ApiError>,
}

#[derive(Deserialize)]
#[serde(tag = "type", rename_all = "snake_case")]
enum Block {
    #[serde(alias = "text_delta")]
    Text { text: String },
    /// The model before this declined, and another carries on from the text so far.
    Fallback { to: Successor },
    #[serde(other)]
    Other,
}

#[derive(Deserialize)]
struct Successor {
    model: String,
}

#[derive(Deserialize)]
struct StopDetails {
    category: Option<String>,
}

#[derive(Deserialize)]
struct Usage {
    input_tokens: Option<u64>,
    cache_creation_input_tokens: Option<u64>,
    cache_read_input_tokens: Option<u64>,
    output_tokens: Option<u64>,
    /// Each attempt of a server-side fallback. The counts above cover the last one alone.
    iterations: Option<Vec<Usage>>,
}

impl Usage {
    /// A stream's counts are running totals, and a later event may leave some out.
    fn update(&self, known: Tokens) -> Tokens {
        let attempts = self.iterations.iter().flatten();
        let attempts = attempts.map(|attempt| attempt.update(Tokens::default()));
        attempts.reduce(Tokens::plus).unwrap_or_else(|| {
            let fresh = self.input_tokens.unwrap_or(known.fresh());
            let cache_read = self.cache_read_input_tokens.unwrap_or(known.cache_read);
            let cache_write = self.cache_creation_input_tokens.unwrap_or(known.cache_write);
            let input = fresh.saturating_add(cache_read).saturating_add(cache_write);
            let output = self.output_tokens.unwrap_or(known.output);
            Tokens { input, cache_read, cache_write, output }
        })
    }
}

#[derive(Deserialize)]
#[serde(tag = "type", rename_all = "snake_case")]
enum Event {
    MessageStart {
        message: Message,
    },
    ContentBlockStart {
        content_block: Block,
    },
    ContentBlockDelta {
        delta: Block,
    },
    MessageDelta {
        delta: Message,
        usage: Option<Usage>,
    },
    MessageStop,
    Error {
        error: ApiError,
    },
    #[serde(other)]
    Other,
}

pub(super) struct Shape;

impl super::Shape for Shape {
    fn read_whole(body: &[u8], completion: &mut Completion) -> Result<(), Failure> {
        let message: Message = parse(body)?;
        if message.content.is_none() && message.error.is_none() {
            return Err(Failure::new(Cause::Unreadable, "the response has no content[].text"));
        }
        take(message, completion)
    }

    fn read_event(data: &[u8], completion: &mut Completion) -> Result<Progress, Failure> {
        match parse(data)? {
            Event::MessageStart { message } => take(message, completion)?,
            Event::ContentBlockStart { content_block: block }
            | Event::ContentBlockDelta { delta: block } => take_block(block, completion),
            Event::MessageDelta { delta, usage } => take(Message { usage, ..delta }, completion)?,
            Event::MessageStop => return Ok(Progress::Closed),
            Event::Error { error } => return Err(error.inside_success()),
            Event::Other => {}
        }
        Ok(Progress::Answering)
    }
}

fn take(message: Message, completion: &mut Completion) -> Result<(), Failure> {
    if let Some(error) = message.error {
        return Err(error.inside_success());
    }
    let known = completion.tokens.unwrap_or_default();
    completion.tokens = Some(message.usage.map_or(known, |usage| usage.update(known)));
    completion.model = message.model.or(completion.model.take());
    for block in message.content.into_iter().flatten() {
        take_block(block, completion);
    }
    let flaw = |cause, message: &str| Some(Failure::new(cause, message));
    match message.stop_reason.as_deref() {
        None | Some("end_turn" | "stop_sequence") => {}
        Some("max_tokens" | "model_context_window_exceeded") => completion.note_cut_off(),
        Some("refusal") => {
            let category = message.stop_details.and_then(|details| details.category);
            let category = excerpt(category.as_deref().unwrap_or("none"));
            completion.note_refusal(&format!("stop_reason refusal, category {category}"));
        }
        Some(reason @ "schema_enforcement_failed") => {
            completion.flaw = flaw(Cause::BadGeneration, reason)
        }
        Some(reason) => {
            let message =
                format!("the reply did not end normally: stop_reason {}", excerpt(reason));
            completion.flaw = flaw(Cause::Unreadable, &message);
        }
    }
    Ok(())
}

fn take_block(block: Block, completion: &mut Completion) {
    match block {
        Block::Text { text } => completion.text += &text,
        Block::Fallback { to } => completion.model = Some(to.model),
        Block::Other => {}
    }
}

#[cfg(test)]
mod tests {
    use adl_config::{Config, Models, Provider};
    use adl_dossier::Task;

    use super::*;

    #[test]
    fn a_server_side_fallback_is_asked_for_in_the_body_and_a_header_or_in_neither() {
        let models: Models = Config::default().load().unwrap();
        let model = models.model(Provider::Anthropic, Task::Review).unwrap();
        for wanted in [true, false] {
            let in_body = request(&model, &Transcript::default(), wanted)["fallbacks"] == "default";
            let in_header = headers(None, wanted).iter().any(|(name, _)| *name == "anthropic-beta");
            assert_eq!((in_body, in_header), (wanted, wanted));
        }
    }
}
