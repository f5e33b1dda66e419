//! A task is a conversation, and each pass is one turn of it. A prompt holds only its turn's new
//! message and names the prompt that it follows, so no text is stored twice.

use crate::{
    Again, Dossier, Exchange, Exchanges, Malformed, Patch, Plan, Prompt, Reply, Section, Task,
};

/// The keys that describe one pass; a new pass moves them to `passes`.
const PASS_KEYS: [&str; 11] = [
    "lookups",
    "prompts",
    "coverage",
    "replies",
    "tasks",
    "verdict",
    "proposal",
    "patch",
    "guardrails",
    "evidence",
    "again",
];

/// All that a model is sent for one turn.
#[derive(Clone, Debug, Default)]
pub struct Transcript {
    /// The turn's own prompt, with the system text and the schema of the conversation's first.
    pub prompt: Prompt,
    pub earlier: Vec<Turn>,
}

#[derive(Clone, Debug)]
pub struct Turn {
    pub user: String,
    pub reply: String,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, strum::Display)]
#[strum(serialize_all = "snake_case")]
pub enum Role {
    User,
    Assistant,
}

impl Transcript {
    /// Everything after the system text, in order.
    pub fn messages(&self) -> impl Iterator<Item = (Role, &str)> {
        let earlier = self.earlier.iter();
        let earlier =
            earlier.flat_map(|turn| [(Role::User, &*turn.user), (Role::Assistant, &*turn.reply)]);
        earlier.chain([(Role::User, &*self.prompt.user)])
    }
}

impl Exchange {
    /// A reply that was given by hand names no prompt.
    pub fn reply_to(&self, prompt: &Prompt) -> Option<&Reply> {
        let is_only = |reply: &Reply| reply.prompt.is_empty() && self.prompts.len() == 1;
        self.replies.iter().find(|reply| reply.prompt == prompt.id || is_only(reply))
    }

    /// Takes these prompts out, with their replies.
    fn split_off(&mut self, ids: &[String]) -> Self {
        Self {
            prompts: self.prompts.extract_if(.., |prompt| ids.contains(&prompt.id)).collect(),
            replies: self.replies.extract_if(.., |reply| ids.contains(&reply.prompt)).collect(),
            coverage: self.coverage.clone(),
            failure: None,
        }
    }
}

impl Dossier {
    pub fn passes(&self) -> Result<Vec<Self>, Malformed> {
        self.get_or_default()
    }

    /// What the last pass asked of this one.
    pub fn asked_again(&self) -> Result<Option<Again>, Malformed> {
        self.passes()?.last().map_or(Ok(None), Self::get)
    }

    /// The pass whose candidate this turn's edits build on. An agent, a merge and a kept patch
    /// were not made in this conversation, so after those the work starts from the head again.
    pub fn last_built(&self) -> Result<Option<(Patch, Self)>, Malformed> {
        if self.get_or_default::<Plan>()?.agent {
            return Ok(None);
        }
        for pass in self.passes()?.into_iter().rev().filter(Self::has::<Vec<Prompt>>) {
            if let Some(patch) = pass.get::<Patch>()?.filter(|patch| patch.merged.is_none()) {
                return Ok(Some((patch, pass)));
            }
        }
        Ok(None)
    }

    /// The commit that holds the files as the model has left them so far.
    pub fn work_so_far(&self) -> Result<String, Malformed> {
        self.last_built()?.map_or_else(|| self.head(), |(patch, _)| Ok(patch.commit))
    }

    pub fn transcript(&self, prompt: &Prompt) -> Result<Transcript, Malformed> {
        let mut transcript = Transcript { prompt: prompt.clone(), earlier: Vec::new() };
        let Some(mut wanted) = prompt.follows.clone() else { return Ok(transcript) };
        for pass in self.passes()?.iter().rev() {
            let exchange = pass.exchange(prompt.task.unwrap_or_default())?;
            let Some(before) = exchange.prompts.iter().find(|it| it.id == wanted) else { continue };
            let Some(reply) = exchange.reply_to(before) else { break };
            transcript.earlier.push(Turn { user: before.user.clone(), reply: reply.text.clone() });
            let Some(next) = &before.follows else {
                transcript.earlier.reverse();
                transcript.prompt.system.clone_from(&before.system);
                transcript.prompt.schema.clone_from(&before.schema);
                return Ok(transcript);
            };
            wanted.clone_from(next);
        }
        Err(Malformed(format!(
            "a prompt follows prompt {wanted}, which `passes` does not hold with a reply"
        )))
    }

    /// Moves the current pass to `passes`, but for the keys that are `kept`.
    pub fn set_pass_aside(&mut self, kept: &[&str]) -> Result<(), Malformed> {
        let pass = self.take_keys(PASS_KEYS.into_iter().filter(|key| !kept.contains(key)));
        self.append(<Vec<Self>>::KEY, &pass)
    }

    /// Moves only these prompts to `passes`. The others are answered, and are not paid for again.
    pub fn set_prompts_aside(&mut self, ids: &[String]) -> Result<(), Malformed> {
        let mut pass = self.take_keys(["lookups", "again"]);
        let mut beside: Exchanges = self.get_or_default()?;
        let holds = |exchange: &Exchange| exchange.prompts.iter().any(|it| ids.contains(&it.id));
        if let Some((&task, exchange)) = beside.iter_mut().find(|(_, exchange)| holds(exchange)) {
            pass.set(&Exchanges::from([(task, exchange.split_off(ids))]));
            self.set(&beside);
        } else {
            let mut own = self.exchange(Task::default())?;
            let moved = own.split_off(ids);
            pass.set_prompts(Task::default(), moved.prompts, moved.coverage)?;
            pass.set(&moved.replies);
            self.take_raw("verdict").into_iter().for_each(|json| pass.set_raw("verdict", json));
            self.set(&own.prompts);
            self.set(&own.replies);
        }
        self.append(<Vec<Self>>::KEY, &pass)
    }

    fn take_keys(&mut self, keys: impl IntoIterator<Item = &'static str>) -> Self {
        let mut taken = Self::default();
        for key in keys {
            self.take_raw(key).into_iter().for_each(|json| taken.set_raw(key, json));
        }
        taken
    }
}
