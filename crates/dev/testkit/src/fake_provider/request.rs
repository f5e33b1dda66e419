//! A request as the server received it.

use std::collections::BTreeMap;
use std::io::{self, Read};
use std::time::Instant;

use adl_tokens::Tokenizer;
use serde_json::Value;

/// What a chat template adds around the messages.
const FRAMING_TOKENS: usize = 75;

#[derive(Debug, Clone)]
pub struct Request {
    /// The request target: a whole address when the server is used as a proxy.
    pub path: String,
    /// Names are in lower case.
    pub headers: BTreeMap<String, String>,
    pub body: Value,
    pub received: Instant,
}

impl Request {
    pub(crate) fn read(stream: impl Read) -> io::Result<Self> {
        let request = crate::http::Request::read(stream)?;
        let (body, headers) = (request.json(), request.headers.into_iter().collect());
        Ok(Self { path: request.path, headers, body, received: Instant::now() })
    }

    pub(crate) fn is_anthropic(&self) -> bool {
        self.path.ends_with("/messages")
    }

    pub fn system(&self) -> String {
        text_of(&self.body["system"]) + &self.messages_from("system")
    }

    pub fn user(&self) -> String {
        self.messages_from("user")
    }

    /// The o200k size of the prompt, with its schema and framing.
    pub fn prompt_tokens(&self) -> usize {
        let schema = self.body.pointer("/response_format/json_schema/schema").map(Value::to_string);
        let replies = self.messages_from("assistant");
        let texts = [self.system(), self.user(), replies, schema.unwrap_or_default()];
        FRAMING_TOKENS + texts.iter().map(|text| Tokenizer::O200k.count(text)).sum::<usize>()
    }

    /// The most tokens that the reply may have, under either of its names.
    pub fn output_cap(&self) -> usize {
        let cap = self.body["max_completion_tokens"].as_u64().or(self.body["max_tokens"].as_u64());
        cap.unwrap_or(0) as usize
    }

    fn messages_from(&self, role: &str) -> String {
        let messages = self.body["messages"].as_array().into_iter().flatten();
        messages.filter(|m| m["role"] == role).map(|m| text_of(&m["content"])).collect()
    }
}

fn text_of(content: &Value) -> String {
    match content {
        Value::Array(blocks) => blocks.iter().map(|block| text_of(&block["text"])).collect(),
        other => other.as_str().unwrap_or_default().to_owned(),
    }
}
