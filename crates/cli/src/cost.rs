//! What a run has cost, in words.

use std::time::Duration;

use adl_dossier::Spend;
use adl_text::wording::{compact, dollars};

/// Money when the models have a price, else tokens.
pub fn spend(spend: Spend) -> String {
    match spend.cost_usd > 0.0 {
        true => dollars(spend.cost_usd),
        false => format!("{} tokens", compact(spend.tokens as f64)),
    }
}

/// Such as `12.4k tokens, 3.1s`.
pub fn tokens_and_time(tokens: u64, time: Duration) -> String {
    let time = match time.as_secs() {
        ..60 => format!("{:.1}s", time.as_secs_f64()),
        seconds => format!("{}m{:02}s", seconds / 60, seconds % 60),
    };
    match tokens {
        0 => time,
        _ => format!("{} tokens, {time}", compact(tokens as f64)),
    }
}
