//! Which provider a task uses, and which it falls back to. Only the environment decides that.

use adl_dossier::Task;
use anyhow::{Result, anyhow};
use strum::{Display, EnumIter, EnumString, IntoStaticStr};

use super::{Environment, Model};

#[derive(Clone, Copy, Debug, PartialEq, Eq, Display, EnumIter, EnumString, IntoStaticStr)]
#[strum(serialize_all = "snake_case", ascii_case_insensitive)]
pub enum Provider {
    Groq,
    Anthropic,
    Openai,
    Command,
}

impl Provider {
    /// The variable that gives access: a key, or the command itself.
    pub fn credential(self) -> &'static str {
        match self {
            Self::Groq => "GROQ_API_KEY",
            Self::Anthropic => "ANTHROPIC_API_KEY",
            Self::Openai => "OPENAI_API_KEY",
            Self::Command => "ADL_LLM_COMMAND",
        }
    }
}

#[derive(Clone, Debug)]
pub struct Route {
    pub primary: Model,
    pub fallback: Option<Model>,
    /// Set when the chosen provider has no key and gave way to the other.
    pub yielded: Option<Yielded>,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Yielded {
    /// The variable that chose it.
    pub variable: String,
    pub provider: Provider,
}

const FALLBACK: &str = "AI_PROVIDER_FALLBACK";

pub(super) fn choose(
    task: Task,
    env: Environment,
) -> Result<(Provider, Option<Provider>, Option<Yielded>)> {
    let has = |provider: Provider| env(provider.credential()).is_some();
    let tasks = [Some(task), task.provider_from()];
    let by_task =
        tasks.into_iter().flatten().map(|task| format!("AI_PROVIDER_{task}").to_uppercase());
    let named = by_task.chain(["AI_PROVIDER".into()]).find_map(|name| Some((env(&name)?, name)));
    let primary = match &named {
        Some((value, variable)) => parse(variable, value)?,
        None => [Provider::Groq, Provider::Anthropic, Provider::Command]
            .into_iter()
            .find(|&p| has(p))
            .unwrap_or(Provider::Groq),
    };
    let fallback = match (env(FALLBACK), primary) {
        (Some(value), _) if value.eq_ignore_ascii_case("none") => None,
        (Some(value), _) => Some(parse(FALLBACK, &value)?).filter(|&other| other != primary),
        (None, Provider::Groq) => Some(Provider::Anthropic).filter(|&other| has(other)),
        (None, Provider::Anthropic) => Some(Provider::Groq).filter(|&other| has(other)),
        (None, Provider::Openai | Provider::Command) => None,
    };
    Ok(match (named, fallback) {
        (Some((_, variable)), Some(other)) if primary != Provider::Openai && !has(primary) => {
            (other, None, Some(Yielded { variable, provider: primary }))
        }
        _ => (primary, fallback, None),
    })
}

fn parse(variable: &str, value: &str) -> Result<Provider> {
    value.parse().map_err(|_| {
        anyhow!(
            "{variable}: unknown provider `{value}`\n  help: use groq, anthropic, openai or command"
        )
    })
}
