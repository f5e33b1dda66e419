//! The flat keys of `models.yaml`, `[provider_][task_]setting`, and the values that each takes.

use adl_dossier::Task;
use serde_json::Value;
use strum::IntoEnumIterator;

use super::Provider::{self, Anthropic, Command, Groq, Openai};
use crate::lenient::{complaint, flag, number};

pub(super) struct Setting {
    pub name: &'static str,
    providers: &'static [Provider],
    /// For Groq the key has no provider prefix.
    is_bare_for_groq: bool,
    pub takes: Takes,
}

pub(super) enum Takes {
    Name,
    Count,
    Flag,
    Temperature,
    OneOf(&'static [&'static str]),
}

const MOST_COUNT: u64 = 1_000_000_000;
const ALL: &[Provider] = &[Groq, Anthropic, Openai, Command];
const SERVERS: &[Provider] = &[Groq, Anthropic, Openai];
const CHAT: &[Provider] = &[Groq, Openai];

const fn bare(name: &'static str, providers: &'static [Provider], takes: Takes) -> Setting {
    Setting { name, providers, is_bare_for_groq: true, takes }
}

const fn prefixed(name: &'static str, providers: &'static [Provider], takes: Takes) -> Setting {
    Setting { name, providers, is_bare_for_groq: false, takes }
}

pub(super) const MODEL: Setting = bare("model", SERVERS, Takes::Name);
pub(super) const MAX_TOKENS: Setting = bare("max_tokens", ALL, Takes::Count);
pub(super) const MAX_INPUT_TOKENS: Setting = bare("max_input_tokens", ALL, Takes::Count);
pub(super) const TEMPERATURE: Setting = bare("temperature", CHAT, Takes::Temperature);
const GROQ_EFFORT: Setting =
    bare("reasoning_effort", &[Groq], Takes::OneOf(&["low", "medium", "high", "off"]));
const OPENAI_EFFORT: Setting = prefixed("reasoning_effort", &[Openai], Takes::Name);
const ANTHROPIC_EFFORT: Setting = prefixed(
    "effort",
    &[Anthropic],
    Takes::OneOf(&["low", "medium", "high", "xhigh", "max", "off"]),
);
const TOKENS_PER_MINUTE: Setting = prefixed("tokens_per_minute", &[Groq], Takes::Count);
const CONTEXT_TOKENS: Setting =
    prefixed("context_tokens", &[Anthropic, Openai, Command], Takes::Count);
pub(super) const MAX_DIFF_CHARS: Setting = prefixed("max_diff_chars", ALL, Takes::Count);
pub(super) const CONCURRENCY: Setting = prefixed("concurrency", ALL, Takes::Count);
pub(super) const DEADLINE_SECONDS: Setting = prefixed("deadline_seconds", ALL, Takes::Count);
pub(super) const STREAM: Setting = prefixed("stream", &[Anthropic, Openai], Takes::Flag);
pub(super) const JSON_SCHEMA: Setting = prefixed("json_schema", SERVERS, Takes::Flag);
pub(super) const MAX_TOKENS_FIELD: Setting =
    prefixed("max_tokens_field", CHAT, Takes::OneOf(&["max_tokens", "max_completion_tokens"]));

#[rustfmt::skip]
const SETTINGS: [Setting; 15] = [
    MODEL, MAX_TOKENS, MAX_INPUT_TOKENS, TEMPERATURE, GROQ_EFFORT, OPENAI_EFFORT, ANTHROPIC_EFFORT,
    TOKENS_PER_MINUTE, CONTEXT_TOKENS, MAX_DIFF_CHARS, CONCURRENCY, DEADLINE_SECONDS, STREAM,
    JSON_SCHEMA, MAX_TOKENS_FIELD,
];

impl Setting {
    pub fn effort(provider: Provider) -> Self {
        match provider {
            Anthropic => ANTHROPIC_EFFORT,
            Openai => OPENAI_EFFORT,
            Groq | Command => GROQ_EFFORT,
        }
    }

    /// The limit on a prompt and its reply together.
    pub fn window(provider: Provider) -> Self {
        if provider == Groq { TOKENS_PER_MINUTE } else { CONTEXT_TOKENS }
    }

    /// A task's model is named by the task alone: `review`, `anthropic_review`.
    pub fn key(&self, provider: Provider, task: Option<Task>) -> String {
        let prefix = (provider != Groq || !self.is_bare_for_groq).then(|| provider.to_string());
        let name = (task.is_none() || self.name != MODEL.name).then(|| self.name.to_owned());
        let parts = [prefix, task.map(|task| task.to_string()), name];
        parts.into_iter().flatten().collect::<Vec<_>>().join("_")
    }

    /// The variable that replaces this setting in every task, such as `GROQ_MODEL`.
    pub fn variable(&self, provider: Provider) -> Option<String> {
        let has_one = self.name == MODEL.name || self.name.ends_with("effort");
        (has_one && self.providers.contains(&provider))
            .then(|| format!("{provider}_{}", self.name).to_uppercase())
    }

    /// The provider and the setting that a key names.
    pub fn of_key(key: &str) -> Option<(Provider, Self)> {
        let named =
            Provider::iter().find_map(|provider| Some((provider, after(key, provider.into())?)));
        let (provider, rest) = named.unwrap_or((Groq, key));
        let name = match Task::iter().find_map(|task| after(rest, &task.to_string())) {
            Some("") => MODEL.name,
            Some(name) if name == MODEL.name => return None,
            name => name.unwrap_or(rest),
        };
        let setting =
            SETTINGS.into_iter().find(|s| s.name == name && s.providers.contains(&provider))?;
        let is_bare = provider == Groq && setting.is_bare_for_groq;
        (is_bare == named.is_none()).then_some((provider, setting))
    }
}

/// The words of `key` that follow its first, if that is `word`.
fn after<'a>(key: &'a str, word: &str) -> Option<&'a str> {
    let (first, rest) = key.split_once('_').unwrap_or((key, ""));
    (first == word).then_some(rest)
}

impl Takes {
    /// The value in its one spelling, or what was expected. `null` unsets a key.
    pub fn read(&self, value: &Value) -> Result<Value, String> {
        let word = value.as_str().map(str::trim).filter(|word| !word.is_empty());
        let (read, expected): (Option<Value>, String) = match self {
            _ if value.is_null() => return Ok(Value::Null),
            Self::Name => (word.map(Value::from), "a name".into()),
            Self::Count => {
                let count = number(value).and_then(|number| number.as_u64());
                let count = count.filter(|count| (1..=MOST_COUNT).contains(count));
                (count.map(Value::from), format!("a whole number from 1 to {MOST_COUNT}"))
            }
            Self::Flag => (flag(value).map(Value::from), "true or false".into()),
            Self::Temperature => {
                let degrees = number(value).and_then(|number| number.as_f64());
                let degrees = degrees.filter(|degrees| (0.0..=2.0).contains(degrees));
                (degrees.map(Value::from), "a number from 0 to 2".into())
            }
            Self::OneOf(words) => {
                let word = word.map(str::to_lowercase).filter(|word| words.contains(&&**word));
                (word.map(Value::from), format!("one of {}", words.join(", ")))
            }
        };
        read.ok_or_else(|| complaint(&expected, value))
    }
}
