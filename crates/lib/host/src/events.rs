//! Events on stderr: plain lines for people, one JSON object a line in CI or with `ADL_LOG=json`.
//! With `ADL_TRACE` they are also appended to that file as they happen.

use std::io::Write;
use std::sync::OnceLock;
use std::time::Duration;

use adl_text::escape;
use serde::{Deserialize, Serialize};
use serde_json::{Map, Value};

use crate::{in_workflow, is_on, now, run_id, variable};

static PROGRAM: OnceLock<String> = OnceLock::new();

/// Names the program in every event from now on.
pub fn set_program(name: &str) {
    PROGRAM.get_or_init(|| name.to_owned());
}

pub fn program() -> &'static str {
    PROGRAM.get().map_or("adl", String::as_str)
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Level {
    Info,
    Warn,
    Error,
}

#[derive(Clone, Debug, Serialize, Deserialize)]
#[must_use = "an event does nothing until it is emitted"]
pub struct Event {
    pub ts: jiff::Timestamp,
    pub run_id: Option<String>,
    pub stage: Option<String>,
    pub event: String,
    pub level: Level,
    pub duration_ms: Option<u64>,
    /// Always holds `tool`, and `message` when there is something to tell a person.
    pub meta: Map<String, Value>,
}

impl Event {
    /// Shown to machines only.
    pub fn info(name: &str) -> Self {
        let event = Self {
            ts: now(),
            run_id: run_id(),
            stage: variable("ADL_STAGE"),
            event: name.to_owned(),
            level: Level::Info,
            duration_ms: None,
            meta: Map::new(),
        };
        event.with("tool", program())
    }

    pub fn warn(name: &str, message: impl AsRef<str>) -> Self {
        Self { level: Level::Warn, ..Self::info(name) }.with("message", message.as_ref())
    }

    pub fn error(name: &str, message: impl AsRef<str>) -> Self {
        Self { level: Level::Error, ..Self::warn(name, message) }
    }

    pub fn with(mut self, key: &str, value: impl Serialize) -> Self {
        self.meta.insert(key.to_owned(), serde_json::to_value(value).unwrap_or_default());
        self
    }

    pub fn took(mut self, duration: Duration) -> Self {
        self.duration_ms = u64::try_from(duration.as_millis()).ok();
        self
    }

    pub fn text(&self, key: &str) -> &str {
        self.meta.get(key).and_then(Value::as_str).unwrap_or_default()
    }

    /// The line for a person, if the event has one.
    pub fn for_people(&self) -> Option<String> {
        let label = match self.level {
            Level::Info => return None,
            Level::Warn => "warning: ",
            Level::Error => "",
        };
        let line = format!("{}: {label}{}\n", self.text("tool"), self.text("message"));
        Some(escape::terminal(&adl_secrets::redact(&line)))
    }

    /// A log that cannot be written never fails the work.
    pub fn emit(self) {
        if let Some(path) = variable("ADL_TRACE") {
            let trace = std::fs::File::options().create(true).append(true).open(path);
            let _ = trace.and_then(|mut trace| trace.write_all(self.json().as_bytes()));
        }
        let as_json = match variable("ADL_LOG") {
            Some(format) => format.eq_ignore_ascii_case("json"),
            None => in_workflow() || is_on("CI"),
        };
        let mut text = if as_json { self.json() } else { self.for_people().unwrap_or_default() };
        if self.level == Level::Error && in_workflow() {
            let message = adl_secrets::redact(self.text("message"));
            text += &format!("::error::{}\n", escape::annotation(&message));
        }
        let _ = std::io::stderr().write_all(text.as_bytes());
    }

    fn json(&self) -> String {
        let json = serde_json::to_string(self).unwrap_or_default();
        escape::json_for_log(&adl_secrets::redact(&json)) + "\n"
    }
}
