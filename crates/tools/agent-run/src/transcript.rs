//! Reads an agent's last words and its spend from the formats that the documented agents print.

use adl_dossier::Usage;
use serde::Deserialize;

pub(crate) struct Transcript {
    pub said: String,
    /// Zero when the agent does not say.
    pub usage: Usage,
}

#[derive(Deserialize)]
#[serde(tag = "type")]
enum Event {
    /// The end of a run of Claude Code or Qwen Code.
    #[serde(rename = "result")]
    Result { result: Option<String>, usage: Tokens, total_cost_usd: Option<f64> },
    /// Codex.
    #[serde(rename = "item.completed")]
    Item { item: Item },
    #[serde(rename = "turn.completed")]
    Turn { usage: Tokens },
    #[serde(other)]
    Other,
}

#[derive(Deserialize)]
#[serde(tag = "type", rename_all = "snake_case")]
enum Item {
    AgentMessage {
        text: String,
    },
    #[serde(other)]
    Other,
}

#[derive(Default, Deserialize)]
#[serde(default)]
struct Tokens {
    input_tokens: u32,
    output_tokens: u32,
    /// Claude Code counts these two beside its input.
    cache_creation_input_tokens: u32,
    cache_read_input_tokens: u32,
    /// Codex counts these within its input.
    cached_input_tokens: u32,
    /// Qwen Code uses Claude Code's names but counts as Codex does, which its total shows.
    total_tokens: Option<u32>,
}

impl Tokens {
    fn usage(&self) -> Usage {
        let beside = [self.cache_creation_input_tokens, self.cache_read_input_tokens];
        let beside =
            beside.map(u64::from).iter().filter(|_| self.total_tokens.is_none()).sum::<u64>();
        Usage {
            input_tokens: u64::from(self.input_tokens) + beside,
            output_tokens: self.output_tokens.into(),
            cached_tokens: self.cache_read_input_tokens.max(self.cached_input_tokens).into(),
            cost_usd: None,
        }
    }
}

impl Transcript {
    pub fn read(stdout: &str, stderr: &str) -> Self {
        let (mut said, mut usage) = (None, None);
        for event in events(stdout) {
            match event {
                Event::Result { result, usage: tokens, total_cost_usd: cost_usd } => {
                    (said, usage) = (result.or(said), Some(Usage { cost_usd, ..tokens.usage() }));
                }
                Event::Item { item: Item::AgentMessage { text } } => said = Some(text),
                Event::Turn { usage: tokens } => usage = Some(tokens.usage()),
                Event::Item { .. } | Event::Other => {}
            }
        }
        let usage = usage.or_else(|| aider_bills(stdout)).or_else(|| codex_total(stderr));
        Self { said: said.unwrap_or_else(|| stdout.to_owned()), usage: usage.unwrap_or_default() }
    }
}

/// One list, one object, or one object on each line.
fn events(stdout: &str) -> Vec<Event> {
    let by_line = || stdout.lines().filter_map(|line| serde_json::from_str(line).ok()).collect();
    serde_json::from_str(stdout)
        .or_else(|_| serde_json::from_str(stdout).map(|event| vec![event]))
        .unwrap_or_else(|_| by_line())
}

/// For each request: `Tokens: 2.4k sent, 30 received. Cost: $0.01 message, $0.05 session.`
fn aider_bills(stdout: &str) -> Option<Usage> {
    let mut total = None::<Usage>;
    for bill in stdout.split("\nTokens: ").skip(1) {
        // Long bills wrap, so words are counted and not lines.
        let words: Vec<&str> = bill.split_whitespace().take(16).collect();
        let before = |label: &str| {
            let pair = words.windows(2).find(|pair| pair[1].starts_with(label))?;
            amount(pair[0].trim_start_matches('$'))
        };
        let (Some(sent), Some(received)) = (before("sent"), before("received")) else { continue };
        let total = total.get_or_insert_default();
        total.input_tokens = total.input_tokens.saturating_add(sent as u64);
        total.output_tokens = total.output_tokens.saturating_add(received as u64);
        total.cost_usd = before("session").or(total.cost_usd);
    }
    total
}

/// Without `--json`, Codex ends with `tokens used` and one number, which leaves cached input out.
fn codex_total(stderr: &str) -> Option<Usage> {
    let total = stderr.rsplit_once("tokens used\n")?.1.split_whitespace().next()?;
    Some(Usage { input_tokens: amount(total)? as u64, ..Usage::default() })
}

/// `1,234`, `2.4k` or `0.05`.
fn amount(text: &str) -> Option<f64> {
    let (digits, times) = text.strip_suffix('k').map_or((text, 1.0), |digits| (digits, 1000.0));
    digits.replace(',', "").parse::<f64>().ok().filter(|n| n.is_finite()).map(|n| n * times)
}
