//! The flat keys of `models.yaml`, `[provider_][stage_]setting`, and the values that each takes.

use adl_dossier::Stage;
use serde_json::Value;
use strum::IntoEnumIterator;

use super::Provider::{self, Anthropic, Command, Groq, Openai};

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

    /// A stage's model is named by the stage alone: `review`, `anthropic_review`.
    pub fn key(&self, provider: Provider, stage: Option<Stage>) -> String {
        let prefix = (provider != Groq || !self.is_bare_for_groq).then(|| provider.to_string());
        let name = (stage.is_none() || self.name != MODEL.name).then(|| self.name.to_owned());
        let parts = [prefix, stage.map(|stage| stage.to_string()), name];
        parts.into_iter().flatten().collect::<Vec<_>>().join("_")
    }

    /// The variable that replaces this setting in every stage, such as `GROQ_MODEL`.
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
        let name = match Stage::iter().find_map(|stage| after(rest, &stage.to_string())) {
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
    /// What was expected, when `value` is not it.
    pub fn complaint(&self, value: &Value) -> Option<String> {
        let (fits, expected) = match self {
            Self::Name => {
                (value.as_str().is_some_and(|name| !name.trim().is_empty()), "a name".into())
            }
            Self::Count => (
                value.as_u64().is_some_and(|count| (1..=1_000_000_000).contains(&count)),
                "a whole number from 1 to 1000000000".into(),
            ),
            Self::Flag => (value.is_boolean(), "true or false".into()),
            Self::Temperature => (
                value.as_f64().is_some_and(|t| (0.0..=2.0).contains(&t)),
                "a number from 0 to 2".into(),
            ),
            Self::OneOf(words) => (
                value
                    .as_str()
                    .is_some_and(|given| words.iter().any(|word| word.eq_ignore_ascii_case(given))),
                format!("one of {}", words.join(", ")),
            ),
        };
        (!fits && !value.is_null()).then(|| format!("expected {expected}, found {value}"))
    }
}
