//! The HTTP client, and the rules for waiting between attempts.

mod client;
mod retry;

pub use client::{client, describe, endpoint, read_body};
pub use reqwest::blocking::{Client, RequestBuilder, Response};
pub use reqwest::{Error, Method, StatusCode, Url, header};
pub use retry::{backoff, header_text, is_retryable, retry_after};
