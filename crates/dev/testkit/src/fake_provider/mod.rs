//! A model provider on the loopback interface, for tests and benchmarks.
//!
//! It answers `/v1/messages` in Anthropic's shape and any other path as chat completions,
//! streamed when the request asks for that.

mod groq_limits;
mod request;
mod response;
mod server;
mod shapes;

pub use groq_limits::groq_free_tier;
pub use request::Request;
pub use response::Response;
pub use server::FakeProvider;
