//! What `llm-call` says on stderr and in the trace.

use std::time::Duration;

use adl_config::{Model, Provider, Yielded};
use adl_dossier::Call;
use adl_host::Event;

use crate::failure::Failure;

/// A person is told of a longer wait, so that it is not taken for a hang.
const NOTICEABLE: Duration = Duration::from_secs(10);

pub(crate) fn request(model: &Model, input_tokens: u64) {
    let event = Event::info("llm_request").with("provider", model.provider.to_string());
    event.with("model", &model.name).with("input_tokens", input_tokens).emit();
}

pub(crate) fn response(call: &Call) {
    let event =
        Event::info("llm_response").with("provider", &call.provider).with("model", &call.model);
    event
        .with("usage", call.usage)
        .with("error", &call.error)
        .took(Duration::from_millis(call.ms))
        .emit();
}

pub(crate) fn retry(model: &Model, failure: &Failure, wait: Duration) {
    let event =
        Event::warn("llm_retry", format!("{}: {}; trying again", model.provider, failure.message));
    event.with("cause", failure.cause.to_string()).with("wait_ms", wait.as_millis() as u64).emit();
}

pub(crate) fn pause(model: &Model, wait: Duration) {
    if wait >= NOTICEABLE {
        let message = format!("waiting {} s for {}'s rate limit", wait.as_secs(), model.provider);
        Event::warn("llm_wait", message).emit();
    }
}

pub(crate) fn fallback(from: Provider, to: Provider, failure: &Failure) {
    let message = format!("{from}: {}; falling back to {to}", failure.message);
    let event = if failure.cause.is_misconfiguration() {
        Event::error("llm_fallback", message)
    } else {
        Event::warn("llm_fallback", message)
    };
    event
        .with("from", from.to_string())
        .with("to", to.to_string())
        .with("cause", failure.cause.to_string())
        .emit();
}

pub(crate) fn yielded(Yielded { variable, provider }: &Yielded, to: Provider) {
    let message =
        format!("{variable} is {provider}, but {} is not set; using {to}", provider.credential());
    Event::warn("provider_config_fallback", message).with("variable", variable).emit();
}

pub(crate) fn deferred(reason: &str) {
    Event::warn("llm_deferred", reason).emit();
}
