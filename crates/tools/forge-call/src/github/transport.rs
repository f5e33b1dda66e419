//! Sends one request, waiting out rate limits and passing faults.

use std::fmt;
use std::thread::sleep;
use std::time::Duration;

use adl_dossier::Timestamp;
use adl_host::Event;
use adl_http::header::HeaderMap;
use adl_http::{Client, Method, Url, header_text};
use anyhow::{Context, Result, bail};
use serde::de::DeserializeOwned;
use serde_json::Value;

pub const ATTEMPTS: u32 = 4;
/// GitHub itself ends a request after ten seconds.
const TIMEOUT: Duration = Duration::from_secs(30);
const MOST_BYTES: u64 = 64 << 20;
/// A longer wait costs more runner time than starting again later.
const LONGEST_WAIT: Duration = Duration::from_secs(300);
/// GitHub asks for a second between writes when there are many.
const UNPACED_WRITES: u32 = 10;

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Effect {
    Read,
    /// Doing it twice is the same as doing it once.
    Set,
    /// Never sent again unless GitHub has said that it did nothing.
    Create,
}

pub struct Request {
    pub effect: Effect,
    pub method: Method,
    pub url: Url,
    pub body: Option<Value>,
    /// In place of the usual token.
    pub token: Option<String>,
}

pub struct Reply {
    pub status: u16,
    pub headers: HeaderMap,
    body: Value,
    /// The method and path, for messages.
    asked: String,
}

/// A [`Effect::Create`] that may or may not have happened.
#[derive(Debug)]
pub struct Unconfirmed(String);

impl fmt::Display for Unconfirmed {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&self.0)
    }
}

impl std::error::Error for Unconfirmed {}

pub struct Transport {
    client: Client,
    token: String,
    pub writes: u32,
}

impl Transport {
    pub fn new(url: &Url, token: String) -> Result<Self> {
        Ok(Self { client: adl_http::client(url)?, token, writes: 0 })
    }

    /// Any answer but a rate limit or a server error is the caller's to judge.
    pub fn send(&mut self, request: &Request) -> Result<Reply> {
        let asked = format!("{} {}", request.method, request.url.path());
        if request.effect != Effect::Read {
            self.writes += 1;
            if self.writes > UNPACED_WRITES {
                sleep(Duration::from_secs(1));
            }
        }
        let mut attempt = 0;
        loop {
            let (cause, limit) = match self.exchange(request, &asked) {
                Ok(reply) => match reply.rate_limit() {
                    None if reply.status < 500 => return Ok(reply),
                    limit => (reply.complaint(), limit),
                },
                Err(cause) => (format!("GitHub did not answer {asked}: {cause}"), None),
            };
            if limit.is_none() && request.effect == Effect::Create {
                return Err(Unconfirmed(cause).into());
            }
            let wait = limit.unwrap_or_else(|| adl_http::backoff(attempt));
            attempt += 1;
            if wait > LONGEST_WAIT {
                bail!("{cause}\n  help: run it again in {} minutes", wait.as_secs().div_ceil(60));
            } else if attempt == ATTEMPTS {
                bail!("{cause} (tried {ATTEMPTS} times)");
            }
            Event::warn("retry", format!("{cause}; waiting {:.0} s", wait.as_secs_f64().ceil()))
                .emit();
            sleep(wait);
        }
    }

    fn exchange(&self, request: &Request, asked: &str) -> Result<Reply, String> {
        let mut builder = self
            .client
            .request(request.method.clone(), request.url.clone())
            .bearer_auth(request.token.as_ref().unwrap_or(&self.token))
            .header("Accept", "application/vnd.github+json")
            .header("X-GitHub-Api-Version", "2022-11-28")
            .timeout(TIMEOUT);
        if let Some(body) = &request.body {
            builder = builder.header("Content-Type", "application/json").body(body.to_string());
        }
        let response = builder.send().map_err(adl_http::describe)?;
        let (status, headers) = (response.status().as_u16(), response.headers().clone());
        let bytes = adl_http::read_body(response, MOST_BYTES).map_err(|error| error.to_string())?;
        let body = serde_json::from_slice(&bytes).unwrap_or_default();
        Ok(Reply { status, headers, body, asked: asked.to_owned() })
    }
}

impl Reply {
    pub fn is_success(&self) -> bool {
        (200..300).contains(&self.status)
    }

    /// Whether GitHub's message holds these lower-case words.
    pub fn says(&self, words: &str) -> bool {
        self.message().to_lowercase().contains(words)
    }

    pub fn json<T: DeserializeOwned>(&self) -> Result<T> {
        self.check()?;
        T::deserialize(&self.body)
            .with_context(|| format!("cannot understand GitHub's answer to {}", self.asked))
    }

    pub fn check(&self) -> Result<()> {
        let help = match self.status {
            _ if self.is_success() => return Ok(()),
            401 => "the token is wrong or has expired; run `gh auth login`, or set GH_TOKEN",
            403 | 404 => "check the token's rights, or the job's `permissions`, with `adl doctor`",
            _ => bail!(self.complaint()),
        };
        bail!("{}\n  help: {help}", self.complaint())
    }

    fn errors(&self) -> impl Iterator<Item = &Value> {
        self.body["errors"].as_array().into_iter().flatten()
    }

    /// `errors` holds strings for a review, and objects elsewhere.
    pub fn message(&self) -> String {
        let details = self.errors().map(|error| [error, &error["message"], &error["code"]]);
        let details = details.filter_map(|forms| forms.into_iter().find_map(Value::as_str));
        let parts: Vec<_> = self.body["message"].as_str().into_iter().chain(details).collect();
        adl_text::escape::clip(&parts.join(": "), 500).into_owned()
    }

    fn complaint(&self) -> String {
        let complaint =
            format!("GitHub answered {} to {}: {}", self.status, self.asked, self.message());
        complaint.trim_end_matches([':', ' ']).to_owned()
    }

    /// How long to wait, if this is a primary or a secondary rate limit.
    fn rate_limit(&self) -> Option<Duration> {
        let is_spent = header_text(&self.headers, "x-ratelimit-remaining") == Some("0");
        let asked = adl_http::retry_after(&self.headers);
        let is_limited = match self.status {
            429 => true,
            403 => is_spent || asked.is_some() || self.says("rate limit"),
            _ => self.errors().any(|error| error["type"] == "RATE_LIMITED"),
        };
        let until_reset = || {
            let reset: i64 = header_text(&self.headers, "x-ratelimit-reset")?.parse().ok()?;
            let seconds = reset.saturating_sub(Timestamp::now().as_second()).max(0);
            is_spent.then(|| Duration::from_secs(seconds.unsigned_abs() + 1))
        };
        is_limited.then(|| asked.or_else(until_reset).unwrap_or(Duration::from_secs(60)))
    }
}
