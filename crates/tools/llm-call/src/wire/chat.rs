//! Chat completions, as Groq, OpenAI and the servers that imitate it speak them.

use adl_config::Model;
use adl_dossier::Transcript;
use serde::Deserialize;
use serde_json::{Value, json};

use super::errors::{ApiError, excerpt};
use super::{Progress, parse, schema};
use crate::completion::{Completion, Tokens};
use crate::failure::{Cause, Failure};

/// Optional fields are sent only when they are configured, since some models reject them.
pub(super) fn request(model: &Model, transcript: &Transcript) -> Value {
    let turns = transcript.messages().map(|(role, text)| (role.to_string(), text));
    let messages: Vec<Value> = [("system".to_owned(), transcript.prompt.system.as_str())]
        .into_iter()
        .chain(turns)
        .filter(|(_, content)| !content.is_empty())
        .map(|(role, content)| json!({"role": role, "content": content}))
        .collect();
    let mut body = json!({"model": model.name, "messages": messages});
    body[&model.max_tokens_field] = model.max_tokens.into();
    if let Some(temperature) = model.temperature {
        body["temperature"] = temperature.into();
    }
    if let Some(effort) = &model.effort {
        body["reasoning_effort"] = effort.as_str().into();
    }
    if let Some(schema) = transcript.prompt.schema.as_ref().filter(|_| model.json_schema) {
        let schema = json!({"name": "reply", "strict": true, "schema": schema::strict(schema)});
        body["response_format"] = json!({"type": "json_schema", "json_schema": schema});
    }
    if model.stream {
        body["stream"] = true.into();
        body["stream_options"] = json!({"include_usage": true});
    }
    body
}

/// A whole response, or one chunk of a stream.
#[derive(Deserialize)]
struct Body {
    model: Option<String>,
    choices: Option<Vec<Choice>>,
    usage: Option<Usage>,
    error: Option<ApiError>,
}

#[derive(Deserialize)]
struct Choice {
    message: Option<Message>,
    delta: Option<Message>,
    finish_reason: Option<String>,
    error: Option<ApiError>,
}

#[derive(Default, Deserialize)]
struct Message {
    content: Option<String>,
    refusal: Option<String>,
}

#[derive(Deserialize)]
struct Usage {
    prompt_tokens: Option<u64>,
    completion_tokens: Option<u64>,
    prompt_tokens_details: Option<PromptDetails>,
}

#[derive(Deserialize)]
struct PromptDetails {
    cached_tokens: Option<u64>,
}

pub(super) struct Shape;

impl super::Shape for Shape {
    fn read_whole(body: &[u8], completion: &mut Completion) -> Result<(), Failure> {
        let body: Body = parse(body)?;
        let has_choice = body.choices.as_ref().is_some_and(|choices| !choices.is_empty());
        take(body, completion)?;
        if has_choice {
            return Ok(());
        }
        Err(Failure::new(Cause::Unreadable, "the response has no choices[0].message.content"))
    }

    fn read_event(data: &[u8], completion: &mut Completion) -> Result<Progress, Failure> {
        if data == b"[DONE]" { Ok(Progress::Closed) } else { take(parse(data)?, completion) }
    }
}

fn take(body: Body, completion: &mut Completion) -> Result<Progress, Failure> {
    if let Some(usage) = body.usage {
        let cached = usage.prompt_tokens_details.and_then(|details| details.cached_tokens);
        completion.tokens = Some(Tokens {
            input: usage.prompt_tokens.unwrap_or(0),
            cache_read: cached.unwrap_or(0),
            cache_write: 0,
            output: usage.completion_tokens.unwrap_or(0),
        });
    }
    let choice = body.choices.into_iter().flatten().next();
    if let Some(error) = body.error.as_ref().or(choice.as_ref().and_then(|c| c.error.as_ref())) {
        return Err(error.inside_success());
    }
    let Some(choice) = choice else { return Ok(Progress::Answering) };
    completion.tokens.get_or_insert_default();
    completion.model = body.model.or(completion.model.take());
    let message = choice.message.or(choice.delta).unwrap_or_default();
    completion.text += message.content.as_deref().unwrap_or_default();
    if let Some(refusal) = message.refusal.filter(|refusal| !refusal.is_empty()) {
        completion.note_refusal(&excerpt(&refusal));
    }
    match choice.finish_reason.as_deref() {
        None | Some("") => return Ok(Progress::Answering),
        Some("length") => completion.note_cut_off(),
        Some("content_filter") => completion.note_refusal("content_filter"),
        Some("error") => {
            return Err(Failure::new(Cause::Unavailable, "the reply ended in an error"));
        }
        Some(_) => {}
    }
    Ok(Progress::Finished)
}
