//! Talks to a provider over HTTP.

mod anthropic;
mod chat;
mod errors;
mod events;
mod schema;

use std::io::{self, BufRead, BufReader, Read};
use std::time::Duration;

use adl_config::{Model, Provider};
use adl_dossier::Transcript;
use adl_http::header::{CONTENT_TYPE, HeaderMap, HeaderName, HeaderValue};
use adl_http::{Client, Response, Url};
use anyhow::{Result, anyhow};
use serde::de::DeserializeOwned;

use crate::completion::Completion;
use crate::failure::{Cause, Failure};

/// The most that is read of one response, stream framing included.
const MAX_RESPONSE_BYTES: u64 = 64 << 20;

/// One provider's endpoint, with the key that belongs to it.
pub(crate) struct Server {
    client: Client,
    url: Url,
    headers: HeaderMap,
    key: Option<String>,
    /// Anthropic's own endpoint can hand a refused request to another model; gateways cannot.
    server_side_fallback: bool,
}

impl Server {
    pub fn new(provider: Provider) -> Result<Self> {
        let (variable, default, path) = match provider {
            Provider::Groq => {
                ("GROQ_API_URL", "https://api.groq.com/openai/v1", "/chat/completions")
            }
            Provider::Anthropic => {
                ("ANTHROPIC_API_URL", "https://api.anthropic.com/v1", "/messages")
            }
            _ => ("OPENAI_BASE_URL", "https://api.openai.com/v1", "/chat/completions"),
        };
        let chosen = adl_host::variable(variable);
        let mut url = adl_http::endpoint(variable, chosen.as_deref().unwrap_or(default))?;
        url.set_path(&full_path(url.path(), path));
        let server_side_fallback = provider == Provider::Anthropic && chosen.is_none();

        let key = adl_host::variable(provider.credential());
        let mut pairs = match provider {
            Provider::Anthropic => anthropic::headers(key.clone(), server_side_fallback),
            _ => Vec::from_iter(key.as_ref().map(|key| ("authorization", format!("Bearer {key}")))),
        };
        pairs.push(("content-type", "application/json".into()));
        let mut headers = HeaderMap::new();
        for (name, value) in pairs {
            let value = HeaderValue::try_from(value).map_err(|_| {
                anyhow!("{} holds a line break or a control character", provider.credential())
            })?;
            headers.insert(HeaderName::from_static(name), value);
        }
        Ok(Self { client: adl_http::client(&url)?, url, headers, key, server_side_fallback })
    }

    /// Makes one request. What arrived before a failure stays in `completion`, to be billed.
    pub fn complete(
        &self,
        model: &Model,
        transcript: &Transcript,
        timeout: Duration,
        completion: &mut Completion,
        on_headers: impl FnOnce(&HeaderMap),
    ) -> Result<(), Failure> {
        let result = self.exchange(model, transcript, timeout, completion, on_headers);
        // Servers do echo a key. A stand-in such as `anything` is also an ordinary word in a reply.
        let Some(key) = self.key.as_deref().filter(|key| key.len() >= 8) else { return result };
        let hide = |text: &str| text.replace(key, adl_secrets::REDACTED);
        if adl_secrets::could_be_secret(key) {
            completion.text = hide(&completion.text);
        }
        result.map_err(|failure| Failure { message: hide(&failure.message), ..failure })
    }

    fn exchange(
        &self,
        model: &Model,
        transcript: &Transcript,
        timeout: Duration,
        completion: &mut Completion,
        on_headers: impl FnOnce(&HeaderMap),
    ) -> Result<(), Failure> {
        let body = match model.provider {
            Provider::Anthropic => anthropic::request(model, transcript, self.server_side_fallback),
            _ => chat::request(model, transcript),
        };
        let request = self.client.post(self.url.clone()).headers(self.headers.clone());
        let sent = request.body(body.to_string()).timeout(timeout).send();
        let response = sent.map_err(|error| self.unreachable(error))?;
        on_headers(response.headers());
        if !response.status().is_success() {
            return Err(errors::of_response(response));
        }
        match model.provider {
            Provider::Anthropic => read::<anthropic::Shape>(response, completion),
            _ => read::<chat::Shape>(response, completion),
        }
    }

    fn unreachable(&self, error: adl_http::Error) -> Failure {
        if error.is_timeout() && !error.is_connect() {
            return Failure::new(Cause::TimedOut, "timed out: no reply came before the deadline");
        }
        let origin = self.url.origin().ascii_serialization();
        Failure::new(
            Cause::Unavailable,
            format!("cannot reach {origin}: {}", adl_http::describe(error)),
        )
    }
}

/// People give the whole address as often as its base, so take either.
fn full_path(given: &str, ending: &str) -> String {
    match given.trim_end_matches('/') {
        "" => format!("/v1{ending}"),
        whole if whole.ends_with(ending) => whole.to_owned(),
        base => format!("{base}{ending}"),
    }
}

/// How one wire format's answers are read.
trait Shape {
    fn read_whole(body: &[u8], completion: &mut Completion) -> Result<(), Failure>;

    fn read_event(data: &[u8], completion: &mut Completion) -> Result<Progress, Failure>;
}

#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum Progress {
    Answering,
    /// The text is whole, but usage may follow.
    Finished,
    Closed,
}

fn read<S: Shape>(response: Response, completion: &mut Completion) -> Result<(), Failure> {
    let content_type = adl_http::header_text(response.headers(), CONTENT_TYPE.as_str());
    if content_type.is_some_and(|kind| kind.starts_with("text/event-stream")) {
        return read_stream::<S>(BufReader::new(response.take(MAX_RESPONSE_BYTES)), completion);
    }
    let body = adl_http::read_body(response, MAX_RESPONSE_BYTES).map_err(broken_off)?;
    S::read_whole(&body, completion)
}

fn read_stream<S: Shape>(
    mut body: impl BufRead,
    completion: &mut Completion,
) -> Result<(), Failure> {
    let mut progress = Progress::Answering;
    while progress != Progress::Closed {
        match events::next_data(&mut body).map_err(broken_off)? {
            Some(data) => progress = progress.max(S::read_event(&data, completion)?),
            None if progress == Progress::Finished => break,
            None => {
                return Err(Failure::new(
                    Cause::Unavailable,
                    "the stream ended before the reply did",
                ));
            }
        }
    }
    Ok(())
}

fn broken_off(error: io::Error) -> Failure {
    let transport = error.get_ref().and_then(|inner| inner.downcast_ref::<adl_http::Error>());
    if transport.is_some_and(adl_http::Error::is_timeout) {
        return Failure::new(
            Cause::TimedOut,
            "timed out: the reply did not end before the deadline",
        );
    }
    Failure::new(Cause::Unavailable, format!("the reply broke off: {error}"))
}

fn parse<T: DeserializeOwned>(json: &[u8]) -> Result<T, Failure> {
    serde_json::from_slice(json).map_err(|error| {
        let start = errors::excerpt(&String::from_utf8_lossy(json));
        Failure::new(Cause::Unreadable, format!("the response cannot be read ({error}): {start}"))
    })
}
