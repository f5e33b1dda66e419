//! What a run has cost, in words.

use adl_dossier::Spend;
use adl_text::wording::{compact, dollars};

/// Money when the models have a price, else tokens.
pub fn spend(spend: Spend) -> String {
    match spend.cost_usd > 0.0 {
        true => dollars(spend.cost_usd),
        false => format!("{} tokens", compact(spend.tokens as f64)),
    }
}
