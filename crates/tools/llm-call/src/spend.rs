//! Holds a run to its caps. A call's worst case is set aside before it is made.

use std::sync::{Condvar, Mutex, PoisonError};

use adl_config::Price;
use adl_dossier::Spend;

use crate::completion::Tokens;
use crate::failure::{Cause, Failure};

pub(crate) fn cost_usd(price: &Price, tokens: Tokens) -> f64 {
    let per_million = tokens.fresh() as f64 * price.input
        + tokens.cache_read as f64 * price.cache_read.unwrap_or(price.input)
        + tokens.cache_write as f64 * price.cache_write.unwrap_or(price.input)
        + tokens.output as f64 * price.output;
    let long_prompt = price.long_prompt.as_ref().filter(|long| tokens.input > long.over);
    // Rounded to a billionth, so that the record reads as a price and not as a float.
    (per_million * long_prompt.map_or(1.0, |long| long.times) * 1e3).round() / 1e9
}

pub(crate) struct Wallet {
    tokens_left: Option<u64>,
    max_cost_usd: f64,
    account: Mutex<Account>,
    settled: Condvar,
}

struct Account {
    spent: Spend,
    /// The worst cases of the calls in flight.
    set_aside: Vec<Spend>,
}

impl Wallet {
    pub fn new(spent: Spend, tokens_left: Option<u64>, max_cost_usd: f64) -> Self {
        let account = Mutex::new(Account { spent, set_aside: Vec::new() });
        Self { tokens_left, max_cost_usd, account, settled: Condvar::new() }
    }

    /// Refuses a call that could pass a cap. Calls in flight usually cost less than was set aside
    /// for them, so they are waited for first.
    pub fn reserve(&self, worst: Spend) -> Result<(), Failure> {
        let mut account = self.account.lock().unwrap_or_else(PoisonError::into_inner);
        loop {
            let committed = account.set_aside.iter().fold(account.spent, |sum, &call| sum + call);
            match self.excess(committed, worst) {
                None => break,
                Some(why) if account.set_aside.is_empty() => {
                    return Err(Failure::new(Cause::SpendCap, why));
                }
                Some(_) => {
                    account = self.settled.wait(account).unwrap_or_else(PoisonError::into_inner)
                }
            }
        }
        account.set_aside.push(worst);
        Ok(())
    }

    pub fn settle(&self, worst: Spend, actual: Spend) {
        let mut account = self.account.lock().unwrap_or_else(PoisonError::into_inner);
        if let Some(index) = account.set_aside.iter().position(|&call| call == worst) {
            account.set_aside.swap_remove(index);
        }
        account.spent = account.spent + actual;
        self.settled.notify_all();
    }

    fn excess(&self, spent: Spend, call: Spend) -> Option<String> {
        let total = spent + call;
        if let Some(cap) = self.tokens_left.filter(|&cap| total.tokens > cap) {
            let left = cap.saturating_sub(spent.tokens);
            return Some(format!(
                "the call may take {} tokens, and the token cap leaves {left}",
                call.tokens
            ));
        }
        (total.cost_usd > self.max_cost_usd).then(|| {
            format!(
                "the call may cost ${:.4} after ${:.4} spent, and max_cost_usd in models.yaml caps a run at ${}",
                call.cost_usd, spent.cost_usd, self.max_cost_usd
            )
        })
    }
}

#[cfg(test)]
mod tests {
    use adl_config::LongPrompt;

    use super::*;

    #[test]
    fn cached_tokens_and_long_prompts_have_their_own_prices() {
        let long_prompt = Some(LongPrompt { over: 100_000, times: 5.0 });
        let price = Price {
            input: 2.0,
            output: 10.0,
            cache_read: Some(0.2),
            cache_write: None,
            long_prompt,
        };
        let tokens = Tokens { input: 3000, cache_read: 1000, cache_write: 1000, output: 100 };
        assert_eq!(cost_usd(&price, tokens), 0.0052);
        assert_eq!(cost_usd(&price, Tokens { input: 200_000, ..Tokens::default() }), 2.0);
    }
}
