//! A task's fixed text and its budget. Every prompt is counted whole before it leaves here.

use std::fmt;

use adl_config::Model;
use adl_dossier::{Coverage, Prompt, Task};
use adl_host::Event;
use adl_tokens::Tokenizer;
use anyhow::{Context, Result};
use serde_json::{Value, json};

use crate::allot::{Slot, allot};
use crate::placeholders::fill;
use crate::templates::Templates;

#[derive(Clone)]
pub(crate) struct Frame<'a> {
    pub tokenizer: Tokenizer,
    pub budget: usize,
    task: Task,
    system: String,
    system_tokens: usize,
    user: &'a str,
    schema: Option<Value>,
}

/// What cannot be left out takes this many tokens, which is over the budget.
#[derive(Debug)]
pub(crate) struct TooLarge {
    pub what: String,
    pub tokens: usize,
}

impl fmt::Display for TooLarge {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{} takes {} tokens", self.what, self.tokens)
    }
}

impl std::error::Error for TooLarge {}

impl<'a> Frame<'a> {
    /// `values` fill the system prompt.
    pub fn new(
        model: &Model,
        templates: &Templates<'a>,
        values: &[(&str, String)],
    ) -> Result<Self> {
        let tokenizer = Tokenizer::of_model(&model.name);
        let mut schema: Option<Value> = templates
            .schema
            .map(serde_json::from_str)
            .transpose()
            .context("the reply schema is not JSON")?;
        if let Some(schema) = schema.as_mut().filter(|_| templates.lookups.is_some()) {
            for name in ["need_files", "search", "references"] {
                schema["properties"][name] = json!({"type": "array", "items": {"type": "string"}});
            }
        }
        let schema_tokens =
            schema.as_ref().map_or(0, |schema| tokenizer.count(&schema.to_string()));
        let system = templates.system(values);
        Ok(Self {
            tokenizer,
            budget: model.input_budget(schema_tokens as u64) as usize,
            task: model.task,
            system_tokens: tokenizer.count(&system),
            system,
            user: templates.user,
            schema,
        })
    }

    /// The size of a prompt that holds `values` and nothing else.
    pub fn tokens_with(&self, values: &[(&str, String)]) -> usize {
        self.system_tokens + self.tokenizer.count(&fill(self.user, values))
    }

    /// A prompt with all of `fixed` and as much of `slots` as fits, and what it shows of those.
    pub fn fit(
        &self,
        fixed: &[(&str, String)],
        slots: &[Slot],
    ) -> Result<(Prompt, Coverage), TooLarge> {
        let least = self.tokens_with(fixed);
        let too_large = || TooLarge {
            what: format!("the fixed text of the {} prompt", self.task),
            tokens: least,
        };
        let mut room = self.budget.checked_sub(least).ok_or_else(too_large)?;
        loop {
            let (mut values, mut coverage) = (Vec::new(), Coverage::default());
            for (slot, fitted) in slots.iter().zip(allot(slots, room, self.tokenizer)) {
                values.push((slot.placeholder, fitted.text));
                coverage.shown.extend(fitted.coverage.shown);
                coverage.omitted.extend(fitted.coverage.omitted);
                coverage.excerpts.extend(fitted.coverage.excerpts);
                coverage.hunks.extend(fitted.coverage.hunks);
            }
            values.extend_from_slice(fixed);
            let user = fill(self.user, &values);
            let tokens = self.system_tokens + self.tokenizer.count(&user);
            if tokens <= self.budget {
                self.report(&values, tokens);
                return Ok((self.prompt(user, tokens), coverage));
            }
            // The gaps between sections cost a little too.
            room = room.checked_sub(1).ok_or_else(too_large)?.saturating_sub(tokens - self.budget);
        }
    }

    fn prompt(&self, user: String, tokens: usize) -> Prompt {
        Prompt {
            id: adl_text::digest([&self.system, &user]),
            task: Some(self.task),
            system: self.system.clone(),
            user,
            tokens: tokens as u64,
            schema: self.schema.clone(),
            ..Prompt::default()
        }
    }

    fn report(&self, values: &[(&str, String)], total: usize) {
        let mut sections = std::collections::BTreeMap::from([("system", self.system_tokens)]);
        for (name, text) in values {
            *sections.entry(name).or_default() += self.tokenizer.count(text);
        }
        Event::info("token_estimate")
            .with("sections", sections)
            .with("total", total)
            .with("budget", self.budget)
            .emit();
    }
}
