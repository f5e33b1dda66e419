//! The answers to a model's requests, as far as they fit, and which lines of which files they show.

use adl_dossier::{Coverage, Excerpts, Found, Lookups, Span, Tried};
use adl_tokens::Tokenizer;

use crate::allot::{Fitted, Section};
use crate::blocks::{Block, Blocks, Cut, even_share};
use crate::untrusted::{code, fenced, label};

const CUT: &str = "[cut: no room for the rest in this turn]\n";
/// Two fences, and the marker of a cut.
const FRAME_TOKENS: usize = 32;

impl Section for Lookups {
    fn fit(&self, room: usize, tokenizer: Tokenizer) -> Fitted {
        let found = self.found.iter().map(|found| found as &dyn Section);
        let all: Vec<_> = found.chain(self.ran.iter().map(|ran| ran as &dyn Section)).collect();
        let cost = |answer: &&dyn Section| match answer.fit(room, tokenizer) {
            whole if whole.is_whole => tokenizer.count(&whole.text) + FRAME_TOKENS,
            _ => usize::MAX,
        };
        let costs: Vec<usize> = all.iter().map(cost).collect();
        let (each, mut left) = (even_share(&costs, room), room);
        let mut fitted = Fitted { is_whole: true, ..Fitted::default() };
        for (answer, cost) in all.into_iter().zip(costs) {
            // A token apiece is of no use, so with many answers the first ones get a little more.
            let share = if cost <= each { room } else { each.max(4 * FRAME_TOKENS).min(left) };
            let part = answer.fit(share, tokenizer);
            let Some(tokens) = tokenizer.count_within(&part.text, left) else {
                fitted.is_whole = false;
                break;
            };
            left -= tokens;
            fitted.text += &part.text;
            fitted.is_whole &= part.is_whole;
            fitted.coverage.add(part.coverage);
        }
        fitted
    }
}

impl Section for Found {
    fn fit(&self, room: usize, tokenizer: Tokenizer) -> Fitted {
        let caption = format!("{}\n", label(&self.asked));
        let mut left = room.saturating_sub(tokenizer.count(&caption) + FRAME_TOKENS);
        let (mut body, mut coverage, mut is_whole) = (String::new(), Coverage::default(), true);
        for passage in &self.passages {
            let (mut last, mut is_exact) = (None, passage.whole);
            for (number, line) in passage.lines() {
                let shown = code(&line);
                let Some(tokens) = tokenizer.count_within(&shown, left) else {
                    is_whole = false;
                    break;
                };
                (left, last, is_exact) = (left - tokens, number, is_exact && shown == line);
                body += &shown;
            }
            let path = passage.path.clone();
            if is_exact && is_whole {
                coverage.shown.push(path);
            } else if let Some(end) = last {
                let spans = vec![Span { start: passage.start, end }];
                coverage.excerpts.push(Excerpts { path, spans });
            }
            if !is_whole {
                break;
            }
        }
        let text = caption + &fenced(&body) + if is_whole { "" } else { CUT };
        Fitted { text, coverage, is_whole }
    }
}

impl Section for Tried {
    fn fit(&self, room: usize, tokenizer: Tokenizer) -> Fitted {
        let command = adl_text::wording::one_line(&self.command);
        let caption = label(&format!("run {command} ({})", self.ending));
        Blocks::even("", [Block::new(caption, code(&self.output), Cut::Log)]).fit(room, tokenizer)
    }
}
