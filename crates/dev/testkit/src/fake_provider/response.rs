//! What the server sends back.

use std::io::{self, Write};
use std::thread;
use std::time::Duration;

use serde_json::{Value, json};

use crate::fake_provider::{Request, shapes};
use crate::http;

#[derive(Debug, Clone)]
pub struct Response {
    pub(crate) status: u16,
    headers: Vec<(String, String)>,
    body: Body,
    never_ends: bool,
}

#[derive(Debug, Clone)]
enum Body {
    /// Rendered in the shape that the request asks for.
    Answer(String),
    Json(Value),
    Events(Vec<Value>),
}

impl Response {
    fn new(status: u16, body: Body) -> Self {
        Self { status, headers: Vec::new(), body, never_ends: false }
    }

    /// A complete answer from the model, with its usage.
    pub fn text(text: impl Into<String>) -> Self {
        Self::new(200, Body::Answer(text.into()))
    }

    /// Exactly this status and body.
    pub fn json(status: u16, body: Value) -> Self {
        Self::new(status, Body::Json(body))
    }

    /// An error whose `type` and `code` are both `code`.
    pub fn error(status: u16, code: &str, message: &str) -> Self {
        let error = json!({"type": code, "code": code, "message": message});
        Self::json(status, json!({"type": "error", "error": error}))
    }

    /// A 200 stream of exactly these events. A string is sent bare, as `[DONE]` is.
    pub fn events(events: impl Into<Vec<Value>>) -> Self {
        Self::new(200, Body::Events(events.into()))
    }

    pub fn header(mut self, name: &str, value: impl ToString) -> Self {
        self.headers.push((name.to_owned(), value.to_string()));
        self
    }

    /// After the body, sends keep-alive comments until the client hangs up.
    pub fn never_ending(self) -> Self {
        Self { never_ends: true, ..self }
    }

    pub(crate) fn write(self, request: &Request, mut stream: impl Write) -> io::Result<()> {
        let as_json = |body: Value| ("application/json", body.to_string());
        let as_stream =
            |events: Vec<Value>| ("text/event-stream", events.iter().map(event).collect());
        let (content_type, body) = match self.body {
            Body::Answer(text) if request.body["stream"] == true => {
                as_stream(shapes::streamed(request, &text))
            }
            Body::Answer(text) => as_json(shapes::whole(request, &text)),
            Body::Json(body) => as_json(body),
            Body::Events(events) => as_stream(events),
        };
        let mut response =
            http::Response::new(self.status, body.into()).with("content-type", content_type);
        for (name, value) in &self.headers {
            response = response.with(name, value);
        }
        if !self.never_ends {
            return response.write(stream);
        }
        response.write_unended(&mut stream)?;
        loop {
            thread::sleep(Duration::from_millis(100));
            stream.write_all(b": keep-alive\n\n")?;
        }
    }
}

fn event(data: &Value) -> String {
    match (data.as_str(), data["type"].as_str()) {
        (Some(bare), _) => format!("data: {bare}\n\n"),
        (None, Some(name)) => format!("event: {name}\ndata: {data}\n\n"),
        (None, None) => format!("data: {data}\n\n"),
    }
}
