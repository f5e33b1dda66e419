//! Classifies a provider's errors by their status and codes. Their wording is only passed on.

use adl_http::Response;
use serde::Deserialize;

use crate::failure::{Cause, Failure};

const MAX_ERROR_BYTES: u64 = 1 << 20;
const EXCERPT_CHARS: usize = 400;

#[derive(Debug, Deserialize)]
#[serde(untagged)]
pub(super) enum ApiError {
    Text(String),
    Fields {
        message: Option<String>,
        #[serde(rename = "type")]
        kind: Option<String>,
        code: Option<Code>,
    },
}

#[derive(Debug, Deserialize)]
#[serde(untagged)]
pub(super) enum Code {
    Name(String),
    Number(i64),
}

impl ApiError {
    /// The failure for an error that came inside a 200.
    pub(super) fn inside_success(&self) -> Failure {
        let cause = self.named_cause().unwrap_or(match self {
            Self::Fields { code: Some(Code::Number(status @ 400..600)), .. } => {
                of_status(*status as u16)
            }
            _ => Cause::Unavailable,
        });
        Failure::new(cause, format!("an error inside HTTP 200: {}", self.describe()))
    }

    fn names(&self) -> Vec<&str> {
        let Self::Fields { kind, code, .. } = self else { return Vec::new() };
        let code = match code {
            Some(Code::Name(name)) => Some(name.as_str()),
            _ => None,
        };
        code.into_iter().chain(kind.as_deref()).collect()
    }

    fn named_cause(&self) -> Option<Cause> {
        self.names().into_iter().find_map(|name| match name {
            "insufficient_quota" | "billing_error" => Some(Cause::OutOfCredit),
            "json_validate_failed" => Some(Cause::BadGeneration),
            "request_too_large" | "context_length_exceeded" | "exceed_context_size_error" => {
                Some(Cause::TooLarge)
            }
            "rate_limit_error" | "rate_limit_exceeded" => Some(Cause::RateLimited),
            "authentication_error" | "permission_error" | "invalid_api_key" => {
                Some(Cause::Unauthorized)
            }
            "invalid_request_error" | "not_found_error" => Some(Cause::BadRequest),
            _ => None,
        })
    }

    fn describe(&self) -> String {
        let message = match self {
            Self::Text(text) => text,
            Self::Fields { message, .. } => message.as_deref().unwrap_or_default(),
        };
        match self.names().first() {
            Some(name) => excerpt(&format!("{message} ({name})")),
            None => excerpt(message),
        }
    }
}

pub(super) fn of_response(response: Response) -> Failure {
    #[derive(Deserialize)]
    struct Body {
        error: ApiError,
    }

    let (status, headers) = (response.status(), response.headers().clone());
    // The status alone is enough to act on when the body cannot be read.
    let body = adl_http::read_body(response, MAX_ERROR_BYTES).unwrap_or_default();
    let error = match serde_json::from_slice(&body) {
        Ok(Body { error }) => error,
        Err(_) if status.is_redirection() => ApiError::Text("a redirect, not followed".into()),
        Err(_) => ApiError::Text(String::from_utf8_lossy(&body).into_owned()),
    };
    // Only these names say more than a status does: Groq's 413 calls itself a rate limit.
    let cause = match error.named_cause() {
        Some(cause @ (Cause::OutOfCredit | Cause::BadGeneration | Cause::TooLarge)) => cause,
        _ => of_status(status.as_u16()),
    };
    let retryable = match cause {
        Cause::OutOfCredit | Cause::TooLarge => false,
        Cause::BadGeneration => true,
        _ => adl_http::is_retryable(status, &headers),
    };
    let message = format!("HTTP {}: {}", status.as_u16(), error.describe());
    Failure { retryable, wait: adl_http::retry_after(&headers), ..Failure::new(cause, message) }
}

fn of_status(status: u16) -> Cause {
    match status {
        401 | 403 => Cause::Unauthorized,
        402 => Cause::OutOfCredit,
        413 => Cause::TooLarge,
        429 => Cause::RateLimited,
        408 | 409 | 500.. => Cause::Unavailable,
        _ => Cause::BadRequest,
    }
}

/// The start of a server's text on one line. A key that it echoes goes before the cut can split it.
pub(crate) fn excerpt(text: &str) -> String {
    let redacted = adl_secrets::redact(text);
    let words: Vec<&str> = redacted.split_whitespace().take(EXCERPT_CHARS).collect();
    words.join(" ").chars().take(EXCERPT_CHARS).collect()
}
