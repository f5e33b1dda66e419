//! `models.yaml`: which model each task asks, and within what limits.

mod keys;
mod route;

use std::time::Duration;

use adl_dossier::Task;
use anyhow::{Result, bail};
use indexmap::IndexMap;
use serde::Deserialize;
use serde_json::Value;
use strum::IntoEnumIterator;

use super::require;
use crate::{ConfigFile, Invalid};
use keys::Setting;
pub use route::{Provider, Route, Yielded};

/// Looks up a variable that is set and not blank.
type Environment<'a> = &'a dyn Fn(&str) -> Option<String>;

/// Room for what a provider's chat template adds to a prompt.
const FRAMING_TOKENS: u64 = 150;
/// These cannot turn thinking off, and think harder when no effort is sent.
const ALWAYS_THINKING: [&str; 2] = ["claude-opus-5-", "claude-sonnet-5-"];

#[derive(Clone, Debug, Deserialize)]
pub struct Models {
    pub max_cost_usd: f64,
    pub retries: u8,
    pub review_max_parts: u8,
    pub autofix_diff_ratio: f64,
    pub autofix_feedback_ratio: f64,
    #[serde(flatten)]
    settings: IndexMap<String, Value>,
}

/// One provider's settings for one task.
#[derive(Clone, Debug)]
pub struct Model {
    pub provider: Provider,
    pub task: Task,
    pub name: String,
    pub max_tokens: u64,
    /// The name under which chat completions take `max_tokens`.
    pub max_tokens_field: String,
    pub max_diff_chars: Option<u64>,
    pub temperature: Option<f64>,
    pub effort: Option<String>,
    pub json_schema: bool,
    pub stream: bool,
    pub concurrency: usize,
    /// For one prompt, with its retries and waits.
    pub deadline: Duration,
    /// A variable that has to be set before the provider can be called, and is not.
    missing: Option<&'static str>,
    max_input_tokens: Option<u64>,
    window: Option<u64>,
}

impl Model {
    pub fn missing_variable(&self) -> Option<&'static str> {
        self.missing
    }

    /// The most tokens that a prompt may have when its reply schema has `schema_tokens`.
    pub fn input_budget(&self, schema_tokens: u64) -> u64 {
        let taken = self.beside_prompt(schema_tokens);
        let left = self.window.map_or(u64::from(u32::MAX), |window| window.saturating_sub(taken));
        self.max_input_tokens.unwrap_or(left)
    }

    /// What a request takes of a limit beside its prompt: the output cap, the framing and the schema.
    pub fn beside_prompt(&self, schema_tokens: u64) -> u64 {
        self.max_tokens + FRAMING_TOKENS + if self.json_schema { schema_tokens } else { 0 }
    }

    /// The keys that set [`Self::input_budget`], for a message.
    pub fn input_budget_keys(&self) -> String {
        if self.max_input_tokens.is_some() {
            return keys::MAX_INPUT_TOKENS.key(self.provider, Some(self.task));
        }
        format!(
            "{} less {}",
            Setting::window(self.provider).key(self.provider, None),
            self.max_tokens_key()
        )
    }

    pub fn max_tokens_key(&self) -> String {
        keys::MAX_TOKENS.key(self.provider, Some(self.task))
    }
}

impl Models {
    /// Needs no key, so that a prompt can be fitted where none is set.
    pub fn route(&self, task: Task) -> Result<Route> {
        self.route_in(task, &adl_host::variable)
    }

    /// A provider's settings whether or not it is the one in use.
    pub fn model(&self, provider: Provider, task: Task) -> Result<Model> {
        self.model_in(provider, task, &adl_host::variable)
    }

    fn route_in(&self, task: Task, env: Environment) -> Result<Route> {
        let (primary, fallback, yielded) = route::choose(task, env)?;
        let model = |provider| self.model_in(provider, task, env);
        Ok(Route { primary: model(primary)?, fallback: fallback.map(model).transpose()?, yielded })
    }

    /// A setting's value, and the variable or key that it is from.
    fn find(
        &self,
        setting: &Setting,
        provider: Provider,
        task: Task,
        env: Environment,
    ) -> Result<(Value, String)> {
        let from_variable = setting.variable(provider).and_then(|name| Some((env(&name)?, name)));
        let tasks = [task].into_iter().chain(task.settings_from()).map(Some).chain([None]);
        let mut keys = tasks.map(|task| setting.key(provider, task));
        let set = |key: String| {
            Some((self.settings.get(&key).filter(|value| !value.is_null())?.clone(), key))
        };
        let found = from_variable.map(|(text, name)| (text.into(), name));
        let (value, source) = found.or_else(|| keys.find_map(set)).unwrap_or_default();
        match setting.takes.read(&value) {
            Ok(value) => Ok((value, source)),
            Err(complaint) => bail!("{source}: {complaint}"),
        }
    }

    fn model_in(&self, provider: Provider, task: Task, env: Environment) -> Result<Model> {
        let get =
            |setting: Setting| self.find(&setting, provider, task, env).map(|(value, _)| value);
        let name = get(keys::MODEL)?.as_str().map(str::to_owned);
        let (effort, effort_source) = self.find(&Setting::effort(provider), provider, task, env)?;
        let effort = effort.as_str().map(str::to_lowercase);
        let is_one_of = |families: &[&str]| {
            name.as_deref()
                .is_some_and(|name| families.iter().any(|family| name.starts_with(family)))
        };
        let always_thinks = provider == Provider::Anthropic && is_one_of(&ALWAYS_THINKING);
        if always_thinks && effort.as_deref() == Some("off") {
            let name = name.unwrap_or_default();
            bail!(
                "{effort_source} is `off`, but {name} cannot turn thinking off\n  help: use `low`"
            );
        }
        let own_server = provider == Provider::Openai
            && env("OPENAI_BASE_URL").is_some_and(|url| !url.contains("//api.openai.com"));
        let missing = match provider {
            Provider::Openai if name.is_none() => Some("OPENAI_MODEL"),
            _ if !own_server && env(provider.credential()).is_none() => Some(provider.credential()),
            _ => None,
        };
        // OpenAI's reasoning models reject the old name, and Ollama knows no other.
        let is_reasoning_model = is_one_of(&["gpt-5", "o1", "o3", "o4"]);
        let usual_field =
            if own_server && !is_reasoning_model { "max_tokens" } else { "max_completion_tokens" };
        Ok(Model {
            provider,
            task,
            name: name.unwrap_or_else(|| provider.to_string()),
            max_tokens: get(keys::MAX_TOKENS)?.as_u64().unwrap_or(4096),
            max_tokens_field: get(keys::MAX_TOKENS_FIELD)?
                .as_str()
                .unwrap_or(usual_field)
                .to_owned(),
            max_diff_chars: get(keys::MAX_DIFF_CHARS)?.as_u64(),
            temperature: get(keys::TEMPERATURE)?.as_f64(),
            effort: effort.filter(|effort| effort != "off"),
            json_schema: get(keys::JSON_SCHEMA)?.as_bool().unwrap_or(provider != Provider::Command),
            stream: get(keys::STREAM)?.as_bool().unwrap_or(false),
            concurrency: get(keys::CONCURRENCY)?.as_u64().unwrap_or(1) as usize,
            deadline: Duration::from_secs(get(keys::DEADLINE_SECONDS)?.as_u64().unwrap_or(600)),
            missing,
            max_input_tokens: get(keys::MAX_INPUT_TOKENS)?.as_u64(),
            window: get(Setting::window(provider))?.as_u64(),
        })
    }
}

impl ConfigFile for Models {
    const NAME: &'static str = "models.yaml";
    const DEFAULTS: &'static str = include_str!("../../../defaults/models.yaml");

    fn check(&self) -> Result<(), Invalid> {
        let (diff, feedback) = (self.autofix_diff_ratio, self.autofix_feedback_ratio);
        let rules = [
            ("max_cost_usd", self.max_cost_usd >= 0.0, "cannot be negative"),
            ("review_max_parts", self.review_max_parts >= 1, "must be at least 1"),
            ("autofix_diff_ratio", (0.0..1.0).contains(&diff), "must be from 0 to below 1"),
            (
                "autofix_feedback_ratio",
                feedback >= 0.0 && diff + feedback < 1.0,
                "must, with autofix_diff_ratio, be from 0 to below 1",
            ),
        ];
        rules.into_iter().try_for_each(|(key, holds, message)| require(holds, key, message))?;
        let invalid = |(key, value): (&String, &Value)| {
            let message = match Setting::of_key(key) {
                Some((_, setting)) => setting.takes.read(value).err()?,
                None => format!("unknown key `{key}`"),
            };
            Some(Invalid { key: key.clone(), message })
        };
        self.settings.iter().find_map(invalid).map_or(Ok(()), Err)
    }

    fn overrides() -> Vec<(String, String)> {
        let mut overrides = Vec::new();
        for provider in Provider::iter() {
            for setting in [keys::MODEL, Setting::effort(provider)] {
                let Some(variable) = setting.variable(provider) else { continue };
                let tasks = Task::iter().map(Some).chain([None]);
                overrides.extend(tasks.map(|task| (setting.key(provider, task), variable.clone())));
            }
        }
        overrides
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::Config;

    fn route(yaml: &str, task: Task, variables: &str) -> Result<Route> {
        let env = |name: &str| {
            variables
                .split(' ')
                .find_map(|pair| Some(pair.strip_prefix(name)?.strip_prefix('=')?.to_owned()))
        };
        Config::of_files([("models.yaml", yaml)]).load::<Models>()?.route_in(task, &env)
    }

    #[test]
    fn code_goes_only_to_providers_that_were_chosen() {
        use Provider::*;
        const KEYS: &str = "GROQ_API_KEY=g ANTHROPIC_API_KEY=a";
        for (variables, primary, fallback) in [
            ("OPENAI_API_KEY=o".to_owned(), Groq, None),
            ("ANTHROPIC_API_KEY=a".into(), Anthropic, None),
            ("ADL_LLM_COMMAND=cat".into(), Command, None),
            (KEYS.into(), Groq, Some(Anthropic)),
            (format!("{KEYS} AI_PROVIDER=Anthropic"), Anthropic, Some(Groq)),
            (format!("{KEYS} AI_PROVIDER=openai"), Openai, None),
            (format!("{KEYS} AI_PROVIDER=command"), Command, None),
            (format!("{KEYS} AI_PROVIDER_FALLBACK=none"), Groq, None),
            (format!("{KEYS} AI_PROVIDER=openai AI_PROVIDER_FALLBACK=groq"), Openai, Some(Groq)),
            (format!("{KEYS} AI_PROVIDER=groq AI_PROVIDER_AUTOFIX=openai"), Openai, None),
            (format!("{KEYS} AI_PROVIDER_REVIEW=openai"), Groq, Some(Anthropic)),
            ("AI_PROVIDER=groq ANTHROPIC_API_KEY=a".into(), Anthropic, None),
        ] {
            let route = route("", Task::Audit, &variables).unwrap();
            let chosen = (route.primary.provider, route.fallback.map(|model| model.provider));
            assert_eq!(chosen, (primary, fallback), "{variables}");
        }
    }

    #[test]
    fn a_variable_beats_a_task_key_which_beats_a_general_one() {
        let yaml =
            "review: mine\ntemperature: null\nmax_input_tokens: 9\nreview_max_input_tokens: 7\n";
        let review = route(yaml, Task::Review, "").unwrap().primary;
        assert_eq!(
            (review.name.as_str(), review.temperature, review.input_budget(0)),
            ("mine", None, 7)
        );
        let fix = route(yaml, Task::Autofix, "").unwrap().primary;
        assert_eq!((fix.name.as_str(), fix.input_budget(0)), ("openai/gpt-oss-120b", 9));
        let other =
            route(yaml, Task::Review, "GROQ_MODEL=x GROQ_REASONING_EFFORT=OFF").unwrap().primary;
        assert_eq!((other.name.as_str(), other.effort), ("x", None));
    }

    #[test]
    fn a_mistake_names_its_key_or_variable() {
        for (yaml, variables, start) in [
            ("\nreview_max_token: 9", "", "models.yaml:2: review_max_token: unknown key"),
            ("anthropic_temperature: 0", "", "models.yaml:1: anthropic_temperature: unknown key"),
            ("concurrency: 2", "", "models.yaml:1: concurrency: unknown key"),
            ("review_max_tokens: 0", "", "models.yaml:1: review_max_tokens: expected a whole"),
            ("autofix_diff_ratio: 1.5", "", "models.yaml:1: autofix_diff_ratio: must be"),
            ("", "AI_PROVIDER_REVIEW=olama", "AI_PROVIDER_REVIEW: unknown provider `olama`"),
            ("", "GROQ_REASONING_EFFORT=max", "GROQ_REASONING_EFFORT: expected one of"),
            ("", "AI_PROVIDER=anthropic ANTHROPIC_EFFORT=off", "ANTHROPIC_EFFORT is `off`"),
        ] {
            let error = route(yaml, Task::Review, variables).unwrap_err().to_string();
            assert!(error.starts_with(start), "{error}");
        }
    }
}
