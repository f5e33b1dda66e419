//! Gets one prompt answered by one provider: checks, attempts and waits, under one deadline.

use std::thread;
use std::time::{Duration, Instant};

use adl_config::{Model, Prices, Provider};
use adl_dossier::{Call, Reply, Spend, Timestamp, Transcript, Usage};
use adl_tokens::Tokenizer;

use crate::command;
use crate::completion::{Completion, Tokens};
use crate::failure::{Cause, Failure};
use crate::pace::Pace;
use crate::spend::{Wallet, cost_usd};
use crate::wire::Server;

/// A smaller shortfall in the server's count of a prompt can come from its tokenizer alone.
const UNREMARKABLE_SHORTFALL: u64 = 256;

/// What the providers of one run share.
pub(crate) struct Terms<'a> {
    pub wallet: Wallet,
    pub prices: &'a Prices,
    pub retries: u32,
}

pub(crate) struct Caller<'a> {
    model: &'a Model,
    terms: &'a Terms<'a>,
    /// `None` for the `command` provider.
    server: Option<Result<Server, Failure>>,
    tokenizer: Tokenizer,
    pace: &'a Pace,
}

impl<'a> Caller<'a> {
    pub fn new(model: &'a Model, terms: &'a Terms, pace: &'a Pace) -> Self {
        let misconfigured = |error| Failure::new(Cause::BadSetup, format!("{error:#}"));
        let is_remote = model.provider != Provider::Command;
        let server = is_remote.then(|| Server::new(model.provider).map_err(misconfigured));
        Self { model, terms, server, tokenizer: Tokenizer::of_model(&model.name), pace }
    }

    /// Adds every attempt to `calls`, whatever comes of it.
    pub fn ask(&self, transcript: &Transcript, calls: &mut Vec<Call>) -> Result<Reply, Failure> {
        let deadline = Instant::now() + self.model.deadline;
        let input = count(self.tokenizer, transcript);
        let schema = transcript.prompt.schema.as_ref().map(ToString::to_string).unwrap_or_default();
        let schema = self.tokenizer.count(&schema) as u64;
        self.check_fit(input, schema)?;
        let worst = Tokens { input, output: self.model.max_tokens, ..Tokens::default() };
        let worst = Spend::from(self.usage(&self.model.name, worst));
        let mut retries = 0;
        loop {
            self.wait_for_turn(input + self.model.beside_prompt(schema), deadline)?;
            self.terms.wallet.reserve(worst)?;
            let (call, outcome) = self.attempt(transcript, input, deadline);
            self.terms.wallet.settle(worst, call.usage.into());
            calls.push(call);
            let Err(failure) = outcome else { return outcome };

            let wait = failure.wait.unwrap_or_else(|| adl_http::backoff(retries));
            if failure.cause == Cause::RateLimited && failure.wait.is_none() {
                self.check_minute_limit(worst.tokens)?;
            }
            if failure.cause == Cause::RateLimited && Instant::now() + wait >= deadline {
                return Err(deferred_if_asked(failure));
            }
            if !failure.retryable
                || retries >= self.terms.retries
                || Instant::now() + wait >= deadline
            {
                return Err(failure);
            }
            retries += 1;
            crate::events::retry(self.model, &failure, wait);
            self.pace.hold(wait);
        }
    }

    fn check_fit(&self, input: u64, schema: u64) -> Result<(), Failure> {
        let budget = self.model.input_budget(schema);
        if input <= budget {
            return Ok(());
        }
        let message =
            format!("skipped (the prompt has {input} tokens, over the budget of {budget})");
        Err(Failure::new(Cause::TooLarge, message))
    }

    /// Some servers answer 429 to a request that no wait could make fit, and name none.
    fn check_minute_limit(&self, tokens: u64) -> Result<(), Failure> {
        let Some(limit) = self.pace.never_fits(tokens) else { return Ok(()) };
        let message = format!(
            "the prompt and its output cap take {tokens} tokens, and a minute allows {limit}"
        );
        Err(Failure::new(Cause::TooLarge, message))
    }

    fn wait_for_turn(&self, tokens: u64, deadline: Instant) -> Result<(), Failure> {
        let wait = self.pace.claim(tokens);
        if Instant::now() + wait >= deadline {
            let failure = Failure::new(Cause::RateLimited, "the rate limit outlasts the deadline");
            return Err(deferred_if_asked(Failure { wait: Some(wait), ..failure }));
        }
        crate::events::pause(self.model, wait);
        thread::sleep(wait);
        Ok(())
    }

    fn attempt(
        &self,
        transcript: &Transcript,
        input: u64,
        deadline: Instant,
    ) -> (Call, Result<Reply, Failure>) {
        let started = Instant::now();
        let timeout = deadline.saturating_duration_since(started);
        let mut completion = Completion::default();
        crate::events::request(self.model, input);
        let delivered = match &self.server {
            Some(Err(failure)) => Err(failure.clone()),
            Some(Ok(server)) => {
                server.complete(self.model, transcript, timeout, &mut completion, |h| {
                    self.pace.observe(h)
                })
            }
            None => command::complete(self.model, transcript, timeout, &mut completion),
        };
        let verdict = delivered.and_then(|()| self.judge(transcript, &completion));
        let cause = verdict.as_ref().err().map(|failure| failure.cause);

        let is_billed = completion.tokens.is_some() || cause.is_some_and(Cause::may_be_billed);
        // Where the provider does not count, the caps still need a number.
        let mut tokens = completion.tokens.unwrap_or_default();
        if tokens.input == 0 {
            tokens.input = input;
        }
        if tokens.output == 0 {
            tokens.output = self.tokenizer.count(&completion.text) as u64;
        }
        let model = completion
            .model
            .filter(|name| !name.is_empty())
            .unwrap_or_else(|| self.model.name.clone());
        let call = Call {
            task: Some(self.model.task),
            provider: self.model.provider.to_string(),
            usage: if is_billed { self.usage(&model, tokens) } else { Usage::default() },
            model,
            ms: started.elapsed().as_millis() as u64,
            error: cause.map(Cause::recorded),
        };
        let reply = verdict.map(|()| Reply {
            text: completion.text,
            provider: call.provider.clone(),
            model: call.model.clone(),
            usage: call.usage,
            prompt: transcript.prompt.id.clone(),
        });
        crate::events::response(&call);
        (call, reply)
    }

    /// Whether an answer that arrived whole can be used.
    fn judge(&self, transcript: &Transcript, completion: &Completion) -> Result<(), Failure> {
        let read = completion.tokens.unwrap_or_default().input;
        if self.model.provider == Provider::Openai && read > 0 {
            let sent = count(Tokenizer::O200k, transcript);
            if read.saturating_add(UNREMARKABLE_SHORTFALL) < sent && read < sent * 2 / 3 {
                let message =
                    format!("the server cut the prompt: it read {read} tokens of about {sent}");
                return Err(Failure::new(Cause::PromptCut, message));
            }
        }
        match &completion.flaw {
            Some(flaw) => Err(flaw.clone()),
            None if completion.text.trim().is_empty() => {
                Err(Failure::new(Cause::Empty, "the reply is empty"))
            }
            None => Ok(()),
        }
    }

    /// Priced as the model that answered, or else as the one that was asked.
    fn usage(&self, answered_by: &str, tokens: Tokens) -> Usage {
        let price = self.terms.prices.of(answered_by).or(self.terms.prices.of(&self.model.name));
        Usage {
            input_tokens: tokens.input,
            output_tokens: tokens.output,
            cached_tokens: tokens.cache_read,
            cost_usd: price.map(|price| cost_usd(price, tokens)),
        }
    }
}

fn count(tokenizer: Tokenizer, transcript: &Transcript) -> u64 {
    let messages = transcript.messages().map(|(_, text)| tokenizer.count(text));
    (tokenizer.count(&transcript.prompt.system) + messages.sum::<usize>()) as u64
}

/// A rate limit that names a time past the deadline is a spent quota: the work can wait for it.
fn deferred_if_asked(failure: Failure) -> Failure {
    let reset = |wait: Duration| {
        Timestamp::from_second(adl_host::now().as_second() + wait.as_secs() as i64 + 1).ok()
    };
    Failure { until: failure.wait.and_then(reset), ..failure }
}
